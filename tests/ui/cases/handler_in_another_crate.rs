use toolroute_ui_tests::shared::catalog;

#[toolroute::handler(get_inbox)]
async fn show_inbox(_: toolroute::Input<catalog::GetInbox>) {}

fn main() {}
