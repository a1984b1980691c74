//! The decoder's input: what was sent, and what came back.

use std::fmt;

use axum::http::{HeaderMap, StatusCode};
use serde::Serialize;

use crate::Outcome;
use crate::protocol::client::incoming::NotResponse;

/// What [`decode`](super::decode()) must know of the call: its id, and whether it can have an effect.
#[derive(Clone, Copy, Debug)]
pub struct Sent {
    pub(super) id: u64,
    pub(super) read_only: bool,
    pub(super) after_uncertain: bool,
}

impl Sent {
    /// A call, with this JSON-RPC id, of a tool that is not known to be read-only.
    pub fn write(id: u64) -> Self {
        Self {
            id,
            read_only: false,
            after_uncertain: false,
        }
    }

    /// A call, with this JSON-RPC id, of a tool that is known to change nothing.
    pub fn read(id: u64) -> Self {
        Self {
            read_only: true,
            ..Self::write(id)
        }
    }

    /// Says whether the call repeats an uncertain one. Unless the answer
    /// settles that, the report's wording and next step keep the doubt.
    #[must_use]
    pub fn after_uncertain(mut self, uncertain: bool) -> Self {
        self.after_uncertain = uncertain;
        self
    }

    /// The outcome when nothing shows what became of the call.
    pub(super) fn outcome_without_evidence(self) -> Outcome {
        match self.read_only {
            true => Outcome::Failed,
            false => Outcome::Uncertain,
        }
    }
}

/// Why there is no usable answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// No connection could be opened.
    Unreachable,
    /// No TLS session could be agreed, as when the certificate is not trusted.
    Tls,
    /// The server speaks no revision of MCP that the client knows.
    Revision,
    /// The answer did not arrive in time.
    Timeout,
    /// The connection or the stream ended before the answer did.
    Cut,
    /// The answer is over the size limit.
    TooLarge,
    /// The answer is a redirect, which was not followed.
    Redirect,
    /// The answer is not a well-formed result, or contradicts itself.
    Malformed,
    /// The answer belongs to another request.
    WrongId,
    /// The server asks for further input in place of a result.
    InputRequired,
    /// The server began the call as a task, and the client stopped asking before it had ended.
    UnfinishedTask,
}

impl From<NotResponse> for Fault {
    fn from(reason: NotResponse) -> Self {
        match reason {
            NotResponse::Malformed => Self::Malformed,
            NotResponse::WrongId => Self::WrongId,
        }
    }
}

/// What came back from a call, for [`decode`](super::decode()).
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub(super) delivery: Delivery<'a>,
    pub(super) status: Option<StatusCode>,
    pub(super) headers: Option<&'a HeaderMap>,
    pub(super) cause: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) enum Delivery<'a> {
    NotSent(Fault),
    Lost(Fault),
    Body(&'a [u8]),
}

impl<'a> Answer<'a> {
    fn new(delivery: Delivery<'a>) -> Self {
        Self {
            delivery,
            status: None,
            headers: None,
            cause: None,
        }
    }

    /// A whole HTTP answer. For an event stream, `body` is the data of the
    /// event that holds the response.
    pub fn http(status: StatusCode, body: &'a [u8]) -> Self {
        Self::new(Delivery::Body(body)).status(status)
    }

    /// No byte of the call left this process.
    pub fn not_sent(fault: Fault) -> Self {
        Self::new(Delivery::NotSent(fault))
    }

    /// The call may have arrived, and no whole answer came back.
    pub fn lost(fault: Fault) -> Self {
        Self::new(Delivery::Lost(fault))
    }

    /// Adds the status of an answer whose body was lost.
    #[must_use]
    pub fn status(mut self, status: StatusCode) -> Self {
        self.status = Some(status);
        self
    }

    /// Adds the headers, of which `Retry-After` and `X-Request-Id` are read.
    #[must_use]
    pub fn headers(mut self, headers: &'a HeaderMap) -> Self {
        self.headers = Some(headers);
        self
    }

    /// Adds a local account of the fault. It shows in `Debug`, so it must hold no secret.
    #[must_use]
    pub fn cause(mut self, cause: &'a str) -> Self {
        self.cause = Some(cause);
        self
    }
}

impl fmt::Debug for Answer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Answer")
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
