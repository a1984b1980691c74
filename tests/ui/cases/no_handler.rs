toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

toolroute::mounted!(get_sales::owner, get_sales::clerk);

fn main() {
    let _ = catalog::router();
}
