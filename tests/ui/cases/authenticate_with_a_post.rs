toolroute::catalog!(pub mod catalog = "checked", state = (), authenticate = "POST /me");

fn main() {}
