//! A report, and the facts that it holds.

use std::fmt;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use serde::Serialize;
use toolroute_model::json::Json;

use super::answer::{Answer, Fault, Sent};
use super::content::{Content, JsonText, Output};
use super::protocol_error::ProtocolError;
use crate::Outcome;
use crate::codes::{APPROVAL_REQUIRED, error_code, is_identifier};
use crate::outcome::settles_doubt;
use crate::protocol::rpc_codes::VISIT_REQUIRED;

/// What is known of one attempt at a call.
///
/// The content is reached through [`verdict`](Self::verdict) or
/// [`into_output`](Self::into_output), so an error's text cannot be mistaken
/// for a value. `Display` is a fixed sentence for a person. `Debug` shows no
/// body; `Serialize` shows everything. See the [module's example](crate::report).
#[must_use = "a call that returned has not necessarily completed: check the outcome"]
#[derive(Clone)]
pub struct Report(pub(super) Box<Facts>);

/// A report while it is being made, and its fields afterwards.
#[derive(Clone)]
pub(super) struct Facts {
    pub sent: Sent,
    pub outcome: Outcome,
    pub stage: Stage,
    pub fault: Option<Fault>,
    pub cause: Option<String>,
    pub http_status: Option<StatusCode>,
    pub protocol_error: Option<ProtocolError>,
    pub status: Option<StatusCode>,
    pub code: Option<String>,
    pub request_id: Option<String>,
    pub retry_after: Option<Duration>,
    pub replayed: bool,
    pub violations: Vec<Violation>,
    pub output: Output,
}

/// An outcome with the content that came with it, from [`Report::verdict`]. Match on it to use a
/// value only when the call completed.
#[derive(Clone, Copy, Debug)]
pub enum Verdict<'a> {
    /// Nothing ran. The content is the server's explanation, if it gave one.
    Rejected(&'a [Content]),
    /// It ran, and the failure is definite.
    Failed(&'a [Content]),
    /// It ran, and this is its value.
    Completed(&'a Output),
    /// An effect may exist.
    Uncertain(&'a [Content]),
}

/// The layer that decided the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Connecting, or agreeing on a revision. The call itself was not sent.
    Connection,
    /// The HTTP exchange.
    Http,
    /// The JSON-RPC message.
    Protocol,
    /// The tool's result.
    Operation,
}

/// One argument that the server refused.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Violation {
    pointer: String,
    message: String,
}

impl Violation {
    /// The JSON Pointer of the value within the arguments.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// What is wrong with it, in the server's words.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Violation").finish_non_exhaustive()
    }
}

impl Report {
    /// How this attempt ended.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }

    /// The outcome with its content, to `match` on.
    pub fn verdict(&self) -> Verdict<'_> {
        let output = &self.0.output;
        match self.0.outcome {
            Outcome::Rejected => Verdict::Rejected(output.content()),
            Outcome::Failed => Verdict::Failed(output.content()),
            Outcome::Completed => Verdict::Completed(output),
            Outcome::Uncertain => Verdict::Uncertain(output.content()),
        }
    }

    /// The value of a completed call.
    ///
    /// # Errors
    ///
    /// The report itself, for any other outcome.
    pub fn into_output(self) -> Result<Output, Self> {
        match self.0.outcome {
            Outcome::Completed => Ok(self.0.output),
            _ => Err(self),
        }
    }

    /// Whether an effect may exist that nothing has confirmed: this attempt is
    /// uncertain, or it does not settle [an earlier one](Sent::after_uncertain).
    pub fn needs_reconciling(&self) -> bool {
        self.0.outcome == Outcome::Uncertain
            || self.0.sent.after_uncertain && !settles_doubt(self.0.outcome, self.0.replayed)
    }

    /// The layer that decided the outcome.
    pub fn stage(&self) -> Stage {
        self.0.stage
    }

    /// Why there is no usable answer, if there is none.
    pub fn fault(&self) -> Option<Fault> {
        self.0.fault
    }

    /// The local account of a fault, such as the operating system's error.
    pub fn cause(&self) -> Option<&str> {
        self.0.cause.as_deref()
    }

    /// The HTTP status of the MCP endpoint. 200 says nothing of the operation.
    pub fn http_status(&self) -> Option<StatusCode> {
        self.0.http_status
    }

    /// The JSON-RPC error, if the answer was one.
    pub fn protocol_error(&self) -> Option<&ProtocolError> {
        self.0.protocol_error.as_ref()
    }

    /// The page on which a person can approve this call, if it waits for one.
    ///
    /// The address is the server's word. Show it to the user, and do not open it unasked.
    pub fn approval_url(&self) -> Option<String> {
        let Verdict::Rejected([Content::Json(body), ..]) = self.verdict() else {
            return None;
        };
        let url = web_address(Json::assume(body.as_str().trim_ascii()).get("approval_url")?);
        url.filter(|_| self.code() == Some(APPROVAL_REQUIRED))
    }

    /// The page that the server wants the user to visit first, if it answered with the error -32042.
    ///
    /// Unlike a call that waits for [approval](Self::approval_url), a write may have begun, so check
    /// the outcome before you send it again. Show the address to the user, and do not open it unasked.
    pub fn consent_url(&self) -> Option<String> {
        let error = self
            .protocol_error()
            .filter(|error| error.code() == VISIT_REQUIRED)?;
        let mut requests = Json::assume(error.data()?.as_str().trim_ascii())
            .get("elicitations")?
            .items();
        requests.find_map(|request| web_address(request.get("url")?))
    }

    /// The status of the REST handler behind the tool, from a toolroute server.
    pub fn operation_status(&self) -> Option<StatusCode> {
        self.0.status
    }

    /// What a toolroute server says beside the body, whatever the outcome: response headers such as
    /// a page's `Link`, what it has cut, and its advice.
    pub fn note(&self) -> Option<&JsonText> {
        self.0.output.note.as_ref()
    }

    /// The tool's or the API's error code, such as `missing_permission`.
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// The JSON-RPC id under which the call was sent.
    pub fn call_id(&self) -> u64 {
        self.0.sent.id
    }

    /// The server's id for the request, by which its logs can be searched.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// How long the server asks the caller to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// Whether this is the stored answer of an earlier attempt with the same key.
    pub fn replayed(&self) -> bool {
        self.0.replayed
    }

    /// The arguments that the server refused, where it named them.
    pub fn violations(&self) -> &[Violation] {
        &self.0.violations
    }

    /// Restates the failure of a preliminary request for the call that it kept from being sent.
    #[cfg(feature = "client")]
    pub(crate) fn prevented(mut self, sent: Sent) -> Self {
        self.0.sent = sent;
        self.0.outcome = Outcome::Rejected;
        self.0.stage = Stage::Connection;
        self
    }

    /// Restates the answer to a later round of a call. The tool ran in the earlier rounds, so a
    /// refusal of this one does not show that nothing ran, unless the tool itself says so.
    #[cfg(feature = "client")]
    pub(crate) fn after_earlier_round(mut self) -> Self {
        if self.0.outcome == Outcome::Rejected && self.0.stage != Stage::Operation {
            self.0.outcome = self.0.sent.outcome_without_evidence();
        }
        self
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let facts = &self.0;
        formatter
            .debug_struct("Report")
            .field("outcome", &facts.outcome)
            .field("stage", &facts.stage)
            .field("fault", &facts.fault)
            .field("cause", &facts.cause)
            .field("http_status", &facts.http_status)
            .field("protocol_error", &facts.protocol_error)
            .field("operation_status", &facts.status)
            .field("code", &facts.code)
            .field("request_id", &facts.request_id)
            .field("replayed", &facts.replayed)
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Report {}

impl Facts {
    /// The facts of an answer that establishes nothing.
    pub fn unestablished(sent: Sent, answer: &Answer<'_>) -> Self {
        let header = |name| answer.headers?.get(name)?.to_str().ok();
        Self {
            sent,
            outcome: sent.outcome_without_evidence(),
            stage: Stage::Http,
            fault: None,
            cause: answer.cause.map(str::to_owned),
            http_status: answer.status,
            protocol_error: None,
            status: None,
            code: None,
            request_id: header("x-request-id").and_then(identifier),
            retry_after: answer.headers.and_then(retry_after),
            replayed: false,
            violations: Vec::new(),
            output: Output {
                content: Vec::new(),
                structured: None,
                note: None,
                is_from_toolroute: false,
            },
        }
    }

    /// Takes the code and the violations from an error's content, unless they are known already.
    pub fn read_error_body(&mut self) {
        for json in self.output.json_texts() {
            self.code = (self.code.take()).or_else(|| error_code(json.as_str().as_bytes()));
            if self.violations.is_empty() {
                self.violations = violations(json);
            }
        }
    }
}

pub(super) fn violations(body: &JsonText) -> Vec<Violation> {
    let violation = |item: Json| {
        Some(Violation {
            pointer: item.get("pointer")?.as_str()?.into_owned(),
            message: item.get("message")?.as_str()?.into_owned(),
        })
    };
    let list = Json::assume(body.as_str().trim_ascii()).get("violations");
    list.into_iter()
        .flat_map(Json::items)
        .filter_map(violation)
        .collect()
}

fn web_address(json: Json<'_>) -> Option<String> {
    let url = json.as_str()?;
    let is_address = (url.starts_with("https://") || url.starts_with("http://"))
        && url.bytes().all(|byte| byte.is_ascii_graphic());
    is_address.then(|| url.into_owned())
}

pub(super) fn identifier(text: &str) -> Option<String> {
    is_identifier(text).then(|| text.to_owned())
}

/// A date counts from the answer's own `Date`, so the decoder needs no clock.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let value = text(header::RETRY_AFTER)?;
    value.parse().ok().map(Duration::from_secs).or_else(|| {
        let then = httpdate::parse_http_date(value).ok()?;
        let now = httpdate::parse_http_date(text(header::DATE)?).ok()?;
        Some(then.duration_since(now).unwrap_or_default())
    })
}
