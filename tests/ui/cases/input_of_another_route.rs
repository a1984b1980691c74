toolroute::catalog!(pub mod catalog = "checked", state = ());

type Wanted = toolroute::Input<catalog::GetInbox>;

#[toolroute::handler(get_message)]
async fn show_message(_: Wanted) {}

fn main() {}
