toolroute::catalog!(pub mod catalog = "route_under_ceremony");

fn main() {}
