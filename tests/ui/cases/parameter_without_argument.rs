toolroute::catalog!(pub mod catalog = "parameter_without_argument");

fn main() {}
