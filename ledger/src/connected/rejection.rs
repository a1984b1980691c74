//! Why a call of another app's tool was not sent.

use std::fmt;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use toolroute::__private::codes;
use toolroute::Outcome;

use super::Unavailable;
use crate::Error;

/// Says why a call of another app's tool was not sent. A handler can return it as its error.
///
/// Its response states that the call was rejected, so the operation key stays usable.
#[derive(Clone, Debug)]
pub struct Rejection {
    status: StatusCode,
    code: &'static str,
    message: String,
    violations: Vec<Value>,
}

impl Rejection {
    /// The error's code, such as `connection_changed`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    pub(super) fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
            violations: Vec::new(),
        }
    }

    pub(super) fn stale(code: &'static str, cause: &str) -> Self {
        let message =
            format!("{cause} Nothing was sent. Discover the tools again, and propose a new call.");
        Self::new(StatusCode::CONFLICT, code, message)
    }

    pub(super) fn invalid(violations: Vec<Value>) -> Self {
        let message = "The arguments do not fit the tool's schema. Nothing was sent.";
        Self {
            violations,
            ..Self::new(StatusCode::BAD_REQUEST, codes::INVALID_ARGUMENTS, message)
        }
    }

    pub(super) fn not_configured() -> Self {
        let message = "The operator has configured no provider for this toolkit.";
        let status = StatusCode::UNPROCESSABLE_ENTITY;
        Self::new(status, codes::PROVIDER_NOT_CONFIGURED, message)
    }

    pub(super) fn disabled() -> Self {
        let message = "The operator has disabled this toolkit's provider.";
        let status = StatusCode::SERVICE_UNAVAILABLE;
        Self::new(status, codes::PROVIDER_DISABLED, message)
    }
}

impl From<Unavailable> for Rejection {
    fn from(Unavailable(reason): Unavailable) -> Self {
        let message = format!("The provider could not be asked. {reason}");
        Self::new(StatusCode::BAD_GATEWAY, "provider_unavailable", message)
    }
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        tracing::error!(%error, "a tool's review could not be read or recorded");
        let message = "The ledger could not be reached. Nothing was sent.";
        let status = StatusCode::SERVICE_UNAVAILABLE;
        Self::new(status, codes::LEDGER_UNAVAILABLE, message)
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let mut body = json!({ "code": self.code, "message": self.message });
        if !self.violations.is_empty() {
            body["violations"] = self.violations.into();
        }
        json_response(self.status, Outcome::Rejected, &body)
    }
}

pub(super) fn json_response(status: StatusCode, outcome: Outcome, body: &Value) -> Response {
    let content_type = [(header::CONTENT_TYPE, "application/json")];
    (status, outcome, content_type, body.to_string()).into_response()
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Rejection {}
