//! The question that is asked about an uncertain operation, and its answer.

use std::fmt;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use serde_json::json;

use crate::audit::Conclusion;
use crate::budget::{MAX_SHOWN_BYTES, MAX_STATEMENT_BYTES, cut};
use crate::store::{
    DEFAULT_STORED_BYTES, Details, Draft, Entry, Kind, Locked, StoredResponse, buffer,
};
use crate::{Error, State};

pub(crate) type Reconciler = Box<dyn Fn(Inquiry) -> BoxFuture<'static, Finding> + Send + Sync>;

/// The uncertain operation that [the API's function](crate::LedgerBuilder::reconcile_with) is asked about.
#[derive(Clone, Debug)]
pub struct Inquiry {
    operation_id: String,
    name: String,
    tenant: String,
    attempt: i64,
    reference: Option<String>,
    pub(crate) is_local: bool,
}

impl Inquiry {
    pub(crate) fn about(operation: &Draft) -> Self {
        Self {
            operation_id: operation.id.clone(),
            name: operation.name.clone(),
            tenant: operation.tenant.clone(),
            attempt: operation.holder,
            reference: operation.reference.clone(),
            is_local: operation.is_local(),
        }
    }

    /// The id that the handler was given.
    pub fn operation_id(&self) -> &str {
        &self.operation_id
    }

    /// The operation's name in the catalog.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tenant's id.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The [number](crate::Attempt::number) of the attempt whose effect is in doubt.
    pub fn attempt(&self) -> u64 {
        self.attempt.unsigned_abs()
    }

    /// The provider's reference, if the journal has one.
    pub fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }
}

/// Says whether an uncertain operation had its effect.
///
/// The [API's function](crate::LedgerBuilder::reconcile_with) returns one, and an operator's
/// decision is one that you give to [`Ledger::decide`](crate::Ledger::decide).
///
/// ```
/// use toolroute_ledger::Finding;
///
/// let finding = Finding::happened("ch_77").note("It is on the provider's statement.");
/// ```
#[must_use]
pub struct Finding {
    conclusion: Conclusion,
    effect: Option<String>,
    response: Option<Response>,
    note: Option<String>,
}

impl Finding {
    fn new(conclusion: Conclusion) -> Self {
        Self {
            conclusion,
            effect: None,
            response: None,
            note: None,
        }
    }

    /// The effect exists, and `effect` is its id. The operation is completed.
    pub fn happened(effect: impl Into<String>) -> Self {
        Self {
            effect: Some(effect.into()),
            ..Self::new(Conclusion::Happened)
        }
    }

    /// There is no effect, and there never will be one. The next call with the key runs the handler.
    ///
    /// Neither a provider's "unsuccessful" nor a missing row proves this: an
    /// attempt that lost its lease may still be running. First make sure that this
    /// [attempt](Inquiry::attempt) can no longer write, or let the provider or a
    /// unique index allow one effect for each operation id.
    pub fn did_not_happen() -> Self {
        Self::new(Conclusion::DidNotHappen)
    }

    /// It cannot be told. The operation stays uncertain.
    pub fn unknown() -> Self {
        Self::new(Conclusion::Unknown)
    }

    /// For an effect that happened, the success that the handler would have answered.
    ///
    /// It is stored as it is, up to 1 MiB, so leave out what the catalog's `redact` names.
    /// Without one, repeats get 200 with `{"outcome":"completed","operation_id":…,"effect":…}`.
    pub fn response(self, response: impl IntoResponse) -> Self {
        Self {
            response: Some(response.into_response()),
            ..self
        }
    }

    /// Says what was looked at. The audit shows up to 64 KiB of it, unmasked, so quote nothing private.
    ///
    /// Like arguments and responses, it is deleted when the settled operation's retention ends.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self {
            note: Some(note.into()),
            ..self
        }
    }

    /// Reads the response's body, which may be slow. Call it before the operation is locked.
    pub(crate) async fn about(self, inquiry: Inquiry) -> Found {
        let verdict = self.read(&inquiry.operation_id).await;
        Found { inquiry, verdict }
    }

    pub(crate) async fn read(self, operation_id: &str) -> Verdict {
        let mut result = None;
        if self.conclusion == Conclusion::Happened {
            let response = self
                .response
                .filter(|response| response.status().is_success());
            let response = response.unwrap_or_else(|| {
                let body = json!({ "outcome": "completed", "operation_id": operation_id, "effect": self.effect });
                ([(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
            });
            let (head, body) = response.into_parts();
            let body = buffer(body, DEFAULT_STORED_BYTES)
                .await
                .ok()
                .and_then(|(_, bytes)| bytes);
            result = Some((head.status, StoredResponse::new(&head.headers, [], body)));
        }
        let details = Details {
            reference: self.effect.map(|effect| cut(effect, MAX_STATEMENT_BYTES)),
            note: self.note.map(|note| cut(note, MAX_SHOWN_BYTES)),
            ..Details::default()
        };
        Verdict {
            conclusion: self.conclusion,
            details,
            result,
        }
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Finding")
            .field(&self.conclusion)
            .finish()
    }
}

/// A finding, with its response in memory.
pub(crate) struct Verdict {
    pub conclusion: Conclusion,
    pub details: Details,
    pub result: Option<(StatusCode, StoredResponse)>,
}

/// A finding, ready to be recorded.
pub(crate) struct Found {
    pub inquiry: Inquiry,
    pub verdict: Verdict,
}

impl Found {
    /// Whether the operation is still uncertain, because of the same attempt that was looked into.
    pub(crate) fn is_current(&self, operation: &Draft) -> bool {
        operation.state == State::Uncertain && operation.holder == self.inquiry.attempt
    }

    /// Appends it to the latest attempt, and settles the operation if it can.
    pub(crate) async fn record(
        self,
        operation: &mut Locked,
        kind: Kind,
        operator: Option<&str>,
    ) -> Result<(), Error> {
        let is_current = self.is_current(operation);
        let Verdict {
            conclusion,
            details,
            result,
        } = self.verdict;
        let entry = Entry {
            actor: operator,
            verdict: Some(conclusion.as_str()),
            status: result.as_ref().map(|(status, _)| *status),
            response: result.as_ref().map(|(_, response)| response),
            details,
            ..Entry::default()
        };
        operation.append_to_latest(kind, &entry);
        match conclusion {
            Conclusion::Happened if operation.state != State::Completed => {
                operation.settle(State::Completed, &entry)
            }
            Conclusion::DidNotHappen if is_current => operation.settle(State::DidNotHappen, &entry),
            _ => {}
        }
        operation.save().await
    }
}
