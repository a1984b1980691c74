toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

#[toolroute::handler(get_order)]
async fn show() {}

#[toolroute::handler(get_order)]
async fn show_again() {}

fn main() {}
