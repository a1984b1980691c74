toolroute::catalog!(pub mod catalog = "shop", state = ());

#[toolroute::handler(get_sales::clerk)]
async fn sales(_: toolroute::Input<catalog::GetOrder>) {}

fn main() {}
