//! What the client does when a server asks it to go on, has changed, or has forgotten it.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use toolroute::Outcome::{Completed, Rejected, Uncertain};
use toolroute::client::ErrorKind;
use toolroute::report::Fault;

use super::mock::{Mock, Seen, status};

fn refusal(code: i64, data: Value) -> impl FnOnce(&Seen) -> Response {
    move |seen| (StatusCode::BAD_REQUEST, seen.error(code, data)).into_response()
}

fn continue_with(state: &'static str) -> impl FnOnce(&Seen) -> Response {
    move |seen| seen.result(json!({ "resultType": "input_required", "requestState": state }))
}

#[tokio::test]
async fn after_a_header_mismatch_the_call_is_sent_once_more_from_a_new_list() {
    let mock = Mock::modern().await;
    let client = mock.client();
    client.tools().await.unwrap();
    let region = json!({ "type": "string", "x-mcp-header": "Region" });
    let tool = json!({ "name": "post", "inputSchema": { "properties": { "region": region } } });
    mock.on("tools/list", move |seen| {
        seen.result(json!({ "tools": [tool] }))
    });
    mock.on_call(refusal(-32020, Value::Null));

    let report = client
        .call("post", json!({ "region": "eu" }))
        .await
        .unwrap();

    assert_eq!(report.outcome(), Completed);
    let calls = mock.calls();
    let regions: Vec<_> = (calls.iter().map(|call| call.header("mcp-param-region"))).collect();
    assert_eq!(regions, [None, Some("eu")]);
}

#[tokio::test]
async fn a_refused_revision_gives_way_to_one_that_the_server_names() {
    let mock = Mock::modern().await;
    mock.on_call(refusal(
        -32022,
        json!({ "supported": ["2031-01-01", "2025-06-18"] }),
    ));

    let report = mock.client().call("post", ()).await.unwrap();

    assert_eq!(report.outcome(), Completed);
    assert_eq!(
        mock.seen("initialize")[0].body["params"]["protocolVersion"],
        "2025-06-18"
    );
    assert_eq!(
        mock.calls()[1].header("mcp-protocol-version"),
        Some("2025-06-18")
    );
}

#[tokio::test]
async fn a_second_refusal_of_the_headers_or_the_revision_is_a_rejection() {
    for code in [-32020, -32022] {
        let mock = Mock::modern().await;
        for _ in 0..3 {
            mock.on_call(refusal(code, json!({ "supported": ["2026-07-28"] })));
        }

        let report = mock.client().call("post", ()).await.unwrap();

        assert_eq!((report.outcome(), mock.calls().len()), (Rejected, 2));
    }
}

#[tokio::test]
async fn a_server_that_fails_on_discovery_is_offered_the_handshake() {
    let mock = Mock::modern().await;
    mock.on("server/discover", status(500));
    let client = mock.client();

    assert_eq!(client.call("post", ()).await.unwrap().outcome(), Completed);
    assert_eq!(client.revision().await.unwrap(), "2025-06-18");
}

#[tokio::test]
async fn a_call_is_continued_with_the_servers_state_under_a_new_id() {
    let mock = Mock::modern().await;
    mock.on_call(continue_with("one"));
    mock.on_call(continue_with("two"));

    let report = mock.client().call("post", json!({ "n": 1 })).await.unwrap();

    assert_eq!(report.outcome(), Completed);
    let calls = mock.calls();
    let states: Vec<_> = (calls
        .iter()
        .map(|call| &call.body["params"]["requestState"]))
    .collect();
    assert_eq!(states, [&Value::Null, &json!("one"), &json!("two")]);
    assert_ne!(calls[1].body["id"], calls[2].body["id"]);
    assert_eq!(calls[2].body["params"]["arguments"], json!({ "n": 1 }));
}

#[tokio::test]
async fn a_call_is_not_continued_for_ever_nor_without_the_input_that_it_needs() {
    let mock = Mock::modern().await;
    mock.on_call(|seen| {
        let asked = json!({ "name": { "method": "elicitation/create" } });
        seen.result(
            json!({ "resultType": "input_required", "requestState": "s", "inputRequests": asked }),
        )
    });
    for _ in 0..20 {
        mock.on_call(continue_with("again"));
    }

    for calls in [1, 12] {
        let report = mock.client().call("post", ()).await.unwrap();
        assert_eq!(
            (report.outcome(), report.fault(), mock.calls().len()),
            (Uncertain, Some(Fault::InputRequired), calls)
        );
    }
}

#[tokio::test]
async fn a_refusal_of_a_later_round_does_not_show_that_nothing_ran() {
    for code in [-32602, -32020] {
        let mock = Mock::modern().await;
        mock.on_call(continue_with("one"));
        mock.on_call(refusal(code, Value::Null));

        let report = mock.client().call("post", ()).await.unwrap();

        assert_eq!((report.outcome(), mock.calls().len()), (Uncertain, 2));
    }
}

#[tokio::test]
async fn a_list_is_trusted_only_for_its_time() {
    let mock = Mock::modern().await;
    let client = mock.client();
    for (ttl, read_only) in [(1, true), (3_600_000, false)] {
        let tool = json!({ "name": "look", "annotations": { "readOnlyHint": read_only } });
        mock.on("tools/list", move |seen| {
            seen.result(json!({ "tools": [tool], "ttlMs": ttl }))
        });
    }
    client.tools().await.unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;

    for _ in 0..2 {
        mock.on_call(status(502));
        assert_eq!(client.call("look", ()).await.unwrap().outcome(), Uncertain);
    }

    assert_eq!(mock.seen("tools/list").len(), 2);
}

#[tokio::test]
async fn a_session_that_is_answered_with_400_is_renewed() {
    let mock = Mock::stateful().await;
    let client = mock.client();
    for (tool, outcome, calls) in [("look", Completed, 2), ("post", Uncertain, 3)] {
        client.tools().await.unwrap();
        let handshakes = mock.seen("initialize").len();
        mock.on_call(refusal(-32000, Value::Null));

        let report = client.call(tool, ()).await.unwrap();

        assert_eq!((report.outcome(), mock.calls().len()), (outcome, calls));
        client.revision().await.unwrap();
        assert_eq!(mock.seen("initialize").len(), handshakes + 1);
    }
}

#[tokio::test]
async fn no_action_is_made_without_a_key_for_a_tool_that_could_not_be_looked_up() {
    let mock = Mock::modern().await;
    let client = mock.client();
    for _ in 0..2 {
        mock.on("tools/list", status(500));
    }

    let error = client.action("send", ()).await.unwrap_err();
    let keyed = client.action("send", json!({ "operation_key": "k" })).await;

    assert_eq!(error.kind(), ErrorKind::Connection);
    assert_eq!(error.report().unwrap().outcome(), Rejected);
    assert!(keyed.unwrap().is_repeatable());
}
