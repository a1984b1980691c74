//! What an answer to a tool call establishes.
//!
//! A call crosses three layers: HTTP, JSON-RPC and the operation. HTTP 200 can
//! hold a protocol error, and a valid result can hold `isError`. [`decode`] is
//! the one function that reads them, and its [`Report`] keeps them apart.
//!
//! ```
//! use axum::http::StatusCode;
//! use toolroute::Outcome;
//! use toolroute::report::{Answer, NextStep, Sent, decode};
//!
//! let body = br#"{"jsonrpc":"2.0","id":7,"error":{"code":-32603,"message":"Internal error"}}"#;
//! let report = decode(Sent::write(7), Answer::http(StatusCode::OK, body));
//!
//! assert_eq!(report.outcome(), Outcome::Uncertain);
//! assert_eq!(report.next_step(), Some(NextStep::Reconcile));
//! ```

mod answer;
mod content;
mod decode;
pub(crate) mod envelope;
mod json;
mod next_step;
mod result;
mod wording;

use std::fmt;
use std::time::Duration;

use axum::http::StatusCode;
use serde::Serialize;

pub use self::answer::{Answer, Fault, Sent};
pub use self::content::{Content, JsonText, Media, Output};
pub use self::decode::decode;
pub use self::envelope::ProtocolError;
pub use self::next_step::NextStep;
use crate::Outcome;

/// What is known of one attempt at a call.
///
/// The content is reached through [`verdict`](Self::verdict) or
/// [`into_output`](Self::into_output), so an error's text cannot be mistaken
/// for a value. `Display` is a fixed sentence for a person. `Debug` shows no
/// body; `Serialize` shows everything.
#[must_use = "a call that returned has not necessarily completed: check the outcome"]
#[derive(Clone)]
pub struct Report(Box<Facts>);

#[derive(Clone)]
struct Facts {
    sent: Sent,
    outcome: Outcome,
    stage: Stage,
    fault: Option<Fault>,
    cause: Option<String>,
    http_status: Option<StatusCode>,
    protocol_error: Option<ProtocolError>,
    status: Option<StatusCode>,
    code: Option<String>,
    request_id: Option<String>,
    retry_after: Option<Duration>,
    replayed: bool,
    violations: Vec<Violation>,
    output: Output,
}

/// An outcome, with the content that came with it.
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
            || self.0.sent.after_uncertain && !settles(self.0.outcome, self.0.replayed)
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

    /// The status of the REST handler behind the tool, from a toolroute server.
    pub fn operation_status(&self) -> Option<StatusCode> {
        self.0.status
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
}

/// Whether an attempt says what became of an earlier, uncertain one. A fresh
/// failure does not: it may be a refusal of the repeat alone.
pub(crate) fn settles(outcome: Outcome, replayed: bool) -> bool {
    outcome == Outcome::Completed || outcome == Outcome::Failed && replayed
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
