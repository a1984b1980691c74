//! The four ways a call can end, and the one rule that reads them from a response.

use std::convert::Infallible;
use std::fmt;

use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponseParts, Response, ResponseParts};
use serde::{Deserialize, Serialize};

use crate::Operation;

/// What is known about a call's effect. The same in every channel.
///
/// toolroute derives the outcome from the response's status. A handler or a
/// layer that knows better adds one to its response:
///
/// ```
/// use axum::{http::StatusCode, response::IntoResponse};
/// use toolroute::Outcome;
///
/// // A 503 on a write is uncertain, unless the handler says that nothing ran.
/// let response = (StatusCode::SERVICE_UNAVAILABLE, Outcome::Rejected, "try later").into_response();
/// assert_eq!(response.extensions().get(), Some(&Outcome::Rejected));
/// ```
///
/// Nothing turns an error status into [`Completed`](Self::Completed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Nothing ran.
    Rejected,
    /// It ran, and the failure is definite.
    Failed,
    /// It ran, and succeeded.
    Completed,
    /// An effect may exist.
    Uncertain,
}

impl Outcome {
    /// The outcome's name on the wire, such as `"uncertain"`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Failed => "failed",
            Self::Completed => "completed",
            Self::Uncertain => "uncertain",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl IntoResponseParts for Outcome {
    type Error = Infallible;

    fn into_response_parts(self, mut parts: ResponseParts) -> Result<ResponseParts, Infallible> {
        parts.extensions_mut().insert(self);
        Ok(parts)
    }
}

/// What a 401, a 403 or a 429 shows. Middleware answers these before anything runs, but a handler
/// can also relay one from a provider after it has acted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusals {
    /// The reader has grounds to believe that nothing ran, so the call is rejected.
    Trusted,
    /// It has none, so the status counts as any other 4xx does.
    Doubted,
}

impl Refusals {
    /// For a reader that has only the response. It trusts one that asks for a credential.
    pub fn judging_by(response: &Response) -> Self {
        match response.status() {
            StatusCode::UNAUTHORIZED => Self::Trusted,
            StatusCode::FORBIDDEN if response.headers().contains_key(WWW_AUTHENTICATE) => {
                Self::Trusted
            }
            _ => Self::Doubted,
        }
    }
}

/// Whether `status` is one with which an API turns a caller away.
pub fn is_refusal(status: StatusCode) -> bool {
    matches!(status.as_u16(), 401 | 403 | 429)
}

/// Whether an attempt says what became of an earlier, uncertain one. A failure that is not a
/// replay does not, because the server may have refused only the repeat.
#[cfg(feature = "report")]
pub fn settles_doubt(outcome: Outcome, replayed: bool) -> bool {
    outcome == Outcome::Completed || outcome == Outcome::Failed && replayed
}

/// The outcome of a call of `operation` that got `response`. Every channel and the ledger ask here.
pub fn outcome_of(operation: Operation, response: &Response, refusals: Refusals) -> Outcome {
    let status = response.status();
    match response.extensions().get::<Outcome>() {
        Some(&stated) if stated != Outcome::Completed => stated,
        _ if status.is_success() => Outcome::Completed,
        _ if is_refusal(status) && refusals == Refusals::Trusted => Outcome::Rejected,
        _ if operation.is_read() => Outcome::Failed,
        _ if status == StatusCode::REQUEST_TIMEOUT => Outcome::Uncertain,
        // By convention, this says that an attempt with the same key is still running.
        _ if status == StatusCode::CONFLICT && operation.takes_key() => Outcome::Uncertain,
        _ if status.is_client_error() => Outcome::Failed,
        _ => Outcome::Uncertain,
    }
}
