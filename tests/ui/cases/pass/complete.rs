toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

#[toolroute::handler(get_order, get_sales::owner)]
async fn show() {}

toolroute::mounted!(get_sales::clerk);

fn main() {
    let _ = catalog::router();
}
