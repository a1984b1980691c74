//! What a handler knows of its attempt, and adds to it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use serde::Serialize;
use toolroute::Operation;

use crate::Caller;
use crate::audit::Conclusion;
use crate::budget::MAX_EVIDENCE;
use crate::refusal::Refusal;

/// An extractor that gives a handler its operation's id, and records what the provider said.
///
/// Where the layer is missing, extracting it answers 500 and the handler does not run.
///
/// ```
/// use toolroute_ledger::Attempt;
/// # async fn charge(_: &str) -> String { String::new() }
///
/// async fn handler(attempt: Attempt) -> &'static str {
///     // With the id in the effect, reconciliation can find the effect.
///     let charge_id = charge(attempt.operation_id()).await;
///     attempt.set_reference(charge_id);
///     "charged"
/// }
/// ```
#[derive(Clone)]
pub struct Attempt(Arc<Inner>);

struct Inner {
    operation_id: String,
    number: u64,
    caller: Caller,
    terms: Terms,
    attached: Mutex<Attached>,
}

/// What the layer says of an attempt's operation.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub operation: Operation,
    pub is_local: bool,
    pub stores_redacted: bool,
}

/// How far [`Attempt::commit`] has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Commit {
    #[default]
    NotTried,
    /// The ledger had given the attempt up.
    Stopped,
    /// The database has not said whether it committed.
    Sent(Conclusion),
    Done(Conclusion),
}

#[derive(Default)]
pub(crate) struct Attached {
    pub reference: Option<String>,
    /// Each is a label with its content, as JSON.
    pub evidence: Vec<(String, Vec<u8>)>,
    pub commit: Commit,
}

impl Attached {
    pub(crate) fn is_empty(&self) -> bool {
        self.reference.is_none() && self.evidence.is_empty() && self.commit == Commit::NotTried
    }
}

impl Attempt {
    pub(crate) fn new(operation_id: String, number: u64, caller: Caller, terms: Terms) -> Self {
        Self(Arc::new(Inner {
            operation_id,
            number,
            caller,
            terms,
            attached: Mutex::default(),
        }))
    }

    /// The operation's id: `op_` and 32 hexadecimal digits, the same in each of its attempts.
    pub fn operation_id(&self) -> &str {
        &self.0.operation_id
    }

    /// Which of the operation's attempts this is, from 1.
    pub fn number(&self) -> u64 {
        self.0.number
    }

    /// Whose operation it is.
    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    /// Records, with the result, the provider's name for what it did.
    ///
    /// The journal keeps it if it is 1 to 128 of `A-Za-z0-9_.:-`. Any other text is a payload.
    ///
    /// A reference shows that the provider was reached. From then on a 401, 403 or 429 frees
    /// the key only if the response states [`Outcome::Rejected`](toolroute::Outcome::Rejected).
    pub fn set_reference(&self, reference: impl Into<String>) {
        self.attached().reference = Some(reference.into());
    }

    /// Records, with the result, something that the handler consulted or was told.
    ///
    /// It is a payload, with private values masked. The first 32 are kept, each of up to 64 KiB.
    /// Like a [reference](Self::set_reference), it keeps a bare 401, 403 or 429 from freeing the key.
    pub fn add_evidence(&self, label: impl Into<String>, content: &impl Serialize) {
        let json = serde_json::to_vec(content).unwrap_or_else(|_| b"[not serializable]".to_vec());
        let evidence = &mut self.attached().evidence;
        if evidence.len() < MAX_EVIDENCE {
            evidence.push((label.into(), json));
        }
    }

    pub(crate) fn terms(&self) -> Terms {
        self.0.terms
    }

    pub(crate) fn attached(&self) -> MutexGuard<'_, Attached> {
        self.0
            .attached
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Attempt {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        parts
            .extensions
            .get()
            .cloned()
            .ok_or_else(|| Refusal::LayerMissing.response(None))
    }
}

impl fmt::Debug for Attempt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Attempt")
            .field("operation_id", &self.0.operation_id)
            .field("number", &self.0.number)
            .finish_non_exhaustive()
    }
}
