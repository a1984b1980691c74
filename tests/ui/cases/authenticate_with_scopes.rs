toolroute::catalog!(pub mod catalog = "shop", state = (), authenticate = "GET /me");

toolroute::mounted!(get_order, get_sales::owner, get_sales::clerk);

fn main() {}
