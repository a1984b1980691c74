//! An API whose tools have `output`, and whose one handler answers as the test says.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::{Value, json};
use toolroute::{Mcp, Tools};

use super::{Answer, REVISIONS, rpc, send, with};

toolroute::catalog!(pub mod catalog = "results", state = Script, authenticate = "GET /me");

#[derive(Clone)]
pub struct Script(Arc<dyn Fn(Request) -> Response + Send + Sync>);

#[toolroute::handler(list_issues, create_issue, add_labels, export, upload, pay, find_order, cancel_order, tail_log, catalog = self::catalog)]
async fn handle(State(script): State<Script>, request: Request) -> Response {
    (script.0)(request)
}

pub async fn tools_with<R: IntoResponse>(
    layer: impl FnOnce(Router) -> Router,
    answer: impl Fn(Request) -> R + Send + Sync + 'static,
) -> Tools {
    api_and_tools(|api| layer(api).route("/me", get(())), answer)
        .await
        .1
}

/// `finish` must add `GET /me`.
pub async fn api_and_tools<R: IntoResponse>(
    finish: impl FnOnce(Router) -> Router,
    answer: impl Fn(Request) -> R + Send + Sync + 'static,
) -> (Router, Tools) {
    let script = Script(Arc::new(move |request| answer(request).into_response()));
    let api = finish(catalog::router().with_state(script.clone()));
    (
        api.clone(),
        catalog::tools(api, script)
            .vouch_for_ledger()
            .await
            .unwrap(),
    )
}

pub async fn tools<R: IntoResponse + Clone + Send + Sync + 'static>(answer: R) -> Tools {
    tools_with(|api| api, move |_| answer.clone()).await
}

pub async fn call_on(mcp: Mcp, tool: &str, arguments: Value) -> Answer {
    let request = rpc(
        REVISIONS[2],
        "tools/call",
        json!({ "name": tool, "arguments": arguments }),
    );
    send(
        &Router::new().route_service("/mcp", mcp),
        with(request, &[("host", "api.test")]),
    )
    .await
}

/// Calls `tool` through `Mcp::new`, on an API that gives `answer`.
pub async fn call<R: IntoResponse + Clone + Send + Sync + 'static>(
    answer: R,
    tool: &str,
    arguments: Value,
) -> Answer {
    call_on(Mcp::new(tools(answer).await), tool, arguments).await
}

/// Calls `tool` through `Mcp::for_models`, on an API that gives `answer`.
pub async fn call_for_model<R: IntoResponse + Clone + Send + Sync + 'static>(
    answer: R,
    tool: &str,
    arguments: Value,
) -> Answer {
    call_on(Mcp::for_models(tools(answer).await), tool, arguments).await
}

pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
pub const JPEG: &[u8] = b"\xff\xd8\xff\xe0";

impl Answer {
    pub fn advice(&self) -> String {
        self.note()["advice"].as_str().unwrap().to_owned()
    }

    /// The note, which is the last item; null if there is none.
    pub fn note(&self) -> Value {
        let last = self.json["result"]["content"].as_array().unwrap()[1..].last();
        last.map_or(Value::Null, |item| {
            item["text"].as_str().unwrap().parse::<Value>().unwrap()["_note"].take()
        })
    }

    pub fn structured(&self) -> &Value {
        &self.json["result"]["structuredContent"]
    }
}

/// For a router whose own layers answer.
pub fn builder(api: Router) -> toolroute::ToolsBuilder {
    catalog::tools(api, Script(Arc::new(|_| ().into_response()))).vouch_for_ledger()
}
