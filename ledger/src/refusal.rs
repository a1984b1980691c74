//! The answers that the ledger gives in the handler's place, and the headers that it adds to each answer.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use toolroute::__private::codes;
use toolroute::Outcome;

use crate::{Error, State};

/// An answer that comes from the ledger, and is no result of the handler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    KeyRequired,
    KeyInvalid,
    /// With the state of the operation that has the key.
    KeyReused(State),
    InProgress,
    Uncertain,
    Interrupted,
    Unavailable,
    LayerMissing,
    OtherPrincipal,
    ApprovalRequired,
    ApprovalRefused,
    TooManyPending,
    OutsideCatalog,
    /// With the state of the first operation.
    Duplicate(State),
}

impl Refusal {
    pub(crate) fn code(self) -> &'static str {
        self.describe().2
    }

    /// The status, the outcome, the code and the message.
    fn describe(self) -> (StatusCode, Outcome, &'static str, &'static str) {
        use Outcome::{Rejected, Uncertain};
        match self {
            Self::KeyRequired => (
                StatusCode::BAD_REQUEST,
                Rejected,
                codes::OPERATION_KEY_REQUIRED,
                "This operation needs a key, usually in the header `Idempotency-Key`. Make a new one for each action, and send the same one with each retry.",
            ),
            Self::KeyInvalid => (
                StatusCode::BAD_REQUEST,
                Rejected,
                codes::INVALID_ARGUMENTS,
                "Send one operation key, of 1 to 255 ASCII characters.",
            ),
            Self::KeyReused(_) => (
                StatusCode::UNPROCESSABLE_ENTITY,
                Rejected,
                codes::OPERATION_KEY_REUSED,
                "This key was used for another operation or other arguments. This call did not run.",
            ),
            Self::InProgress => (
                StatusCode::CONFLICT,
                Uncertain,
                codes::OPERATION_IN_PROGRESS,
                "A call with this key is still running. Repeat this call later, with the same key.",
            ),
            Self::Uncertain => (
                StatusCode::CONFLICT,
                Uncertain,
                codes::OPERATION_UNCERTAIN,
                "An earlier call with this key may have taken effect, so it does not run again. A new key could repeat the effect.",
            ),
            Self::Interrupted => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Uncertain,
                codes::OPERATION_UNCERTAIN,
                "The call may have taken effect. Repeat it with the same key to find out. A new key could repeat the effect.",
            ),
            Self::Unavailable => (
                StatusCode::SERVICE_UNAVAILABLE,
                Rejected,
                codes::LEDGER_UNAVAILABLE,
                "The call could not be recorded, so it did not run. Repeat it later, with the same key.",
            ),
            Self::LayerMissing => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Rejected,
                codes::LEDGER_MISSING,
                "The handler takes an `Attempt`, and no ledger protects this call. It needs `idempotency: key` in the catalog, and `Ledger::layer` on its router.",
            ),
            Self::OtherPrincipal => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Rejected,
                codes::PRINCIPAL_MISMATCH,
                "The agent's `identify` and the ledger layer's name different tenants or principals for this credential. They must agree.",
            ),
            Self::ApprovalRequired => (
                StatusCode::FORBIDDEN,
                Rejected,
                codes::APPROVAL_REQUIRED,
                "A person must approve this call, at `approval_url`. It has not run. Once they have, repeat it unchanged.",
            ),
            Self::ApprovalRefused => (
                StatusCode::FORBIDDEN,
                Rejected,
                codes::APPROVAL_REFUSED,
                "A person refused this call, so it did not run. Do not send it again, or another to the same end.",
            ),
            Self::TooManyPending => (
                StatusCode::TOO_MANY_REQUESTS,
                Rejected,
                codes::TOO_MANY_PENDING_ACTIONS,
                "Too many calls, or too much data, would be waiting for approval. A person must grant or refuse some first.",
            ),
            Self::OutsideCatalog => (
                StatusCode::BAD_REQUEST,
                Rejected,
                codes::INVALID_ARGUMENTS,
                "This route takes only a request that is exactly a call of one of its operations, with each fixed value, and with nothing sent twice.",
            ),
            Self::Duplicate(_) => (
                StatusCode::CONFLICT,
                Rejected,
                codes::DUPLICATE_OPERATION,
                "Do not send this call again, with any key or in other words. If a second effect is really meant, a person must allow it.",
            ),
        }
    }

    pub(crate) fn response(self, operation_id: Option<&str>) -> Response {
        let member = operation_id.map(|id| ("operation_id", id));
        let response = self.response_with(member.as_slice());
        label(response, self.describe().1, operation_id)
    }

    /// The answer's body, with further members.
    pub(crate) fn body(self, members: &[(&str, &str)]) -> Value {
        let (.., code, message) = self.describe();
        let mut body = json!({ "code": code, "message": message });
        for &(name, text) in members {
            body[name] = text.into();
        }
        if let Self::Duplicate(state) = self {
            let fact = match state {
                State::Completed => "This has already been done, by an earlier call.",
                State::Running => "An earlier call is doing this now.",
                _ => "An earlier call may already have done this.",
            };
            body["state"] = state.as_str().into();
            body["message"] = format!("{fact} {message}").into();
        }
        if let Self::KeyReused(state) = self {
            // "Did not run" alone would invite a new key, though the first call may have acted.
            let advice = match state {
                State::Completed => "It took effect, and a new key would act again.",
                State::Failed => "It failed, so a corrected call needs a new key.",
                _ => {
                    "It may have taken effect, and a new key could repeat the effect. To find out, repeat the first call unchanged."
                }
            };
            body["state"] = state.as_str().into();
            body["message"] = format!("{message} The key's operation is {state}. {advice}").into();
        }
        body
    }

    pub(crate) fn response_with(self, members: &[(&str, &str)]) -> Response {
        let (status, outcome, ..) = self.describe();
        let mut response = with_json(status, &self.body(members));
        if matches!(self, Self::InProgress | Self::Unavailable) {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        label(response, outcome, None)
    }
}

pub(crate) fn with_json(status: StatusCode, body: &Value) -> Response {
    (
        status,
        [(header::CONTENT_TYPE, "application/json")],
        body.to_string(),
    )
        .into_response()
}

/// Tells a tool call and a REST client the same outcome.
pub(crate) fn label(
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

pub(crate) fn rejected(response: Response) -> Response {
    label(response, Outcome::Rejected, None)
}

pub(crate) fn unavailable(error: &Error) -> Response {
    tracing::error!(%error, "a call could not be recorded, and did not run");
    Refusal::Unavailable.response(None)
}
