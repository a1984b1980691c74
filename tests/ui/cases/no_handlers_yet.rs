toolroute::catalog!(pub mod catalog = "checked", state = (), authenticate = "GET /me");

fn main() {
    let _ = catalog::tools(catalog::router(), ());
    let _ = catalog::check_handlers();
}
