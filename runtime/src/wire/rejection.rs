//! The refusal of a request whose arguments are not valid.

use std::fmt;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use toolroute_model::validate::Violation;

use crate::codes::INVALID_ARGUMENTS;
use crate::generated::operation::Operation;
use crate::outcome::Outcome;

/// Why [`Input`](crate::Input) refused a request.
///
/// It answers 400 with `{"code":"invalid_arguments","violations":[…]}`, marked
/// [`Outcome::Rejected`]. A body over axum's `DefaultBodyLimit` gets 413.
#[derive(Debug)]
pub struct InputRejection {
    status: StatusCode,
    code: &'static str,
    violations: Vec<Violation>,
}

impl InputRejection {
    pub(crate) fn invalid(violations: Vec<Violation>) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            code: INVALID_ARGUMENTS,
            violations,
        }
    }

    /// The body could not be read to its end.
    pub(crate) fn unreadable_body(status: StatusCode) -> Self {
        let message = match status {
            StatusCode::PAYLOAD_TOO_LARGE => "is too large",
            _ => "has a body that was cut short",
        };
        Self {
            status,
            ..Violation::new("", message).into()
        }
    }

    /// The handler's `Input` cannot serve this route. That is the API's mistake, and not the caller's.
    pub(crate) fn misplaced(operation: Operation, problem: &str) -> Self {
        let message = format!(
            "reached a handler whose `Input` {problem} `{}`",
            operation.name()
        );
        Self {
            status: StatusCode::INTERNAL_SERVER_ERROR,
            code: "misplaced_input",
            violations: vec![Violation::new("", message)],
        }
    }

    /// The status of the response.
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// Each violation's JSON Pointer and message, for an API with its own error format.
    pub fn violations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.violations
            .iter()
            .map(|violation| (violation.pointer.as_str(), violation.message.as_str()))
    }
}

#[doc(hidden)]
impl From<Violation> for InputRejection {
    fn from(violation: Violation) -> Self {
        Self::invalid(vec![violation])
    }
}

impl IntoResponse for InputRejection {
    fn into_response(self) -> Response {
        let body = violations_body(self.code, &self.violations);
        (
            self.status,
            Outcome::Rejected,
            [(header::CONTENT_TYPE, "application/json")],
            body,
        )
            .into_response()
    }
}

impl fmt::Display for InputRejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&describe(&self.violations))
    }
}

impl std::error::Error for InputRejection {}

/// The body of a refusal, the same over REST and in a tool result.
pub(crate) fn violations_body(code: &str, violations: &[Violation]) -> String {
    let violations = serde_json::to_string(violations).unwrap_or_default();
    format!(r#"{{"code":"{code}","violations":{violations}}}"#)
}

/// All violations in one sentence, for a client that shows only a message.
pub(crate) fn describe(violations: &[Violation]) -> String {
    let listed: Vec<_> = violations.iter().map(ToString::to_string).collect();
    format!("Invalid arguments: {}", listed.join("; "))
}
