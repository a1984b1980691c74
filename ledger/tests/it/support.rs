//! The API under test. A token is `tenant/principal/credential`.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderMap, StatusCode, request::Parts};
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use toolroute::{Input, Mcp};
use toolroute_ledger::audit::{Handling, OperationRecord};
use toolroute_ledger::{Attempt, Caller, Finding, Ledger, LedgerBuilder, LedgerLayer};
use tower::ServiceExt;

use crate::catalog;
pub use crate::database::Database;

pub const ANN: &str = "acme/ann/key-1";

type Behaviour = Box<dyn FnOnce(Attempt) -> BoxFuture<'static, Response> + Send>;

#[derive(Clone, Default)]
pub struct Shop {
    runs: Arc<AtomicUsize>,
    script: Arc<Mutex<VecDeque<Behaviour>>>,
    pub forbids: Arc<AtomicBool>,
    /// What reconciliation finds next. Without one, it panics.
    pub findings: Arc<Mutex<VecDeque<Finding>>>,
}

impl Shop {
    pub fn runs(&self) -> usize {
        self.runs.load(SeqCst)
    }
}

#[toolroute::handler(charge)]
async fn charge(
    State(shop): State<Shop>,
    attempt: Attempt,
    Input(charge): Input<catalog::Charge>,
) -> Response {
    let run = shop.runs.fetch_add(1, SeqCst) + 1;
    let behaviour = shop.script.lock().unwrap().pop_front();
    match behaviour {
        Some(behaviour) => behaviour(attempt).await,
        None => answer(201, json!({ "charge": run, "amount": charge.amount })),
    }
}

#[toolroute::handler(freeze, upload)]
async fn other(State(shop): State<Shop>) -> Response {
    answer(200, json!({ "run": shop.runs.fetch_add(1, SeqCst) + 1 }))
}

pub fn answer(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(body)).into_response()
}

impl FromRequestParts<Shop> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &Shop) -> Result<Self, StatusCode> {
        identify(parts.clone()).await.map(|_| Self::Any)
    }
}

async fn identify(parts: Parts) -> Result<Caller, StatusCode> {
    let token = parts
        .headers
        .get("authorization")
        .ok_or(StatusCode::UNAUTHORIZED)?;
    let ids: Vec<_> = token
        .to_str()
        .unwrap()
        .trim_start_matches("Bearer ")
        .split('/')
        .collect();
    Ok(Caller::new(ids[0], ids[1]).with_credential_id(ids[2]))
}

#[derive(Clone)]
pub struct Api {
    pub shop: Shop,
    pub ledger: Ledger,
    pub app: Router,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Reply {
    pub fn is_replayed(&self) -> bool {
        self.headers
            .get("idempotent-replayed")
            .is_some_and(|flag| flag == "true")
    }

    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.json["code"].as_str().unwrap_or_default())
    }

    pub fn id(&self) -> &str {
        self.headers["toolroute-operation-id"].to_str().unwrap()
    }
}

impl Api {
    pub async fn new(database: &Database) -> Self {
        Self::with(database, Ledger::builder(), |layer| layer).await
    }

    pub async fn with(
        database: &Database,
        builder: LedgerBuilder,
        adjust: fn(LedgerLayer) -> LedgerLayer,
    ) -> Self {
        let shop = Shop::default();
        let (findings, forbids) = (shop.findings.clone(), shop.forbids.clone());
        let reconcile = move |_| {
            let finding = findings.lock().unwrap().pop_front();
            async { finding.expect("reconciliation has nothing to say") }
        };
        let authorize = move |_| {
            let refusal = forbids
                .load(SeqCst)
                .then(|| answer(403, json!({ "code": "missing_permission" })));
            std::future::ready(refusal.map_or(Ok(()), Err))
        };
        let ledger = builder
            .reconcile_with(reconcile)
            .connect(&database.url)
            .await
            .unwrap();
        let layer = adjust(ledger.layer(catalog::OPERATIONS, identify, authorize));
        let api = catalog::router().layer(layer).with_state(shop.clone());
        let tools = catalog::tools(api.clone(), shop.clone()).await.unwrap();
        Self {
            shop,
            ledger,
            app: api.route_service("/mcp", Mcp::new(tools)),
        }
    }

    pub fn runs(&self) -> usize {
        self.shop.runs()
    }

    /// Sets what the handler does on its next run.
    pub fn next<F: Future<Output = Response> + Send + 'static>(
        &self,
        behaviour: impl FnOnce(Attempt) -> F + Send + 'static,
    ) {
        self.shop
            .script
            .lock()
            .unwrap()
            .push_back(Box::new(|attempt| Box::pin(behaviour(attempt))));
    }

    pub fn next_answer(&self, response: impl IntoResponse) {
        let response = response.into_response();
        self.next(|_| async { response });
    }

    pub fn next_finding(&self, finding: Finding) {
        self.shop.findings.lock().unwrap().push_back(finding);
    }

    /// Starts a call, and holds it in the handler until the sender gives it its response.
    pub async fn hold(
        &self,
        key: &'static str,
    ) -> (oneshot::Sender<Response>, tokio::task::JoinHandle<Reply>) {
        let ((enter, entered), (release, released)) = (oneshot::channel(), oneshot::channel());
        self.next(|_| async {
            enter.send(()).unwrap();
            released.await.unwrap()
        });
        let api = self.clone();
        let call = tokio::spawn(async move { api.charge(key).await });
        entered.await.unwrap();
        (release, call)
    }

    pub async fn send(&self, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let mut request = Request::post(path).header("host", "localhost");
        if !headers.iter().any(|(name, _)| *name == "content-type") {
            request = request.header("content-type", "application/json");
        }
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, value.as_bytes())
        });
        let response = self
            .app
            .clone()
            .oneshot(request.body(Body::from(body.to_owned())).unwrap());
        let (head, body) = response.await.unwrap().into_parts();
        let text = String::from_utf8(axum::body::to_bytes(body, usize::MAX).await.unwrap().into())
            .unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            json: serde_json::from_str(&text).unwrap_or_default(),
            text,
        }
    }

    pub async fn post(&self, token: &str, key: &str, path: &str, body: &str) -> Reply {
        self.send(
            path,
            &[("authorization", token), ("idempotency-key", key)],
            body,
        )
        .await
    }

    pub async fn charge_with(&self, token: &str, key: &str, body: &str) -> Reply {
        self.post(token, key, "/accounts/a1/charges", body).await
    }

    pub async fn charge(&self, key: &str) -> Reply {
        self.charge_with(ANN, key, r#"{"amount":5}"#).await
    }

    /// A tool's result.
    pub async fn call(&self, tool: &str, arguments: Value, context: Value) -> Value {
        let params = json!({ "name": tool, "arguments": arguments, "_meta": { "toolroute/context": context } });
        let message =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let reply = self
            .send("/mcp", &[("authorization", ANN)], &message.to_string())
            .await;
        assert!(reply.json["result"].is_object(), "{reply:?}");
        reply.json["result"].clone()
    }

    pub async fn story(&self, key: &str) -> OperationRecord {
        self.ledger
            .audit("acme")
            .operation_by_key("ann", key)
            .await
            .unwrap()
            .unwrap()
    }
}

pub fn handlings(story: &OperationRecord) -> Vec<Handling> {
    story
        .attempts
        .iter()
        .map(|attempt| attempt.handling)
        .collect()
}

/// As if the holder's process had stalled for longer than its lease.
pub async fn expire_leases(database: &Database) {
    database
        .execute("UPDATE toolroute_states SET lease_until = 0")
        .await
        .unwrap();
}

/// Waits for a condition, for as long as a loaded machine may need.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let ended = tokio::time::timeout(Duration::from_secs(120), waiting).await;
    ended.expect("the condition came to hold");
}
