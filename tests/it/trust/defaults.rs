//! What a catalog says holds for a server that sets no option.

use std::time::Duration;

use axum::Router;
use axum::extract::{Json, Path};
use axum::http::StatusCode;
use axum::routing::get;
use futures_util::future::join_all;
use serde_json::json;
use toolroute::Mcp;
use toolroute_codegen::__private::{load_text, review};
use toolroute_ledger::{Caller, Ledger};

use crate::support::scripted::Scripted;
use crate::support::{call, list, send, with};
use crate::trust::logs::logs_of;

mod drifted {
    use super::*;

    toolroute::catalog!(pub mod catalog = "drifted", state = (), authenticate = "GET /me");

    #[derive(serde::Deserialize)]
    pub struct Update {
        #[expect(dead_code)]
        headline: Option<String>,
    }

    #[toolroute::handler(update_note, catalog = self::catalog)]
    async fn update_note(_: Json<Update>) {}

    #[toolroute::handler(refund, catalog = self::catalog)]
    async fn refund(_: Path<uuid::Uuid>) {}
}

mod delegated {
    toolroute::catalog!(pub mod catalog = "delegated", state = (), authenticate = "GET /me");

    #[toolroute::handler(pay, catalog = self::catalog)]
    async fn pay(_: toolroute::Input<catalog::Pay>) {}
}

#[tokio::test]
async fn start_up_refuses_a_renamed_field_and_a_guarded_text_that_the_handler_parses() {
    let api = drifted::catalog::router().route("/me", get(()));

    let error = drifted::catalog::tools(api, ())
        .await
        .unwrap_err()
        .to_string();

    assert!(
        error.contains("`title`") && error.contains("`headline`"),
        "{error}"
    );
    assert!(
        error.contains("a safeguard compares `id` as text"),
        "{error}"
    );
}

#[tokio::test]
async fn a_safeguard_that_is_left_to_others_needs_no_ledger_and_is_published() {
    let api = delegated::catalog::router().route("/me", get(()));
    let tools = delegated::catalog::tools(api, ()).await.unwrap();
    let app = Router::new().route_service("/mcp", Mcp::new(tools));

    let listed = send(&app, list()).await.json["result"]["tools"][0].take();
    let called = send(&app, call("pay", r#"{"operation_key":"k"}"#)).await;

    assert_eq!(listed["_meta"]["anthropic/requiresUserInteraction"], true);
    assert_eq!(listed["inputSchema"]["required"], json!(["operation_key"]));
    assert_eq!(called.facts()["outcome"], "completed");
}

#[tokio::test]
async fn a_layer_without_an_approval_page_says_what_to_do_about_that() {
    let ledger = Ledger::connect("sqlite::memory:").await.unwrap();
    let identify = async |_| Ok::<_, StatusCode>(Caller::new("acme", "ann"));
    let layer = ledger.layer(
        crate::endpoint::approval::catalog::OPERATIONS,
        identify,
        async |_| Ok::<_, StatusCode>(()),
    );

    let log = logs_of(async { drop(Router::<()>::new().route("/", get(())).layer(layer)) }).await;

    for way in [
        "enforce_approval",
        "approval: client",
        "exempt_from_approval",
    ] {
        assert_eq!(log.matches(way).count(), 1, "{log}");
    }
}

#[tokio::test(start_paused = true)]
async fn one_credentials_hanging_writes_leave_room_for_others_and_are_logged() {
    let api = Scripted::new(async |request| {
        if request.headers()["authorization"] == "Bearer tenant-a" {
            tokio::time::sleep(Duration::from_secs(3600)).await;
        }
    });
    let app = api.app().await;
    let write = |key| send(&app, with(call("write", "{}"), &[("authorization", key)]));

    let log = logs_of(async {
        let hung = join_all((0..1100).map(|_| write("Bearer tenant-a"))).await;
        let refused = hung
            .iter()
            .filter(|answer| answer.facts()["code"] == "overloaded");
        assert_eq!(refused.count(), 1100 - 768);
    })
    .await;

    assert_eq!(
        write("Bearer tenant-b").await.facts()["outcome"],
        "completed"
    );
    assert!(log.contains("a handler outlived its call's time"));
}

#[test]
fn the_review_page_shows_characters_that_would_be_invisible() {
    let catalog = "version: 1\nname: a\noperations:\n  get:\n    description: \"Reads.\\u200B\\U000E0041\"\n    sensitivity: read\n    rest: GET /a\n";

    let page = review(&load_text("catalog.yaml", catalog).catalog.unwrap());

    assert!(!page.contains(['\u{200b}', '\u{e0041}']));
    let page = page.to_lowercase();
    assert!(
        page.contains("200b") && (page.contains("e0041") || page.contains("dc41")),
        "{page}"
    );
}
