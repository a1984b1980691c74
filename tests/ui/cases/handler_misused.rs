toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

#[toolroute::handler]
async fn unnamed() {}

#[toolroute::handler(get_order)]
struct NotAFunction;

fn main() {
    let _ = (unnamed, NotAFunction);
}
