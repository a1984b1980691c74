//! The host's side of the consumer agent. A model's loop would call these routes.

use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolroute::agent::{Agent, Format, Reply, Session};
use toolroute::report::{Content, Report, Verdict};
use toolroute::{CallContext, Outcome, SetupError, Tools};

use crate::AppState;
use crate::error::{Error, Result};

/// The consumer agent, which keeps its actions in the ledger.
pub fn agent(state: AppState, tools: Tools) -> std::result::Result<Agent, SetupError> {
    Agent::builder(tools).approvals(state.ledger).build()
}

pub fn router(agent: Agent) -> Router {
    Router::new()
        .route("/v1/assistant/tools", get(definitions))
        .route("/v1/assistant/calls", post(call))
        .route("/v1/assistant/actions/{id}/resume", post(resume))
        .route("/v1/assistant/actions/{id}/revise", post(revise))
        .route("/v1/assistant/actions/{id}/repeat", post(repeat))
        .with_state(agent)
}

/// The agent, with the request's API key.
struct Customer(Session);

impl FromRequestParts<Agent> for Customer {
    type Rejection = Response;

    async fn from_request_parts(
        parts: &mut Parts,
        agent: &Agent,
    ) -> std::result::Result<Self, Response> {
        let session = agent.session(parts).await;
        (session.map(Self)).map_err(|report| answer(Some(&report), json!({})))
    }
}

#[derive(Deserialize)]
struct Wanted {
    format: Option<String>,
}

async fn definitions(
    Customer(session): Customer,
    Query(wanted): Query<Wanted>,
) -> Result<Json<Value>> {
    let format = match wanted.format.as_deref() {
        None | Some("anthropic") => Format::Anthropic,
        Some("openai_chat") => Format::OpenAiChat,
        Some("openai_responses") => Format::OpenAiResponses,
        Some("gemini") => Format::Gemini,
        Some(_) => {
            return Err(Error::invalid(
                "`format` is `anthropic`, `openai_chat`, `openai_responses` or `gemini`.",
            ));
        }
    };
    Ok(Json(json!({ "tools": session.definitions(format) })))
}

type Body<T> = std::result::Result<Json<T>, JsonRejection>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    tool: String,
    arguments: Option<Box<RawValue>>,
    task: String,
    purpose: String,
}

async fn call(Customer(session): Customer, body: Body<Call>) -> Result<Response> {
    let Json(call) = body?;
    let context = (CallContext::default().with_task(call.task)).with_purpose(call.purpose);
    let arguments = call.arguments.as_deref().map_or("{}", RawValue::get);
    Ok(respond(session.call(&call.tool, arguments, &context).await))
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    arguments: Option<Box<RawValue>>,
}

async fn resume(
    Customer(session): Customer,
    Path(id): Path<String>,
    body: axum::body::Bytes,
) -> Result<Response> {
    let expected = match body.trim_ascii() {
        [] => Expected::default(),
        body => Json::from_bytes(body)?.0,
    };
    Ok(respond(match expected.arguments {
        Some(arguments) => session.resume_with(&id, arguments.get()).await,
        None => session.resume(&id).await,
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Revision {
    arguments: Box<RawValue>,
}

async fn revise(
    Customer(session): Customer,
    Path(id): Path<String>,
    body: Body<Revision>,
) -> Result<Response> {
    Ok(respond(session.revise(&id, body?.arguments.get()).await))
}

async fn repeat(Customer(session): Customer, Path(id): Path<String>) -> Response {
    respond(session.repeat(&id).await)
}

fn respond(reply: Reply) -> Response {
    let mut body = json!({ "for_model": reply.for_model() });
    if let Some(action) = reply.action() {
        body["action_id"] = action.id().into();
        body["state"] = json!(action.state());
        body["operation_key"] = json!(action.proposal().operation_key);
        body["replaces"] = json!(action.proposal().replaces);
    }
    answer(reply.report(), body)
}

/// 202 for an action that waits, 200 for a result, and otherwise the status of the refusal or failure.
fn answer(report: Option<&Report>, mut body: Value) -> Response {
    let Some(report) = report else {
        return (StatusCode::ACCEPTED, Json(body)).into_response();
    };
    let content = match report.verdict() {
        Verdict::Completed(output) => output.content(),
        Verdict::Rejected(content) | Verdict::Failed(content) | Verdict::Uncertain(content) => {
            content
        }
    };
    body["result"] = match content {
        [Content::Json(json)] => serde_json::to_value(json),
        content => serde_json::to_value(content),
    }
    .unwrap_or_default();
    body["outcome"] = json!(report.outcome());
    body["code"] = json!(report.code());
    body["replayed"] = report.replayed().into();
    let status = match (report.operation_status(), report.code()) {
        _ if report.outcome() == Outcome::Completed => StatusCode::OK,
        (Some(status), _) if !status.is_success() => status,
        (_, Some("not_found" | "unknown_tool")) => StatusCode::NOT_FOUND,
        (_, Some("invalid_arguments" | "invalid_context")) => StatusCode::BAD_REQUEST,
        (_, Some("missing_permission" | "workspace_key_required")) => StatusCode::FORBIDDEN,
        (_, Some("approval_required" | "approval_refused")) => StatusCode::FORBIDDEN,
        (_, Some("too_many_pending_actions")) => StatusCode::TOO_MANY_REQUESTS,
        (_, Some("overloaded" | "approvals_unavailable")) => StatusCode::SERVICE_UNAVAILABLE,
        (_, Some("operation_failed")) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::CONFLICT,
    };
    let challenge =
        (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    (status, challenge, Json(body)).into_response()
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/agent.md")]
struct AgentPage;
