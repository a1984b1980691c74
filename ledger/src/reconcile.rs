//! Settles an uncertain operation, on evidence or by an operator's decision.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;

use crate::audit::Conclusion;
use crate::digest::is_identifier;
use crate::store::{Details, Entry, Kind, Locked, StoredResponse, buffer};
use crate::{Error, ErrorKind, Ledger, State};

/// How long the API's function has to answer.
const ASKING_TIME: Duration = Duration::from_secs(30);

pub(crate) type Reconciler = Box<dyn Fn(Inquiry) -> BoxFuture<'static, Finding> + Send + Sync>;

/// The uncertain operation that [the API's function](crate::LedgerBuilder::reconcile_with) is asked about.
#[derive(Clone, Debug)]
pub struct Inquiry {
    operation_id: String,
    name: String,
    tenant: String,
    attempt: i64,
    reference: Option<String>,
}

impl Inquiry {
    pub(crate) fn about(operation: &Locked) -> Self {
        Self {
            operation_id: operation.id.clone(),
            name: operation.name.clone(),
            tenant: operation.tenant.clone(),
            attempt: operation.holder,
            reference: operation.reference.clone(),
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

/// What was found out about an uncertain operation.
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
    /// attempt that lost its lease may still be running. Shut that
    /// [attempt](Inquiry::attempt) out first, or make the effect unique by the
    /// operation's id.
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

    /// Says what was looked at. The audit shows it as it is, so quote nothing private.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self {
            note: Some(note.into()),
            ..self
        }
    }

    /// Reads the response, which must not happen under a lock.
    async fn about(self, inquiry: Inquiry) -> Found {
        let mut result = None;
        if self.conclusion == Conclusion::Happened {
            let response = self
                .response
                .filter(|response| response.status().is_success());
            let response = response.unwrap_or_else(|| {
                let body = json!({ "outcome": "completed", "operation_id": inquiry.operation_id, "effect": self.effect });
                ([(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
            });
            let (head, body) = response.into_parts();
            let body = buffer(body, crate::layer::DEFAULT_STORED_BYTES)
                .await
                .ok()
                .and_then(|(_, bytes)| bytes);
            result = Some((head.status, StoredResponse::new(&head.headers, body)));
        }
        let details = Details {
            reference: self.effect,
            note: self.note,
            ..Details::default()
        };
        Found {
            inquiry,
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

/// A finding, ready to be recorded.
pub(crate) struct Found {
    inquiry: Inquiry,
    conclusion: Conclusion,
    details: Details,
    result: Option<(StatusCode, StoredResponse)>,
}

impl Found {
    /// Whether the operation is still in the doubt that was looked into.
    fn is_current(&self, operation: &Locked) -> bool {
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
        let entry = Entry {
            actor: operator,
            verdict: Some(self.conclusion.as_str()),
            status: self.result.as_ref().map(|(status, _)| *status),
            response: self.result.as_ref().map(|(_, response)| response),
            details: self.details,
            ..Entry::default()
        };
        operation.append(kind, operation.attempts, &entry).await?;
        match self.conclusion {
            Conclusion::Happened if operation.state != State::Completed => {
                operation.settle(State::Completed, &entry)
            }
            Conclusion::DidNotHappen if is_current => operation.settle(State::DidNotHappen, &entry),
            _ => {}
        }
        Ok(())
    }
}

impl Ledger {
    /// Asks the API's function about an uncertain operation, records the finding, and gives the new state.
    ///
    /// `operator` is the id of whoever asks, whom the API has authorized. An
    /// operation in any other state is an [`ErrorKind::Conflict`].
    pub async fn reconcile(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
    ) -> Result<State, Error> {
        let found = self
            .ask(self.inquiry(tenant, operation_id, operator).await?)
            .await;
        let mut operation = Locked::by_id(self.database(), operation_id).await?;
        found
            .record(&mut operation, Kind::Reconciliation, Some(operator))
            .await?;
        self.conclude(operation).await
    }

    /// Records an operator's decision on an uncertain operation, and gives the new state.
    ///
    /// It runs nothing. `operator` is the id of whoever decided, whom the API
    /// has authorized. An operation in any other state is an [`ErrorKind::Conflict`].
    pub async fn decide(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
        finding: Finding,
    ) -> Result<State, Error> {
        let found = finding
            .about(self.inquiry(tenant, operation_id, operator).await?)
            .await;
        let mut operation = Locked::by_id(self.database(), operation_id).await?;
        if !found.is_current(&operation) {
            return Err(Error::new(
                ErrorKind::Conflict,
                "the operation has just changed: read it again",
            ));
        }
        found
            .record(&mut operation, Kind::Decision, Some(operator))
            .await?;
        self.conclude(operation).await
    }

    async fn conclude(&self, operation: Locked) -> Result<State, Error> {
        let (id, state) = (operation.id.clone(), operation.state);
        let actions = self.actions(&operation.tenant);
        operation.commit().await?;
        // The finding stands, and an action that stays uncertain is safe.
        if let Err(error) = actions.settle(&id, state).await {
            tracing::warn!(%error, operation_id = id, "an action was not settled with its operation");
        }
        Ok(state)
    }

    async fn inquiry(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
    ) -> Result<Inquiry, Error> {
        if operator.trim().is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "the operator's id is empty"));
        }
        let not_found = || Error::new(ErrorKind::NotFound, "there is no such operation");
        if !is_identifier(operation_id) {
            return Err(not_found());
        }
        let operation = Locked::by_id(self.database(), operation_id).await?;
        if operation.tenant != tenant {
            return Err(not_found());
        }
        if operation.state != State::Uncertain {
            let message = format!(
                "the operation is `{}`, and only an uncertain one can be settled",
                operation.state
            );
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        let inquiry = Inquiry::about(&operation);
        operation.commit().await.map(|()| inquiry)
    }

    /// Never call it with a transaction open.
    pub(crate) async fn ask(&self, inquiry: Inquiry) -> Found {
        let settings = &self.0.settings;
        let asking = async {
            match &settings.reconciler {
                Some(reconcile) => reconcile(inquiry.clone()).await,
                None => Finding::unknown().note("The API has no reconciliation function."),
            }
        };
        let finding = match tokio::time::timeout(
            ASKING_TIME,
            AssertUnwindSafe(asking).catch_unwind(),
        )
        .await
        {
            Ok(Ok(finding)) => finding,
            Ok(Err(_)) => Finding::unknown().note("The reconciliation function panicked."),
            Err(_) => {
                Finding::unknown().note("The reconciliation function did not answer in time.")
            }
        };
        finding.about(inquiry).await
    }
}
