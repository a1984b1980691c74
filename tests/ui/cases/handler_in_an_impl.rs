toolroute::catalog!(pub mod catalog = "checked", state = (), authenticate = "GET /me");

struct Api;

impl Api {
    /// Shows an inbox.
    #[toolroute::handler(get_inbox)]
    async fn show_inbox(_: axum::extract::Path<String>) {}

    #[toolroute::handler(get_message)]
    async fn show_message(&self) {}
}

fn main() {}
