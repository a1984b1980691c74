toolroute::catalog!(pub mod catalog = "checked", state = ());

fn not_async() {}

toolroute::mounted!(get_inbox = not_async);
toolroute::served!(get_message);

fn main() {}
