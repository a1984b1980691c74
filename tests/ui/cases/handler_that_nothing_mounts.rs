#![deny(dead_code)]

use axum::routing::get;

toolroute::catalog!(pub mod catalog = "checked", state = (), authenticate = "GET /me");

#[toolroute::handler(get_inbox)]
async fn show_inbox() {}

#[toolroute::handler(get_message)]
async fn show_message() {}

fn main() {
    let api = axum::Router::new()
        .route("/inboxes/{inbox_id}", get(show_inbox))
        .route("/messages/{message_id}", get(show_inbox));
    let _ = catalog::tools(api, ());
    let _ = catalog::check_handlers();
}
