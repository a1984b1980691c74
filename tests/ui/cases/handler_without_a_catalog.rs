#[toolroute::handler(get_inbox)]
async fn show_inbox(_: axum::extract::Path<String>) {}

fn main() {}
