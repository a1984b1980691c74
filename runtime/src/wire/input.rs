//! The `Input<T>` extractor.

use std::fmt;

use axum::body::Bytes;
use axum::extract::FromRequest;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use toolroute_model::json::Json;
use toolroute_model::validate::Violation;

use crate::wire::read::read_arguments;
use crate::{Operation, Outcome, Request};

/// Reads a generated request struct from a REST request: its path, query,
/// headers and body, under the same validation as a tool call.
///
/// It reads the body, so it is the handler's last argument. Multipart and raw
/// bodies are left to axum's extractors. See the [crate's example](crate).
#[derive(Clone, Debug)]
pub struct Input<T>(pub T);

impl<T: Request, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = InputRejection;

    async fn from_request(request: axum::extract::Request, _: &S) -> Result<Self, InputRejection> {
        let arguments = read(T::operation(), request).await?;
        Ok(Self(crate::generated::typed::decode(
            T::operation().0.locate(&[]),
            Json::assume(&arguments),
        )))
    }
}

/// Not generic, so that it is compiled once for all operations.
async fn read(
    operation: Operation,
    request: axum::extract::Request,
) -> Result<String, InputRejection> {
    let (mut parts, body) = request.into_parts();
    let body = read_body(&parts, body).await?;
    let arguments = read_arguments(operation, &mut parts, &body).await?;
    if arguments.has_opaque_body() {
        return Err(InputRejection::misplaced(
            operation,
            "cannot read the multipart or raw body of",
        ));
    }
    Ok(arguments.as_sent)
}

/// Through axum's extractor, which finds `DefaultBodyLimit` in the extensions.
async fn read_body(parts: &Parts, body: axum::body::Body) -> Result<Bytes, InputRejection> {
    if http_body::Body::is_end_stream(&body) {
        return Ok(Bytes::new());
    }
    let mut request = axum::extract::Request::new(body);
    request.extensions_mut().clone_from(&parts.extensions);
    Bytes::from_request(request, &())
        .await
        .map_err(|rejection| {
            let message = if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE {
                "is too large"
            } else {
                "has a body that was cut short"
            };
            InputRejection {
                status: rejection.status(),
                ..Violation::new("", message).into()
            }
        })
}

/// Why [`Input`] refused a request.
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

    /// The API's mistake, not the caller's.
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

pub(crate) const INVALID_ARGUMENTS: &str = "invalid_arguments";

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
