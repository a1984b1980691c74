toolroute::catalog!(pub mod catalog = "scope_left_out");

fn main() {}
