toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

#[toolroute::handler(get_oder)]
async fn show() {}

fn main() {}
