//! The page on which a person decides. Its address is no secret, so it checks who its visitor is.

use axum::Router;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use maud::{DOCTYPE, html};
use toolroute::agent::ActionState;
use toolroute_ledger::ErrorKind;
use toolroute_ledger::approvals::Decision;

use crate::AppState;
use crate::auth::{self, User};

pub fn router() -> Router<AppState> {
    Router::new()
        .route("/approvals/{id}", get(show))
        .route("/approvals/{id}/{verb}", post(decide))
        .route("/operations/{id}/allow-repeat", post(allow_repeat))
}

/// No agent's token gets past this, and no form on another site.
struct Person(User);

impl FromRequestParts<AppState> for Person {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &AppState) -> Result<Self, Response> {
        let site = parts.headers.get("sec-fetch-site");
        if parts.method != Method::GET && site.is_none_or(|site| site != "same-origin") {
            return Err(StatusCode::FORBIDDEN.into_response());
        }
        let challenge = [(header::WWW_AUTHENTICATE, "Basic realm=\"refunds\"")];
        let person = auth::user(&parts.headers).filter(|user| user.is_person);
        (person.map(Self)).ok_or_else(|| (StatusCode::UNAUTHORIZED, challenge).into_response())
    }
}

fn status(error: toolroute_ledger::Error) -> StatusCode {
    match error.kind() {
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Conflict => StatusCode::CONFLICT,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}

async fn show(
    State(state): State<AppState>,
    Person(person): Person,
    Path(id): Path<String>,
) -> Result<Response, StatusCode> {
    let action = state.ledger.actions(person.merchant).get(&id).await;
    let action = action.map_err(status)?.ok_or(StatusCode::NOT_FOUND)?;
    let proposal = action.proposal();
    let page = html! {
        (DOCTYPE)
        h1 { (proposal.principal.id()) " asks for " (proposal.operation) }
        @if proposal.replaces.is_some() { p { strong { "This call has been sent before." } } }
        pre { (proposal.arguments.as_deref().unwrap_or_default()) }
        pre { (proposal.request.as_deref().unwrap_or_default()) }
        @if action.state() == ActionState::Pending {
            @for verb in ["grant", "refuse"] {
                form method="post" action={ "/approvals/" (id) "/" (verb) } { button { (verb) } }
            }
        } @else {
            p { (format!("{:?}", action.state())) }
        }
    };
    let policy = [(
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; frame-ancestors 'none'",
    )];
    Ok((policy, Html(page.into_string())).into_response())
}

async fn decide(
    State(state): State<AppState>,
    Person(person): Person,
    Path((id, verb)): Path<(String, String)>,
) -> Result<Redirect, StatusCode> {
    let actions = state.ledger.actions(person.merchant);
    let decision = Decision::new(person.name, "approval-page");
    let action = match verb.as_str() {
        "grant" => actions.grant(&id, &decision).await,
        "refuse" => actions.refuse(&id, &decision).await,
        _ => return Err(StatusCode::NOT_FOUND),
    };
    Ok(Redirect::to(&format!(
        "/approvals/{}",
        action.map_err(status)?.id()
    )))
}

async fn allow_repeat(
    State(state): State<AppState>,
    Person(person): Person,
    Path(id): Path<String>,
) -> Result<StatusCode, StatusCode> {
    let decision = Decision::new(person.name, "approval-page");
    let actions = state.ledger.actions(person.merchant);
    actions.allow_repeat(&id, &decision).await.map_err(status)?;
    Ok(StatusCode::NO_CONTENT)
}
