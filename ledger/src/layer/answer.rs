//! The responses that the ledger makes, and how it reads a handler's.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use toolroute::{Operation, Outcome, Sensitivity};

use crate::Error;
use crate::digest::is_identifier;
use crate::store::StoredResponse;

/// An answer that is the ledger's own, and no result of the handler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    KeyRequired,
    KeyInvalid,
    KeyReused,
    InProgress,
    Uncertain,
    Interrupted,
    Unavailable,
    LayerMissing,
    OtherPrincipal,
}

impl Refusal {
    pub(super) fn facts(self) -> (StatusCode, Outcome, &'static str, &'static str) {
        use Outcome::{Rejected, Uncertain};
        match self {
            Self::KeyRequired => (
                StatusCode::BAD_REQUEST,
                Rejected,
                "operation_key_required",
                "This operation needs a key, usually in the header `Idempotency-Key`. Make a new one for each action, and send the same one with each retry.",
            ),
            Self::KeyInvalid => (
                StatusCode::BAD_REQUEST,
                Rejected,
                "invalid_arguments",
                "Send one operation key, of 1 to 255 ASCII characters.",
            ),
            Self::KeyReused => (
                StatusCode::UNPROCESSABLE_ENTITY,
                Rejected,
                "operation_key_reused",
                "This key was used for another operation or other arguments. This call did not run.",
            ),
            Self::InProgress => (
                StatusCode::CONFLICT,
                Uncertain,
                "operation_in_progress",
                "A call with this key is still running. Repeat this call later, with the same key.",
            ),
            Self::Uncertain => (
                StatusCode::CONFLICT,
                Uncertain,
                "operation_uncertain",
                "An earlier call with this key may have taken effect, so it does not run again. A new key could repeat the effect.",
            ),
            Self::Interrupted => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Uncertain,
                "operation_uncertain",
                "The call may have taken effect. Repeat it with the same key to find out. A new key could repeat the effect.",
            ),
            Self::Unavailable => (
                StatusCode::SERVICE_UNAVAILABLE,
                Rejected,
                "ledger_unavailable",
                "The call could not be recorded, so it did not run. Repeat it later, with the same key.",
            ),
            Self::LayerMissing => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Rejected,
                "ledger_missing",
                "The handler takes an `Attempt`, and no ledger protects this call. It needs `idempotency: key` in the catalog, and `Ledger::layer` on its router.",
            ),
            Self::OtherPrincipal => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Rejected,
                "principal_mismatch",
                "The agent's `identify` and the ledger layer's name different tenants or principals for this credential. They must agree.",
            ),
        }
    }

    pub(crate) fn response(self, operation_id: Option<&str>) -> Response {
        let (status, outcome, code, message) = self.facts();
        let mut body = json!({ "code": code, "message": message });
        if let Some(id) = operation_id {
            body["operation_id"] = id.into();
        }
        let mut response = with_json(status, &body);
        if matches!(self, Self::InProgress | Self::Unavailable) {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        label(response, outcome, operation_id)
    }
}

fn with_json(status: StatusCode, body: &Value) -> Response {
    (
        status,
        [(header::CONTENT_TYPE, "application/json")],
        body.to_string(),
    )
        .into_response()
}

/// Tells a tool call and a REST client the same outcome.
pub(super) fn label(
    mut response: Response,
    outcome: Outcome,
    operation_id: Option<&str>,
) -> Response {
    response.extensions_mut().insert(outcome);
    let headers = response.headers_mut();
    headers.insert(
        "toolroute-outcome",
        HeaderValue::from_static(outcome.as_str()),
    );
    if let Some(id) = operation_id.and_then(|id| id.parse().ok()) {
        headers.insert("toolroute-operation-id", id);
    }
    response
}

pub(super) fn rejected(response: Response) -> Response {
    label(response, Outcome::Rejected, None)
}

pub(super) fn unavailable(error: &Error) -> Response {
    tracing::error!(%error, "a call could not be recorded, and did not run");
    Refusal::Unavailable.response(None)
}

/// `stored` is `None` once retention has deleted it.
pub(super) fn replay(
    id: &str,
    outcome: Outcome,
    status: StatusCode,
    stored: Option<StoredResponse>,
) -> Response {
    let without_body = |code: &str, reason: &str| {
        let message = format!(
            "This key's operation is {outcome}, and does not run again. Its response {reason}."
        );
        with_json(
            status,
            &json!({ "code": code, "message": message, "outcome": outcome, "operation_id": id }),
        )
    };
    let mut response = match stored.map(|stored| (stored.header_map(), stored.body)) {
        Some((headers, Some(body))) => (status, headers, Body::from(body)).into_response(),
        _ if matches!(status, StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) => {
            status.into_response()
        }
        Some(_) => without_body("response_not_stored", "was not stored"),
        None => without_body("response_expired", "has expired"),
    };
    response
        .headers_mut()
        .insert("idempotent-replayed", HeaderValue::from_static("true"));
    label(response, outcome, Some(id))
}

/// As a tool call would read it, but that a refusal to let the caller in has run nothing.
pub(super) fn outcome_of(operation: Operation, response: &Response) -> Outcome {
    let stated = response.extensions().get::<Outcome>().copied();
    stated
        .filter(|stated| *stated != Outcome::Completed)
        .unwrap_or(match response.status().as_u16() {
            200..=299 => Outcome::Completed,
            401 | 403 | 429 => Outcome::Rejected,
            _ if operation.sensitivity() == Sensitivity::Read => Outcome::Failed,
            408 | 409 => Outcome::Uncertain,
            400..=499 => Outcome::Failed,
            _ => Outcome::Uncertain,
        })
}

/// An error body's `/code` or `/error/code`, if the journal may hold it.
pub(super) fn error_code(shown: &Value) -> Option<String> {
    let code = shown
        .get("code")
        .or_else(|| shown.pointer("/error/code"))?
        .as_str()?;
    is_identifier(code).then(|| code.to_owned())
}
