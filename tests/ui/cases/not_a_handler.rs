toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

#[toolroute::handler(get_order)]
fn show(_id: u32) {}

fn main() {}
