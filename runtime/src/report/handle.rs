//! A report, as its user reads it.

use std::fmt;
use std::time::Duration;

use axum::http::StatusCode;
use toolroute_model::json::Json;

use super::answer::Fault;
#[cfg(feature = "client")]
use super::answer::Sent;
use super::content::{Content, JsonText, Output};
use super::facts::{Facts, Stage, Violation};
use super::next_step::{NextStep, next_step};
use super::protocol_error::ProtocolError;
use super::wording::for_model;
use crate::Outcome;
use crate::codes::APPROVAL_REQUIRED;
use crate::protocol::rpc_codes::VISIT_REQUIRED;

const MODEL_LIMIT: usize = 16 * 1024;

/// What is known of one attempt at a call.
///
/// The content is reached through [`verdict`](Self::verdict) or
/// [`into_output`](Self::into_output), so an error's text cannot be mistaken
/// for a value. `Display` is a fixed sentence for a person. `Debug` shows no
/// body; `Serialize` shows everything. See the [module's example](crate::report).
#[must_use = "a call that returned has not necessarily completed: check the outcome"]
#[derive(Clone)]
pub struct Report(pub(super) Box<Facts>);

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
    /// uncertain, or it does not settle [an earlier one](super::Sent::after_uncertain).
    pub fn needs_reconciling(&self) -> bool {
        self.0.needs_reconciling()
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

    /// What to do next, from the code and the stage. `None` once completed.
    pub fn next_step(&self) -> Option<NextStep> {
        next_step(&self.0)
    }

    /// The report as text for a model, with at most 16 KiB of the server's data.
    ///
    /// The outcome and the next step come first, in fixed words. Whatever the
    /// server wrote follows, as JSON values that cannot leave their line or
    /// close a tag. Media is named by type and size; its bytes are left out.
    pub fn for_model(&self) -> String {
        self.for_model_within(MODEL_LIMIT)
    }

    /// As [`for_model`](Self::for_model), with at most `limit` bytes of the server's data.
    pub fn for_model_within(&self, limit: usize) -> String {
        for_model(&self.0, limit)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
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

fn web_address(json: Json<'_>) -> Option<String> {
    let url = json.as_str()?;
    let is_address = (url.starts_with("https://") || url.starts_with("http://"))
        && url.bytes().all(|byte| byte.is_ascii_graphic());
    is_address.then(|| url.into_owned())
}
