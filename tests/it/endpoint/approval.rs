//! Enforced approval through the adapter's byte stream, as over stdio, and through a search view.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::extract::{FromRequestParts, State};
use axum::http::{StatusCode, request::Parts};
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};
use toolroute::Tools;
use toolroute::rmcp::RmcpTools;
use toolroute_ledger::approvals::Decision;
use toolroute_ledger::{Caller, Ledger};

#[derive(Clone, Default)]
pub struct Payments(Arc<AtomicUsize>);

toolroute::catalog!(pub mod catalog = "approval", state = Payments);

#[toolroute::handler(pay, remind, catalog = self::catalog)]
async fn pay(State(payments): State<Payments>) -> String {
    (payments.0.fetch_add(1, SeqCst) + 1).to_string()
}

impl FromRequestParts<Payments> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(_: &mut Parts, _: &Payments) -> Result<Self, StatusCode> {
        Ok(Self::Any)
    }
}

/// Makes each of `calls`, which must run nothing, then grants the one action, and pays twice.
async fn waits_then_runs_once(view: fn(Tools) -> Tools, calls: &[(&'static str, Value)]) {
    let (payments, ledger) = (
        Payments::default(),
        Ledger::connect("sqlite::memory:").await.unwrap(),
    );
    let identify = async |_| Ok::<_, StatusCode>(Caller::new("acme", "ann"));
    let layer = (ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, StatusCode>(())
    }))
    .enforce_approval(|action| format!("https://pay.test/{}", action.id()));
    let api = catalog::router().layer(layer).with_state(payments.clone());
    let tools = view(catalog::tools(api, payments.clone()).await.unwrap());
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let (_server, client) = tokio::join!(RmcpTools::new(tools).serve(ours), ().serve(theirs));
    let client = client.unwrap();
    let call = async |tool: &'static str, arguments: &Value| {
        let arguments = arguments.as_object().unwrap().clone();
        let result = client.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments));
        result.await.ok().map(|result| json!(result))
    };
    let large = json!({ "amount": 101 });

    for (tool, arguments) in calls {
        let result = call(tool, arguments).await;
        assert!(
            result.is_none_or(|result| result["isError"] == true),
            "{tool}"
        );
    }
    let waiting = call("pay", &large).await.unwrap();

    let actions = ledger.actions("acme");
    let [action] = &actions.pending(None).await.unwrap().actions[..] else {
        panic!("one action waits");
    };
    let note = waiting["content"][1]["text"].as_str().unwrap();
    assert!(
        note.contains(&format!("https://pay.test/{}", action.id())),
        "{waiting}"
    );
    assert_eq!(payments.0.load(SeqCst), 0);
    actions
        .grant(action.id(), &Decision::new("Bo", "test"))
        .await
        .unwrap();
    let (first, again) = (
        call("pay", &large).await.unwrap(),
        call("pay", &large).await.unwrap(),
    );
    assert_eq!(
        (&first["content"][0]["text"], payments.0.load(SeqCst)),
        (&json!("1"), 1)
    );
    assert!(
        again["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains(r#""earlier_result":1"#),
        "{again}"
    );
}

#[tokio::test]
async fn stdio_runs_nothing_unapproved() {
    waits_then_runs_once(|tools| tools, &[("pay", json!({ "amount": 101 }))]).await;
}

#[tokio::test]
async fn a_search_view_runs_nothing_unapproved() {
    let by_name = json!({ "name": "pay", "arguments": { "amount": 101 } });
    let calls = ["call_read_tool", "call_write_tool", "call_destructive_tool"];
    waits_then_runs_once(
        |tools| tools.searchable(),
        &calls.map(|tool| (tool, by_name.clone())),
    )
    .await;
}
