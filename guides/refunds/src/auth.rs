//! Who is calling. The credentials are fixed, to keep the guide short.

use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_ledger::console::Person;
use toolroute_ledger::{Call, Caller};

#[derive(Clone)]
struct User {
    merchant: &'static str,
    name: &'static str,
    is_person: bool,
    may_refund: bool,
}

fn user(headers: &HeaderMap) -> Option<User> {
    let credentials = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (name, is_person, may_refund) = match credentials.split_once(' ')? {
        ("Bearer", "agent-demo") => ("support-agent", false, true),
        ("Bearer", "reader-demo") => ("reporting-agent", false, false),
        ("Basic", encoded) if encoded == BASE64_STANDARD.encode("ann:demo") => ("ann", true, true),
        _ => return None,
    };
    Some(User {
        merchant: "acme",
        name,
        is_person,
        may_refund,
    })
}

pub async fn require_user(mut request: Request, next: Next) -> Result<Response, StatusCode> {
    let user = user(request.headers()).ok_or(StatusCode::UNAUTHORIZED)?;
    request.extensions_mut().insert(user);
    Ok(next.run(request).await)
}

/// A person who refunds by hand has nobody else to ask.
pub async fn identify(request: Parts) -> Result<Caller, StatusCode> {
    let user: &User = request.extensions.get().ok_or(StatusCode::UNAUTHORIZED)?;
    Ok(Caller::new(user.merchant, user.name).exempt_from_approval(user.is_person))
}

/// This runs first, so a caller who may not refund cannot trouble a person either.
pub async fn authorize(call: Call) -> Result<(), StatusCode> {
    let user = call.request().extensions.get::<User>();
    (user.filter(|user| user.may_refund).map(drop)).ok_or(StatusCode::FORBIDDEN)
}

/// Who may open the console. No agent's token does.
pub async fn person(request: Parts) -> Result<Person, Response> {
    let challenge = [(header::WWW_AUTHENTICATE, "Basic realm=\"refunds\"")];
    match user(&request.headers) {
        Some(user) if user.is_person => Ok(Person::new(user.merchant, user.name)),
        _ => Err((StatusCode::UNAUTHORIZED, challenge).into_response()),
    }
}
