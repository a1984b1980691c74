//! The four ways a call can end.

use std::convert::Infallible;
use std::fmt;

use axum::response::{IntoResponseParts, ResponseParts};
use serde::{Deserialize, Serialize};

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
