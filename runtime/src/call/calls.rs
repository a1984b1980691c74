//! The extractor with which a tool calls others, and what such a call gives.

use std::fmt;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::{Json, ObjectWriter, quote};

use super::invocation::Role;
use super::result::answer::{Answer, Content, ToolResult};
use super::run::call_again;
use super::steps::Steps;
use crate::codes::OPERATION_FAILED;
use crate::{Operation, Outcome, Request};

/// An extractor with which a handler sends the operations that its tool's `calls` names.
///
/// Each is validated, guarded and sent through the router like any tool call, with the caller's own
/// credential. Over REST, this extractor answers 404. docs/long-tools.md has a whole example.
///
/// ```
/// use toolroute::{CallAnswer, CallError, Calls, Request};
///
/// #[derive(serde::Deserialize)]
/// struct Issue { id: i64 }
///
/// // `find` and `close` make requests such as `catalog::FindIssue` and `catalog::UpdateIssue`.
/// async fn close_issue<F: Request, U: Request>(calls: Calls, find: F, close: fn(i64) -> U)
/// -> Result<CallAnswer, CallError> {
///     let issue: Issue = calls.send(find).await?.json()?;
///     calls.send(close(issue.id)).await
/// }
/// ```
#[derive(Clone)]
pub struct Calls(Arc<Steps>);

impl Calls {
    /// Sends `request`, and gives the API's answer if the call completed.
    ///
    /// toolroute makes the key of a keyed operation, and ignores the request's `operation_key`. That key
    /// depends on how often this handler has sent the same operation, so send them in a fixed order.
    /// An operation with a `job` is only started.
    ///
    /// # Errors
    ///
    /// If the call did not complete, or if `calls` does not name its operation.
    pub fn send<R: Request>(
        &self,
        request: R,
    ) -> impl Future<Output = Result<CallAnswer, CallError>> + Send + use<R> {
        let (steps, inner) = (Arc::clone(&self.0), R::operation());
        // The key is taken now, so that it does not depend on which future is polled first.
        let key = inner.takes_key().then(|| steps.next_key(inner));
        send(steps, inner, serde_json::to_string(&request).ok(), key)
    }
}

async fn send(
    steps: Arc<Steps>,
    inner: Operation,
    arguments: Option<String>,
    key: Option<String>,
) -> Result<CallAnswer, CallError> {
    let (outer, name) = (steps.tool, inner.name());
    let is_named = outer.0.definition().calls.iter().any(|named| named == name);
    if !is_named || !steps.origin.tools.shared().operations.contains(&inner) {
        return Err(CallError::of_handler(
            outer,
            &format!("sent `{name}`, which its `calls` does not name"),
        ));
    }
    let mut arguments = arguments.ok_or_else(|| {
        CallError::of_handler(
            outer,
            &format!("sent `{name}` with a value that JSON cannot hold"),
        )
    })?;
    if let Some(key) = key {
        let mut object = ObjectWriter::reopen(
            &Json::assume(&arguments).without_members(|name| name.is_text(OPERATION_KEY)),
        );
        object.member(OPERATION_KEY, &quote(&key));
        arguments = object.finish();
    }
    let errand = (steps.begin(inner)).ok_or_else(|| {
        CallError::of_handler(outer, &format!("sent `{name}` after it had answered"))
    })?;
    let mut origin = steps.origin.clone();
    origin.identity.extensions.insert(errand);
    let budget = origin.tools.budget();
    let answer = call_again(origin, (inner, Role::Step), &arguments, budget).await;
    steps.finish(inner, answer.outcome());
    let mut result = match answer {
        Answer::Result(result) => result,
        Answer::Refused(refusal) => {
            let mut result = ToolResult::refused(refusal.status());
            result.source = Some((refusal.headers().clone(), Bytes::new()).into());
            result
        }
        Answer::Invalid(violations) => ToolResult::invalid(&violations),
        Answer::UnknownTool(_) => {
            return Err(CallError::of_handler(outer, "sent an unknown operation"));
        }
    };
    if result.is_error() {
        return Err(CallError(result.into()));
    }
    let (headers, body) = *(result.source.take()).ok_or_else(|| CallError::unreadable(inner))?;
    Ok(CallAnswer {
        outer,
        inner,
        headers,
        body,
        shown: result.into(),
    })
}

impl crate::handlers::ReadsLike for Calls {
    type Extractor = ();
}

impl<S: Sync> FromRequestParts<S> for Calls {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        parts
            .extensions
            .get()
            .cloned()
            .map(Self)
            .ok_or_else(Steps::not_found)
    }
}

/// The API's answer to a call that completed, less what its operation's `redact` names.
///
/// A handler can return it. Unless its own tool has `output`, the inner operation's then applies.
pub struct CallAnswer {
    outer: Operation,
    inner: Operation,
    headers: HeaderMap,
    body: Bytes,
    shown: Box<ToolResult>,
}

impl CallAnswer {
    /// The response's status.
    pub fn status(&self) -> StatusCode {
        self.shown.status.unwrap_or_default()
    }

    /// The response's headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The response's body.
    pub fn bytes(&self) -> &Bytes {
        &self.body
    }

    /// Reads the body as JSON.
    ///
    /// # Errors
    ///
    /// If it is no `T`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, CallError> {
        // serde's message may quote a value that the caller must not see.
        serde_json::from_slice(&self.body).map_err(|_| CallError::unreadable(self.inner))
    }
}

impl IntoResponse for CallAnswer {
    fn into_response(self) -> Response {
        let has_output = |operation: Operation| operation.0.definition().output.is_some();
        let (status, shown) = (self.status(), *self.shown);
        let body = match (
            shown.note.as_ref().and_then(|_| shown.structured_json()),
            shown.content,
        ) {
            _ if has_output(self.outer) || !has_output(self.inner) => self.body,
            (Some(text), _) | (None, Content::Text(text)) => text.into(),
            (None, Content::Media(_)) => Bytes::new(),
        };
        passed_on(status, &self.headers, body)
    }
}

/// A call that did not complete. A handler can return it, and so pass on its status, body and outcome.
///
/// Once an earlier write of this handler may have acted, the tool's failure is uncertain whatever this says.
pub struct CallError(Box<ToolResult>);

impl CallError {
    /// How the call ended.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }

    /// The API's status, or the one that stands for toolroute's own refusal.
    pub fn status(&self) -> StatusCode {
        self.0.status.unwrap_or(match self.code() {
            Some(crate::codes::INVALID_ARGUMENTS) => StatusCode::BAD_REQUEST,
            Some(OPERATION_FAILED) => StatusCode::BAD_GATEWAY,
            _ => StatusCode::FORBIDDEN,
        })
    }

    /// The error's code, such as `not_found`.
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    fn of_handler(outer: Operation, fault: &str) -> Self {
        tracing::error!(tool = outer.name(), "a handler {fault}");
        let mut result =
            ToolResult::rejected("call_not_allowed", &format!("This tool's handler {fault}."));
        result.status = Some(StatusCode::INTERNAL_SERVER_ERROR);
        Self(result.into())
    }

    fn unreadable(inner: Operation) -> Self {
        tracing::error!(
            operation = inner.name(),
            "a handler could not read the answer to one of its calls"
        );
        let cause = format!("The answer of `{}` could not be read.", inner.name());
        Self(ToolResult::interrupted(inner, &cause).into())
    }
}

impl IntoResponse for CallError {
    fn into_response(self) -> Response {
        let status = Some(self.status()).filter(|status| !status.is_success());
        let ToolResult {
            outcome,
            content,
            source,
            ..
        } = *self.0;
        let headers = source.map(|source| source.0).unwrap_or_default();
        let Content::Text(text) = content else {
            return (StatusCode::BAD_GATEWAY, outcome, ()).into_response();
        };
        (
            outcome,
            passed_on(
                status.unwrap_or(StatusCode::BAD_GATEWAY),
                &headers,
                text.into(),
            ),
        )
            .into_response()
    }
}

impl From<CallError> for Response {
    fn from(error: CallError) -> Self {
        error.into_response()
    }
}

/// Other headers speak of the inner call, or may hold what its operation withholds.
fn passed_on(status: StatusCode, headers: &HeaderMap, body: Bytes) -> Response {
    // Shaping makes JSON of a stream, and toolroute's own refusals have no headers.
    let is_json = Json::parse_bytes(&body).is_ok_and(Json::is_container);
    let mut response = (status, Body::from(body)).into_response();
    for name in [
        header::CONTENT_TYPE,
        header::CONTENT_ENCODING,
        header::RETRY_AFTER,
        header::WWW_AUTHENTICATE,
    ] {
        response
            .headers_mut()
            .extend(headers.get(&name).map(|value| (name, value.clone())));
    }
    if is_json {
        (response.headers_mut()).insert(
            header::CONTENT_TYPE,
            HeaderValue::from_static("application/json"),
        );
    }
    response
}

impl fmt::Display for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "an inner call ended as {}, with {}",
            self.outcome(),
            self.status()
        )
    }
}

impl std::error::Error for CallError {}

impl fmt::Debug for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl fmt::Debug for CallAnswer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CallAnswer")
            .field("status", &self.status())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Calls {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Calls").finish_non_exhaustive()
    }
}
