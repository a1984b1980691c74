toolroute::catalog!(pub mod catalog = "shoop");

fn main() {}
