use toolroute_ui_tests::shared;

toolroute::catalog!(pub mod catalog = shared::catalog, state = (), authenticate = "GET /me");
toolroute::served!(get_inbox = shared::show_inbox);

fn main() {}
