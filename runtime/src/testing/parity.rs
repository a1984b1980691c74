//! One call through REST and through MCP, compared.

use std::fmt;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, Method, Request, StatusCode, Uri, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use toolroute_model::json::Json;
use tower::ServiceExt;

use super::{Findings, difference};
use crate::Outcome;
use crate::call::ScopeRefusal;
use crate::call::result::redact::redact;
use crate::codes::error_code;
use crate::protocol::headers::VERSION;
use crate::protocol::revision::Revision;
use crate::report::{self, Content, Report, Sent, Verdict};

/// An instance of your API with its own data. [`Parity`] takes two equal ones.
pub trait Fixture {
    /// The whole application, with the MCP endpoint.
    fn app(&self) -> Router;

    /// Everything that a call could change, such as the rows of each table.
    fn state(&self) -> impl Future<Output = Value>;
}

/// Makes one call through REST and through MCP with the same credential, and
/// compares status, code, body and resulting state.
///
/// You write the REST request, so the catalog's mapping is tested against it
/// and not against itself. The MCP call takes that request's headers.
///
/// ```
/// # use toolroute::testing::Fixture;
/// # async fn example(one: impl Fixture, other: impl Fixture) {
/// use axum::{body::Body, http::Request};
/// use serde_json::json;
/// use toolroute::testing::Parity;
///
/// let rest = Request::post("/v1/projects")
///     .header("authorization", "Bearer a-workspace-key")
///     .header("content-type", "application/json")
///     .body(Body::from(r#"{"name":"Support"}"#))
///     .unwrap();
/// let agreed = Parity::new(rest, "create_project", json!({ "name": "Support" }))
///     .mask("id")
///     .mask("created_at")
///     .check(&one, &other)
///     .await
///     .unwrap();
/// assert_eq!(agreed.status(), 201);
/// # }
/// ```
#[must_use = "call `check`"]
pub struct Parity {
    rest: Request<Body>,
    tool: String,
    arguments: Value,
    endpoint: Uri,
    masks: Vec<String>,
    redacted: Vec<String>,
}

impl fmt::Debug for Parity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Parity").field("tool", &self.tool)).finish_non_exhaustive()
    }
}

/// What both channels answered. Assert on it: two channels can agree on the wrong thing.
#[derive(Debug)]
pub struct Agreement {
    status: StatusCode,
    code: Option<String>,
    body: Value,
    report: Report,
}

impl Agreement {
    /// The REST status.
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The error's code.
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    /// The REST body: its JSON, or else its text, or else its bytes as base64.
    pub fn body(&self) -> &Value {
        &self.body
    }

    /// The MCP call, decoded.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl Parity {
    /// `rest` and a call of `tool` with `arguments` should do the same.
    pub fn new(rest: Request<Body>, tool: impl Into<String>, arguments: Value) -> Self {
        Self {
            rest,
            tool: tool.into(),
            arguments,
            endpoint: Uri::from_static("/mcp"),
            masks: Vec::new(),
            redacted: Vec::new(),
        }
    }

    /// Where the MCP endpoint is. The default is `/mcp`.
    pub fn endpoint(self, endpoint: Uri) -> Self {
        Self { endpoint, ..self }
    }

    /// Lets a value differ, as a new id or a time does.
    ///
    /// `id` masks each member of that name in the body and the state.
    /// `/body/items/*/id` and `/state/clock` mask those places only.
    pub fn mask(mut self, name_or_pointer: impl Into<String>) -> Self {
        self.masks.push(name_or_pointer.into());
        self
    }

    /// Expects the MCP body to lack what this `redact` pointer names.
    pub fn redacted(mut self, pointer: impl Into<String>) -> Self {
        self.redacted.push(pointer.into());
        self
    }

    /// Sends the REST request to one fixture and the MCP call to the other.
    ///
    /// A call that toolroute refuses itself has no REST status or body. For a
    /// denied scope the codes must be equal; for invalid arguments, REST must
    /// answer 400, 415 or 422. The states must be equal in every case.
    ///
    /// # Errors
    ///
    /// With each difference, and both sides' values.
    pub async fn check(
        self,
        for_rest: &impl Fixture,
        for_mcp: &impl Fixture,
    ) -> Result<Agreement, Findings> {
        let title = format!(
            "`{}` differs from `{} {}`",
            self.tool,
            self.rest.method(),
            self.rest.uri()
        );
        let call = self.mcp_request();
        let (rest_head, rest_body) = send(for_rest, self.rest).await;
        let (mcp_head, mcp_body) = send(for_mcp, call).await;
        // Without this, a REST 404 would agree with an endpoint that is not there.
        let is_from_scope = mcp_head.extensions.get::<ScopeRefusal>().is_some();
        if matches!(mcp_head.status.as_u16(), 404 | 405) && !is_from_scope {
            let items = vec![format!(
                "`POST {}` answers {}; mount `Mcp` there in the fixture's `app`, or name its path with `endpoint`",
                self.endpoint, mcp_head.status
            )];
            return Err(Findings { title, items });
        }
        let report = report::decode(
            Sent::write(1),
            report::Answer::http(mcp_head.status, &mcp_body).headers(&mcp_head.headers),
        );

        let status = rest_head.status;
        let code = (!status.is_success())
            .then(|| error_code(&rest_body))
            .flatten();
        let redacted = Json::parse_bytes(&rest_body)
            .ok()
            .and_then(|json| redact(json, &self.redacted));
        let body = body_value(redacted.as_ref().map_or(&rest_body, String::as_bytes));
        let mut rest = json!({ "status": status.as_u16(), "code": code, "body": body, "state": for_rest.state().await });
        let mut mcp = json!({ "status": null, "code": report.code(), "body": null, "state": for_mcp.state().await });
        match (report.operation_status(), report.protocol_error()) {
            // Under `authenticate`, every 401 has toolroute's one form and not the API's.
            _ if is_uniform_unauthorized(mcp_head.status, &mcp_body).await => {
                mcp["status"] = mcp_head.status.as_u16().into();
                copy(&rest, &mut mcp, &["code", "body"]);
            }
            _ if mcp_head.status != StatusCode::OK => {
                (mcp["status"], mcp["code"], mcp["body"]) = (
                    mcp_head.status.as_u16().into(),
                    error_code(&mcp_body).into(),
                    body_value(&mcp_body),
                );
            }
            (Some(tool_status), _) => {
                mcp["status"] = tool_status.as_u16().into();
                mcp["body"] = content_value(&report);
                if matches!(report.verdict(), Verdict::Completed(output) if output.structured().is_some())
                {
                    keep_members_of(&mcp["body"], &mut rest["body"]);
                }
                // An empty body has no counterpart: the tool result describes it, with its own code.
                if rest_body.is_empty() && tool_status == status {
                    copy(&rest, &mut mcp, &["code", "body"]);
                }
            }
            _ if !report.violations().is_empty() && matches!(status.as_u16(), 400 | 415 | 422) => {
                copy(&rest, &mut mcp, &["status", "code", "body"])
            }
            (None, None) if report.outcome() == Outcome::Rejected && status.is_client_error() => {
                copy(&rest, &mut mcp, &["status", "body"])
            }
            (None, error) => {
                mcp["body"] =
                    error.map_or_else(|| content_value(&report), |error| error.message().into())
            }
        }
        let mut findings = Vec::new();
        difference::compare("", Some(&rest), Some(&mcp), &self.masks, &mut findings);
        Findings::into_result(title, findings).map(|()| Agreement {
            status,
            code,
            body,
            report,
        })
    }

    fn mcp_request(&self) -> Request<Body> {
        let params = json!({ "name": self.tool, "arguments": self.arguments });
        let mut call = Request::new(Body::from(
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
                .to_string(),
        ));
        *call.method_mut() = Method::POST;
        *call.uri_mut() = self.endpoint.clone();
        *call.extensions_mut() = self.rest.extensions().clone();
        let headers = call.headers_mut();
        headers.clone_from(self.rest.headers());
        for name in [
            header::ACCEPT,
            header::ACCEPT_ENCODING,
            header::CONTENT_LENGTH,
            header::ORIGIN,
        ] {
            headers.remove(name);
        }
        headers.insert(
            header::CONTENT_TYPE,
            HeaderValue::from_static("application/json"),
        );
        headers.insert(
            VERSION,
            HeaderValue::from_static(Revision::November2025.as_str()),
        );
        call
    }
}

async fn is_uniform_unauthorized(status: StatusCode, body: &[u8]) -> bool {
    let uniform = crate::call::uniform_unauthorized(&axum::http::HeaderMap::new());
    status == uniform.status()
        && axum::body::to_bytes(uniform.into_body(), usize::MAX)
            .await
            .is_ok_and(|uniform| uniform == body)
}

/// Takes the parts that the MCP side cannot have as agreed.
/// A tool with `output` shows only some of the API's members, so only those are compared.
fn keep_members_of(shown: &Value, whole: &mut Value) {
    match (shown, whole) {
        (Value::Object(shown), Value::Object(whole)) => {
            whole.retain(|name, member| {
                shown
                    .get(name)
                    .map(|shown| keep_members_of(shown, member))
                    .is_some()
            });
        }
        (Value::Array(shown), Value::Array(whole)) => {
            (shown.iter().zip(whole)).for_each(|(shown, item)| keep_members_of(shown, item));
        }
        _ => {}
    }
}

fn copy(rest: &Value, mcp: &mut Value, parts: &[&str]) {
    parts
        .iter()
        .for_each(|&part| mcp[part] = rest[part].clone());
}

async fn send(
    fixture: &impl Fixture,
    request: Request<Body>,
) -> (axum::http::response::Parts, Bytes) {
    let Ok(response) = fixture.app().oneshot(request).await;
    let (head, body) = response.into_parts();
    (
        head,
        axum::body::to_bytes(body, 64 << 20)
            .await
            .unwrap_or(Bytes::from_static(b"(the body could not be read)")),
    )
}

fn body_value(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap_or_else(|_| {
        std::str::from_utf8(bytes)
            .map_or_else(|_| BASE64_STANDARD.encode(bytes), String::from)
            .into()
    })
}

fn content_value(report: &Report) -> Value {
    let content = match report.verdict() {
        Verdict::Completed(output) => output.content(),
        Verdict::Rejected(content) | Verdict::Failed(content) | Verdict::Uncertain(content) => {
            content
        }
    };
    match content.first() {
        Some(Content::Json(json) | Content::Unsupported(json)) => {
            body_value(json.as_str().as_bytes())
        }
        Some(Content::Text(text)) => text.as_str().into(),
        Some(Content::Media(media)) => body_value(media.bytes()),
        None => Value::Null,
    }
}
