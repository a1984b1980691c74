//! Enforced approval and `same_effect`, in every channel. A token is `tenant/principal/branch`.
//! The branch `web` stands for a person in the bank's own app.

mod channels;
mod console;
mod duplicates;
mod feed;
mod grants;
mod histories;
mod mcp;
mod repeats;
mod spellings;
mod wiring;

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::SeqCst};

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{StatusCode, request::Parts};
use serde_json::{Value, json};
use tokio::sync::RwLock;
use toolroute::agent::Action;
use toolroute::{Mcp, Tools};
use toolroute_ledger::approvals::{Actions, Decision};
use toolroute_ledger::audit::OperationRecord;
use toolroute_ledger::{Call, Caller, Ledger, LedgerBuilder, LedgerLayer};
use tower::ServiceExt;

use crate::database::Database;
use crate::support::Reply;

toolroute::catalog!(pub mod catalog, file = "catalog.rs", state = Counter);

const ANN: &str = "acme/ann/north";

type Effect = (usize, Option<String>);

#[derive(Clone, Default)]
pub struct Counter {
    runs: Arc<AtomicUsize>,
    /// Each run that answered 200 or 500, with the action that it was granted under. Any other
    /// status stands for a run with no effect.
    effects: Arc<std::sync::Mutex<Vec<Effect>>>,
    /// Of the latest run.
    request: Arc<std::sync::Mutex<String>>,
    /// 0 for success.
    status: Arc<AtomicU16>,
    /// A handler ends only when no one holds this for writing.
    gate: Arc<RwLock<()>>,
}

#[toolroute::handler(pay, refund, tip, close, file, vault, alarm, siren, settle, stamp, transfer, deploy, void, wipe, catalog = self::catalog)]
async fn work(
    State(counter): State<Counter>,
    request: Parts,
    body: axum::body::Bytes,
) -> (StatusCode, Option<toolroute::Outcome>, String) {
    let run = counter.runs.fetch_add(1, SeqCst) + 1;
    drop(counter.gate.read().await);
    let status = StatusCode::from_u16(counter.status.load(SeqCst)).unwrap_or(StatusCode::OK);
    let grant = request
        .extensions
        .get::<toolroute::agent::Grant>()
        .map(|grant| grant.action_id().to_owned());
    counter
        .effects
        .lock()
        .unwrap()
        .extend(matches!(status.as_u16(), 200 | 500).then_some((run, grant)));
    *counter.request.lock().unwrap() = format!(
        "{} {:?} {}",
        request.uri,
        request.headers,
        String::from_utf8_lossy(&body)
    );
    (
        status,
        (status == 429).then_some(toolroute::Outcome::Rejected),
        format!(r#"{{"run":{run}}}"#),
    )
}

fn names(parts: &Parts) -> Result<[&str; 3], StatusCode> {
    let token = parts.headers.get("authorization");
    let token = token
        .and_then(|token| token.to_str().ok())
        .unwrap_or_default();
    let names: Vec<_> = token.trim_start_matches("Bearer ").split('/').collect();
    names.try_into().map_err(|_| StatusCode::UNAUTHORIZED)
}

async fn identify(parts: Parts) -> Result<Caller, StatusCode> {
    let [tenant, principal, branch] = names(&parts)?;
    Ok(Caller::new(tenant, principal).exempt_from_approval(branch == "web"))
}

async fn authorize(call: Call) -> Result<(), StatusCode> {
    let is_allowed = call.caller().principal() != "intern";
    is_allowed.then_some(()).ok_or(StatusCode::FORBIDDEN)
}

impl FromRequestParts<Counter> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &Counter) -> Result<Self, StatusCode> {
        let branch = names(parts)?[2].into();
        Ok(Self::Clerk { branch })
    }
}

#[derive(Clone)]
struct Bank {
    counter: Counter,
    ledger: Ledger,
    tools: Tools,
    app: Router,
    /// Of `acme`.
    actions: Actions,
}

fn boss() -> Decision {
    Decision::new("Bo Boss", "desk")
}

fn payment(amount: i64) -> Value {
    json!({ "to": "cy", "amount": amount, "branch": "north" })
}

/// The action that a 403 names.
#[track_caller]
fn asked(reply: &Reply) -> String {
    assert_eq!(reply.refusal(), (403, "approval_required"), "{reply:?}");
    reply.json["action_id"].as_str().unwrap().to_owned()
}

impl Bank {
    async fn new(database: &Database) -> Self {
        Self::with(database, Ledger::builder(), Counter::default(), |layer| {
            layer
        })
        .await
    }

    async fn with(
        database: &Database,
        builder: LedgerBuilder,
        counter: Counter,
        adjust: fn(LedgerLayer) -> LedgerLayer,
    ) -> Self {
        let patient = builder.max_wait(std::time::Duration::from_secs(120));
        let ledger = patient.connect(&database.url).await.unwrap();
        let layer = (ledger.layer(catalog::OPERATIONS, identify, authorize))
            .enforce_approval(|action| format!("https://bank.test/approve/{}", action.id()));
        let api = catalog::router().layer(adjust(layer));
        let api = api.with_state(counter.clone());
        let tools = catalog::tools(api.clone(), counter.clone()).await.unwrap();
        Self {
            app: api.route_service("/mcp", Mcp::new(tools.clone())),
            actions: ledger.actions("acme"),
            counter,
            ledger,
            tools,
        }
    }

    /// Another process on the same database, whose effects count with this one's.
    async fn replica(&self, database: &Database) -> Self {
        Self::with(database, Ledger::builder(), self.counter.clone(), |layer| {
            layer
        })
        .await
    }

    fn runs(&self) -> usize {
        self.counter.runs.load(SeqCst)
    }

    async fn send(&self, route: &str, headers: &[(&str, &str)], body: String) -> Reply {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(path);
        let usual = [("authorization", ANN), ("content-type", "application/json")];
        let is_unset = |(name, _): &&(&str, &str)| headers.iter().all(|(set, _)| set != name);
        for (name, value) in usual.iter().filter(is_unset).chain(headers) {
            request = request.header(*name, *value);
        }
        let request = request.header("host", "evil.test").body(Body::from(body));
        let response = self.app.clone().oneshot(request.unwrap()).await.unwrap();
        let (head, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            json: serde_json::from_slice(&body).unwrap_or_default(),
            text: String::from_utf8(body.into()).unwrap(),
        }
    }

    /// An empty `key` is not sent.
    async fn post(&self, token: &str, key: &str, path: &str, body: Value) -> Reply {
        let headers = [("authorization", token), ("idempotency-key", key)];
        let headers = &headers[..if key.is_empty() { 1 } else { 2 }];
        (self.send(&format!("POST {path}"), headers, body.to_string())).await
    }

    async fn pay(&self, key: &str) -> Reply {
        self.post(ANN, key, "/payments", payment(5)).await
    }

    async fn refund(&self, key: &str, body: Value) -> Reply {
        self.post(ANN, key, "/payments/p1/refunds", body).await
    }

    /// The result of a `tools/call` with these parameters.
    async fn mcp(&self, revision: &str, mut params: Value) -> Value {
        let name = params["name"].as_str().unwrap().to_owned();
        if revision == "2026-07-28" {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = revision.into();
            let capabilities = &mut params["_meta"]["io.modelcontextprotocol/clientCapabilities"];
            if capabilities.is_null() {
                *capabilities = json!({});
            }
        }
        let headers = [
            ("mcp-protocol-version", revision),
            ("mcp-method", "tools/call"),
            ("mcp-name", &name),
        ];
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let reply = self.send("POST /mcp", &headers, call.to_string()).await;
        assert!(reply.json["result"].is_object(), "{reply:?}");
        reply.json["result"].clone()
    }

    async fn session(&self) -> toolroute::agent::Session {
        let agent =
            toolroute::agent::Agent::builder(self.tools.clone()).approvals(self.ledger.clone());
        let request = Request::builder().header("authorization", ANN).body(());
        agent
            .build()
            .unwrap()
            .session(&request.unwrap().into_parts().0)
            .await
            .unwrap()
    }

    async fn grant(&self, id: &str) {
        self.actions.grant(id, &boss()).await.unwrap();
    }

    async fn action(&self, id: &str) -> Action {
        self.actions.get(id).await.unwrap().unwrap()
    }

    async fn story(&self, key: &str) -> OperationRecord {
        let audit = self.ledger.audit("acme");
        audit.operation_by_key("ann", key).await.unwrap().unwrap()
    }
}

async fn count(database: &Database, table: &str) -> i64 {
    let pool = sqlx::AnyPool::connect(&database.url).await.unwrap();
    let sql = sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {table}"));
    sqlx::query_scalar(sql).fetch_one(&pool).await.unwrap()
}

/// Moves a time of an append-only table into the past, so that no test waits for a clock.
async fn rewind(database: &Database, table: &str, column: &str, minutes: i64) {
    let unlock = match database.is_sqlite() {
        true => format!("DROP TRIGGER IF EXISTS {table}_no_update"),
        false => format!("DROP TRIGGER IF EXISTS {table}_append_only ON {table}"),
    };
    let update = format!(
        "UPDATE {table} SET {column} = {column} - {}",
        minutes * 60_000
    );
    for sql in [unlock, update] {
        database.execute(&sql).await.unwrap();
    }
}

fn racers() -> usize {
    match std::env::var_os("TOOLROUTE_SOAK") {
        Some(_) => 200,
        None => 12,
    }
}
