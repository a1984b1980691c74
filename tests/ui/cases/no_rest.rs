toolroute::catalog!(pub mod catalog = "no_rest");

fn main() {}
