//! Tools that call others, start jobs, take long or stream.

mod calls;
mod clients;
mod jobs;
mod slow;
mod streams;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::from_extractor_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use toolroute::{CallAnswer, CallError, Calls, Input, Mcp, Outcome, Progress, Tools, ToolsBuilder};
use toolroute_ledger::{Caller, Ledger};

use crate::support::{Answer, REVISIONS, rpc, send, with};

toolroute::catalog!(pub mod catalog = "long", state = Api);

/// What the API keeps in its database, so that replicas share it.
#[derive(Clone, Default)]
struct Api(Arc<Mutex<Data>>);

#[derive(Default)]
struct Data {
    /// Each effect, in order.
    effects: Vec<String>,
    /// Each job's owner, and when it ends.
    jobs: Vec<(String, Instant)>,
    questions: Vec<Instant>,
    /// Takes the place of each answer about a job.
    status: Option<fn() -> Response>,
    /// What `close_issue` does between its two writes.
    between_steps: Option<Between>,
}

#[derive(Clone, Copy)]
enum Between {
    Hang,
    Refuse,
    Pay,
}

impl Api {
    fn data(&self) -> MutexGuard<'_, Data> {
        self.0.lock().unwrap()
    }

    /// Without a ledger, start-up is told to take it on trust.
    fn builder(&self, ledger: Option<&Ledger>) -> (Router, ToolsBuilder) {
        let mut api = catalog::router().route(
            "/issues/rotate",
            post(async |State(api): State<Api>| api.data().effects.push("rotated".into())),
        );
        if let Some(ledger) = ledger {
            let identify = async |parts: Parts| {
                Ok::<_, StatusCode>(Caller::new("acme", token(&parts.headers)))
            };
            api = api.layer(ledger.layer(catalog::OPERATIONS, identify, async |_| {
                Ok::<_, StatusCode>(())
            }));
        }
        let api = api
            .layer(from_extractor_with_state::<catalog::Scope, _>(self.clone()))
            .with_state(self.clone());
        let builder = catalog::tools(api.clone(), self.clone());
        (
            api,
            if ledger.is_some() {
                builder
            } else {
                builder.vouch_for_ledger()
            },
        )
    }

    async fn tools(&self, ledger: Option<&Ledger>) -> Tools {
        self.builder(ledger).1.await.unwrap()
    }

    async fn app(&self, ledger: Option<&Ledger>) -> Router {
        let (api, builder) = self.builder(ledger);
        Mcp::for_models(builder.await.unwrap()).mount("/mcp", api)
    }
}

fn token(headers: &HeaderMap) -> &str {
    (headers.get("authorization")).map_or("", |value| {
        value.to_str().unwrap().trim_start_matches("Bearer ")
    })
}

impl FromRequestParts<Api> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Result<Self, StatusCode> {
        match token(&parts.headers) {
            "" | "stranger" => Err(StatusCode::UNAUTHORIZED),
            "guest" => Ok(Self::Guest),
            _ => Ok(Self::Member),
        }
    }
}

#[toolroute::handler(find_issue, catalog = self::catalog)]
async fn find_issue(Input(issue): Input<catalog::FindIssue>) -> Response {
    match issue.name.strip_prefix("LIF-") {
        Some(id) => Json(json!({ "id": id, "title": "Leak", "token": "SECRET" })).into_response(),
        None => (
            StatusCode::NOT_FOUND,
            Json(json!({ "code": "not_found", "owner": "SECRET" })),
        )
            .into_response(),
    }
}

#[toolroute::handler(update_issue, catalog = self::catalog)]
async fn update_issue(
    State(api): State<Api>,
    headers: HeaderMap,
    Input(update): Input<catalog::UpdateIssue>,
) -> Json<Value> {
    api.data()
        .effects
        .push(format!("{} closed {}", token(&headers), update.id));
    Json(json!({ "closed": update.id }))
}

#[toolroute::handler(pay, catalog = self::catalog)]
async fn pay(State(api): State<Api>, Input(payment): Input<catalog::Pay>) {
    api.data().effects.push(format!("paid {}", payment.cents));
}

/// Closes the issue, and then its parent.
#[toolroute::handler(close_issue, catalog = self::catalog)]
async fn close_issue(
    State(api): State<Api>,
    calls: Calls,
    Input(issue): Input<catalog::CloseIssue>,
) -> Result<CallAnswer, Response> {
    let found: Value = calls
        .send(catalog::FindIssue { name: issue.name })
        .await?
        .json()?;
    assert_eq!(found["token"], Value::Null);
    let close = |id: &str| {
        serde_json::from_value::<catalog::UpdateIssue>(
            json!({ "id": id, "state": "closed", "operation_key": "ignored" }),
        )
        .unwrap()
    };
    calls.send(close(found["id"].as_str().unwrap())).await?;
    let between = api.data().between_steps;
    match between {
        Some(Between::Hang) => std::future::pending().await,
        Some(Between::Refuse) => {
            return Err((
                StatusCode::TOO_MANY_REQUESTS,
                Outcome::Rejected,
                "Nothing ran.",
            )
                .into_response());
        }
        Some(Between::Pay) => drop(calls.send(catalog::Pay { cents: 1 }).await?),
        None => {}
    }
    Ok(calls.send(close("parent")).await?)
}

#[toolroute::handler(show_issue, catalog = self::catalog)]
async fn show_issue(
    calls: Calls,
    Input(issue): Input<catalog::ShowIssue>,
) -> Result<CallAnswer, CallError> {
    match &*issue.name {
        "write" => calls.send(catalog::Pay { cents: 1 }).await,
        _ => calls.send(catalog::FindIssue { name: issue.name }).await,
    }
}

#[toolroute::handler(reward, catalog = self::catalog)]
async fn reward(calls: Calls) -> Result<CallAnswer, CallError> {
    calls.send(catalog::Pay { cents: 5000 }).await
}

/// A negative time makes an export that fails at once.
fn start(api: &Api, headers: &HeaderMap, milliseconds: i64) -> Response {
    let mut data = api.data();
    data.status = data.status.or((milliseconds < 0)
        .then_some(|| Json(json!({ "id": "0", "state": "failed" })).into_response()));
    data.jobs.push((
        token(headers).to_owned(),
        Instant::now() + Duration::from_millis(milliseconds.unsigned_abs()),
    ));
    (
        StatusCode::ACCEPTED,
        Json(json!({ "export_id": data.jobs.len() - 1 })),
    )
        .into_response()
}

#[toolroute::handler(start_export, catalog = self::catalog)]
async fn start_export(
    State(api): State<Api>,
    headers: HeaderMap,
    Input(export): Input<catalog::StartExport>,
) -> Response {
    start(&api, &headers, export.milliseconds)
}

#[toolroute::handler(start_report, catalog = self::catalog)]
async fn start_report(
    State(api): State<Api>,
    headers: HeaderMap,
    Input(report): Input<catalog::StartReport>,
) -> Response {
    start(&api, &headers, report.milliseconds)
}

#[toolroute::handler(get_export, get_report, catalog = self::catalog)]
async fn status(
    State(api): State<Api>,
    headers: HeaderMap,
    axum::extract::Path((project, id)): axum::extract::Path<(String, String)>,
) -> Response {
    if project == "stuck" {
        std::future::pending::<()>().await;
    }
    let mut data = api.data();
    data.questions.push(Instant::now());
    let job = id
        .parse()
        .ok()
        .and_then(|index: usize| data.jobs.get(index));
    let Some((_, end)) = job.filter(|(owner, _)| owner == token(&headers)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let state = if *end <= Instant::now() {
        "finished"
    } else {
        "running"
    };
    data.status.map_or_else(
        || Json(json!({ "id": id, "state": state, "bucket": "internal" })).into_response(),
        |status| status(),
    )
}

#[toolroute::handler(rescan, catalog = self::catalog)]
async fn rescan(
    State(api): State<Api>,
    progress: Progress,
    Input(scan): Input<catalog::Rescan>,
) -> String {
    let total = scan.tenths.unsigned_abs();
    for done in 1..=total {
        sleep(Duration::from_millis(100)).await;
        progress.report_with_message(done, total, "Scanning\nfolders");
        progress.report(0, None);
    }
    api.data().effects.push("scanned".into());
    "{\n  \"scanned\": true\n}".to_owned()
}

async fn call_as(app: &Router, token: &str, tool: &str, arguments: Value) -> Answer {
    let request = rpc(
        REVISIONS[2],
        "tools/call",
        json!({ "name": tool, "arguments": arguments }),
    );
    send(
        app,
        with(request, &[("authorization", &format!("Bearer {token}"))]),
    )
    .await
}

/// A server with a runtime of its own. Dropping it stops each of its tasks where it stands, as a kill does.
struct Replica(Option<tokio::runtime::Runtime>, String);

impl Replica {
    async fn start(api: &Api, database: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let (api, database) = (api.clone(), database.to_owned());
        let address = runtime.spawn(async move {
            let ledger = Ledger::builder()
                .lease(Duration::from_secs(1))
                .connect(&database)
                .await
                .unwrap();
            crate::support::listen(api.app(Some(&ledger)).await).await
        });
        let url = format!("http://{}/mcp", address.await.unwrap());
        Self(Some(runtime), url)
    }

    fn client(&self) -> toolroute::client::Client {
        toolroute::client::Client::builder(&self.1)
            .bearer("ann")
            .build()
            .unwrap()
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.0.take().unwrap().shutdown_background();
    }
}

async fn until(mut holds: impl FnMut() -> bool) {
    let waiting = async {
        while !holds() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), waiting)
        .await
        .unwrap();
}
