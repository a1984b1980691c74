toolroute::catalog!(pub mod catalog = "shop", state = (), authenticate = "GET /me");

fn main() {}
