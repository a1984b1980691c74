//! The consumer agent on the ledger. A token is `tenant/principal`, or `tenant/principal/floor`.

mod approvals;
mod calls;
mod endings;
mod histories;
mod limits;
mod random;
mod repeats;
mod search;
mod settling;
mod upgrade;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::Router;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{StatusCode, request::Parts};
use tokio::sync::RwLock;
use toolroute::agent::{Action, ActionState, Agent, EventKind, Reply, Session};
use toolroute::{CallContext, Outcome, Tools};
use toolroute_ledger::approvals::{Actions, Decision};
use toolroute_ledger::{Caller, Finding, Ledger, LedgerBuilder};

use crate::database::Database;

toolroute::catalog!(pub mod catalog, file = "catalog.rs", state = Desk);

#[derive(Clone, Default)]
pub struct Desk {
    runs: Arc<AtomicUsize>,
    /// The runs that answered 200 or 500. Any other status stands for a run with no effect.
    effects: Arc<AtomicUsize>,
    /// Of the latest run.
    body: Arc<std::sync::Mutex<String>>,
    /// 0 for success.
    status: Arc<AtomicU16>,
    /// Whether a layer outside the ledger answers 429.
    is_limited: Arc<AtomicBool>,
    /// A handler ends only when no one holds this for writing.
    gate: Arc<RwLock<()>>,
}

#[toolroute::handler(look, peek, browse, print, shred, order, pay, lock, dim, post, scan, catalog = self::catalog)]
async fn work(State(desk): State<Desk>, body: String) -> (StatusCode, Option<Outcome>, String) {
    *desk.body.lock().unwrap() = body;
    let run = desk.runs.fetch_add(1, SeqCst) + 1;
    drop(desk.gate.read().await);
    let status = StatusCode::from_u16(desk.status.load(SeqCst)).unwrap_or(StatusCode::OK);
    desk.effects
        .fetch_add(matches!(status.as_u16(), 200 | 500).into(), SeqCst);
    (
        status,
        (status == 429).then_some(Outcome::Rejected),
        format!(r#"{{"run":{run}}}"#),
    )
}

async fn identify(parts: Parts) -> Result<Caller, StatusCode> {
    let token = parts.headers.get("authorization");
    let names = token.and_then(|token| token.to_str().ok()?.split_once('/'));
    let (tenant, rest) = names.ok_or(StatusCode::UNAUTHORIZED)?;
    Ok(Caller::new(tenant, rest.split('/').next().unwrap()))
}

impl FromRequestParts<Desk> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &Desk) -> Result<Self, StatusCode> {
        identify(parts.clone()).await?;
        let token = parts.headers["authorization"].to_str().unwrap();
        let floor = token.split('/').nth(2).unwrap_or("ground").into();
        Ok(Self::Staff { floor })
    }
}

struct Office {
    desk: Desk,
    ledger: Ledger,
    url: String,
    api: Router,
    tools: Tools,
    hasty_tools: Tools,
    agent: Agent,
    /// Of `acme/ann`.
    ann: Session,
    /// Also of `acme/ann`. Its calls time out soon, so hold the gate when using it.
    hasty: Session,
    actions: Actions,
}

fn head(token: &str) -> Parts {
    let request = Request::builder().header("authorization", token);
    request.body(()).unwrap().into_parts().0
}

fn task(name: &str) -> CallContext {
    CallContext::default().with_task(name).with_purpose("Why")
}

fn boss() -> Decision {
    Decision::new("Bo Boss", "desk")
}

impl Office {
    async fn new(database: &Database) -> Self {
        Self::with(database, Ledger::builder()).await
    }

    async fn with(database: &Database, ledger: LedgerBuilder) -> Self {
        let (desk, ledger) = (
            Desk::default(),
            ledger.connect(&database.url).await.unwrap(),
        );
        let allow = |_| async { Ok::<_, StatusCode>(()) };
        let layer = ledger.layer(catalog::OPERATIONS, identify, allow);
        let limit =
            async |State(desk): State<Desk>, request: Request| match desk.is_limited.load(SeqCst) {
                true => Err(StatusCode::TOO_MANY_REQUESTS),
                false => Ok(request),
            };
        let limit = axum::middleware::map_request_with_state(desk.clone(), limit);
        let api = catalog::router()
            .layer(layer)
            .layer(limit)
            .with_state(desk.clone());
        let tools = catalog::tools(api.clone(), desk.clone()).await.unwrap();
        let agent = Agent::builder(tools.clone()).approvals(ledger.clone());
        let agent = agent.build().unwrap();
        let hasty_tools = catalog::tools(api.clone(), desk.clone());
        let hasty_tools = (hasty_tools.call_timeout(Duration::from_millis(250)).await).unwrap();
        let hasty = Agent::builder(hasty_tools.clone()).approvals(ledger.clone());
        Self {
            hasty: hasty
                .build()
                .unwrap()
                .session(&head("acme/ann"))
                .await
                .unwrap(),
            ann: agent.session(&head("acme/ann")).await.unwrap(),
            actions: ledger.actions("acme"),
            url: database.url.clone(),
            desk,
            ledger,
            api,
            tools,
            hasty_tools,
            agent,
        }
    }

    fn runs(&self) -> usize {
        self.desk.runs.load(SeqCst)
    }

    fn answer(&self, status: u16) {
        self.desk.status.store(status, SeqCst);
    }

    async fn call(&self, tool: &str, arguments: &str) -> Reply {
        self.ann.call(tool, arguments, &task("t")).await
    }

    async fn rest(&self, key: &str, path: &str, body: &str) -> (u16, String) {
        let request = Request::post(path)
            .header("authorization", "acme/ann")
            .header("content-type", "application/json");
        let request = request
            .header("idempotency-key", key)
            .body(body.to_owned())
            .unwrap();
        let (head, body) = tower::ServiceExt::oneshot(self.api.clone(), request)
            .await
            .unwrap()
            .into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        (
            head.status.as_u16(),
            String::from_utf8(body.into()).unwrap(),
        )
    }

    async fn propose(&self, tool: &str, arguments: &str) -> String {
        let reply = self.call(tool, arguments).await;
        assert!(reply.report().is_none(), "{reply:?}");
        id(&reply)
    }

    async fn granted(&self, tool: &str, arguments: &str) -> String {
        let id = self.propose(tool, arguments).await;
        self.actions.grant(&id, &boss()).await.unwrap();
        id
    }

    async fn action(&self, id: &str) -> Action {
        self.actions.get(id).await.unwrap().unwrap()
    }

    async fn state(&self, id: &str) -> ActionState {
        self.action(id).await.state()
    }

    /// The state of the operation under the action's key, if the ledger has seen that key.
    async fn operation_state(&self, id: &str) -> Option<toolroute_ledger::State> {
        let operation = self.actions.operation_of(id).await.unwrap();
        operation.map(|operation| operation.summary.state)
    }

    /// Moves the end of a grant into the past, so that no test waits for a clock.
    async fn expire_grant(&self, id: &str) {
        let unlock = match self.url.starts_with("sqlite") {
            true => "DROP TRIGGER IF EXISTS toolroute_action_events_no_update",
            false => {
                "DROP TRIGGER IF EXISTS toolroute_action_events_append_only ON toolroute_action_events"
            }
        };
        let sql = format!(
            "{unlock}; UPDATE toolroute_action_events SET until = 0 WHERE action_id = '{id}'"
        );
        let pool = sqlx::AnyPool::connect(&self.url).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql))
            .execute(&pool)
            .await
            .unwrap();
        pool.close().await;
    }

    /// Settles the action's operation as an operator would.
    async fn decide(&self, id: &str, finding: Finding) {
        let operation = self.actions.operation_of(id).await.unwrap().unwrap();
        let decided = self
            .ledger
            .decide("acme", &operation.summary.id, "Bo", finding);
        decided.await.unwrap();
    }

    /// Starts a call in the background, and returns once its handler waits at the gate.
    async fn start(&self, tool: &'static str) -> tokio::task::JoinHandle<Reply> {
        let (ann, before) = (self.ann.clone(), self.runs());
        let call = tokio::spawn(async move { ann.call(tool, "{}", &task("t")).await });
        until(async || self.runs() > before).await;
        call
    }

    /// The codes of the attempts that the agent turned down.
    async fn blocks(&self, id: &str) -> Vec<String> {
        let action = self.action(id).await;
        let code = |event: &toolroute::agent::Event| match &event.kind {
            EventKind::Blocked { code } => Some(code.clone()),
            _ => None,
        };
        action.events().iter().filter_map(code).collect()
    }
}

async fn until(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    let limit = Duration::from_secs(120);
    (tokio::time::timeout(limit, waiting).await).expect("the condition came to hold");
}

fn id(reply: &Reply) -> String {
    reply.action().unwrap().id().to_owned()
}

fn ending(reply: &Reply) -> (Outcome, &str) {
    let report = reply.report().unwrap();
    (report.outcome(), report.code().unwrap_or_default())
}
