//! The question that is asked about an uncertain operation, and its answer.

use std::fmt;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use toolroute::__private::ledger::redacted;
use toolroute::Operation;
use toolroute_model::json::Json;

use super::audit::Conclusion;
use super::budget::{MAX_SHOWN_BYTES, MAX_STATEMENT_BYTES, cut};
use super::entry::Details;
use super::response::{DEFAULT_STORED_BYTES, StoredResponse, buffer};

/// The uncertain operation that [the API's function](crate::LedgerBuilder::reconcile_with) is asked about.
#[derive(Clone, Debug)]
pub struct Inquiry {
    pub(crate) operation_id: String,
    pub(crate) name: String,
    pub(crate) tenant: String,
    pub(crate) attempt: i64,
    pub(crate) reference: Option<String>,
    pub(crate) is_local: bool,
}

impl Inquiry {
    /// The id that the handler was given.
    pub fn operation_id(&self) -> &str {
        &self.operation_id
    }

    /// The tool's name.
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
    pub(crate) attempt: Option<u64>,
}

impl Finding {
    fn new(conclusion: Conclusion) -> Self {
        Self {
            conclusion,
            effect: None,
            response: None,
            note: None,
            attempt: None,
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
    /// It is stored like a handler's own, up to 1 MiB.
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

    /// Names the [attempt](Inquiry::attempt) that was looked into. [`Ledger::decide`](crate::Ledger::decide)
    /// then records nothing if a retry has started another since.
    pub fn of_attempt(self, attempt: u64) -> Self {
        Self {
            attempt: Some(attempt),
            ..self
        }
    }

    /// Reads the response's body, which may be slow. Call it before the operation is locked.
    pub(crate) async fn read(
        self,
        operation_id: &str,
        tool: Option<Operation>,
        stores_redacted: bool,
    ) -> Verdict {
        let mut result = None;
        if self.conclusion == Conclusion::Happened {
            let given = self
                .response
                .filter(|response| response.status().is_success());
            let redacting = tool.filter(|_| given.is_some() && !stores_redacted);
            let response = given.unwrap_or_else(|| {
                let body = json!({ "outcome": "completed", "operation_id": operation_id, "effect": self.effect });
                ([(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
            });
            let (head, body) = response.into_parts();
            let body = buffer(body, DEFAULT_STORED_BYTES)
                .await
                .ok()
                .and_then(|(_, bytes)| bytes);
            let body = match redacting {
                Some(tool) => body.and_then(|body| redacted(tool, body)),
                None => body,
            };
            result = Some((head.status, StoredResponse::new(tool, &head.headers, body)));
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

/// The effect's id as JSON, if `body` is what a finding without a response stored for this operation.
pub(crate) fn effect_in(body: &[u8], operation_id: &str) -> Option<String> {
    let body = Json::parse_bytes(body).ok()?;
    let is_ours = body.get("operation_id")?.is_text(operation_id)
        && body.get("outcome")?.is_text("completed");
    Some(body.get("effect")?.text().to_owned()).filter(|_| is_ours && body.members().count() == 3)
}
