//! Through a ledger and through the agent, a result has the same shape and the same note.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Request;
use axum::http::{StatusCode, request::Parts};
use axum::response::AppendHeaders;
use serde_json::json;
use tempfile::TempDir;
use toolroute::agent::{Agent, Format};
use toolroute::{CallContext, Mcp, Tools};
use toolroute_ledger::{Caller, Ledger};

use crate::support::results::{call_on, catalog, tools_with};

async fn identify(_: Parts) -> Result<Caller, StatusCode> {
    Ok(Caller::new("acme", "ann"))
}

/// Each payment has the next id.
async fn payments(folder: &TempDir, stored_bytes: usize) -> (Tools, Ledger) {
    let ledger = Ledger::connect(&format!("sqlite:{}/ledger.db", folder.path().display()))
        .await
        .unwrap();
    let layer = ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, StatusCode>(())
    });
    let runs = AtomicUsize::new(0);
    let pay = move |_: Request| {
        let headers = [
            ("link", "</a>; rel=prev"),
            ("link", "</b>; rel=next"),
            ("x-receipt", "r-1"),
        ];
        let id = runs.fetch_add(1, Ordering::SeqCst) + 1;
        (
            AppendHeaders(headers),
            axum::Json(json!({ "id": id, "memo": "rent", "card": "4242" })),
        )
    };
    (
        tools_with(|api| api.layer(layer.max_stored_bytes(stored_bytes)), pay).await,
        ledger,
    )
}

#[tokio::test]
async fn a_replay_is_shaped_afresh_and_has_the_same_headers() {
    let folder = TempDir::new().unwrap();
    let mcp = Mcp::for_models(payments(&folder, 1000).await.0);

    let first = call_on(mcp.clone(), "pay", json!({ "operation_key": "k" })).await;
    let replay = call_on(
        mcp,
        "pay",
        json!({ "operation_key": "k", "include": ["memo"] }),
    )
    .await;

    assert_eq!(
        (first.content(), replay.content()),
        (r#"{"id":1}"#, r#"{"id":1,"memo":"rent"}"#)
    );
    assert_eq!(
        first.note(),
        json!({ "headers": { "Link": "</a>; rel=prev, </b>; rel=next", "X-Receipt": "r-1" } })
    );
    assert_eq!(
        (&replay.note()["headers"], &replay.facts()["replayed"]),
        (&first.note()["headers"], &json!(true))
    );
    assert!(replay.advice().ends_with("Nothing ran now."));
}

#[tokio::test]
async fn a_replay_whose_body_was_not_stored_says_so() {
    let folder = TempDir::new().unwrap();
    let mcp = Mcp::for_models(payments(&folder, 1).await.0);
    call_on(mcp.clone(), "pay", json!({ "operation_key": "k" })).await;

    let replay = call_on(mcp, "pay", json!({ "operation_key": "k" })).await;

    assert_eq!(replay.facts()["outcome"], "completed");
    assert_eq!(replay.note()["headers"]["X-Receipt"], "r-1");
    assert!(
        replay.advice().contains("is no longer stored."),
        "{}",
        replay.text
    );
}

#[tokio::test]
async fn the_agent_offers_include_and_stores_none_of_it() {
    let folder = TempDir::new().unwrap();
    let (tools, ledger) = payments(&folder, 1000).await;
    let agent = Agent::builder(tools).approvals(ledger).build().unwrap();
    let session = agent
        .session(&Request::new(()).into_parts().0)
        .await
        .unwrap();

    let reply = session
        .call("pay", r#"{"include":["memo"]}"#, &CallContext::default())
        .await;

    let offered = session.definitions(Format::Anthropic)[5]["input_schema"]["properties"].take();
    assert_eq!(offered["include"]["items"]["enum"], json!(["memo"]));
    assert_eq!(
        reply.action().unwrap().proposal().arguments.as_deref(),
        Some("{}")
    );
    let shown = reply.for_model();
    assert!(
        shown.contains("rent") && shown.contains("X-Receipt") && !shown.contains("4242"),
        "{shown}"
    );
}

#[tokio::test]
async fn a_success_that_an_operator_recorded_keeps_its_effect_under_output() {
    let folder = TempDir::new().unwrap();
    let (_, ledger) = payments(&folder, 1000).await;
    let layer = ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, StatusCode>(())
    });
    let tools = tools_with(|api| api.layer(layer), |_: Request| StatusCode::BAD_GATEWAY).await;
    let pay = || {
        call_on(
            Mcp::for_models(tools.clone()),
            "pay",
            json!({ "operation_key": "k" }),
        )
    };
    let id = pay().await.note()["operationId"].take();
    let finding = toolroute_ledger::Finding::happened("ch_1");
    ledger
        .decide("acme", id.as_str().unwrap(), "olga", finding)
        .await
        .unwrap();

    let replay = pay().await;

    assert_eq!(replay.facts()["outcome"], "completed");
    assert!(replay.content().contains("ch_1"), "{}", replay.text);
    assert!(replay.note()["advice"].as_str().unwrap().contains("ch_1"));
}
