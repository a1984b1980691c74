//! The facts that a report holds.

use std::fmt;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use serde::Serialize;
use toolroute_model::json::Json;

use super::answer::{Answer, Fault, Sent};
use super::content::{JsonText, Output};
use super::protocol_error::ProtocolError;
use crate::Outcome;
use crate::codes::{error_code, is_identifier};
use crate::outcome::settles_doubt;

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

    pub fn needs_reconciling(&self) -> bool {
        self.outcome == Outcome::Uncertain
            || self.sent.after_uncertain && !settles_doubt(self.outcome, self.replayed)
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
