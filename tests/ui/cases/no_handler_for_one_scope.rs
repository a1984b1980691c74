toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

toolroute::mounted!(get_order, get_sales::owner);

fn main() {
    let _ = catalog::router();
}
