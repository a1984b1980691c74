//! What a handler knows of its attempt, and adds to it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use serde::Serialize;
use sqlx::{Database, Encode, Executor, IntoArguments, Transaction, Type};
use toolroute::Operation;

use super::answer::Refusal;
use crate::record::audit::Conclusion;
use crate::record::budget::MAX_EVIDENCE;
use crate::shared::Shared;
use crate::store::draft::Draft;
use crate::store::local;
use crate::{Caller, Error, ErrorKind, Finding};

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
    shared: Arc<Shared>,
    tool: Operation,
    is_local: bool,
    attached: Mutex<Attached>,
}

/// How far [`Attempt::commit`] has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Commit {
    #[default]
    NotTried,
    /// The ledger had given the attempt up.
    Stopped,
    /// The database has not said whether it committed.
    Sent(Conclusion),
    Done(Conclusion),
}

#[derive(Default)]
pub(super) struct Attached {
    pub reference: Option<String>,
    /// Each is a label with its content, as JSON.
    pub evidence: Vec<(String, Vec<u8>)>,
    pub commit: Commit,
}

impl Attached {
    pub(super) fn is_empty(&self) -> bool {
        self.reference.is_none() && self.evidence.is_empty() && self.commit == Commit::NotTried
    }
}

impl Attempt {
    pub(super) fn new(
        shared: Arc<Shared>,
        started: &Draft,
        tool: Operation,
        caller: Caller,
    ) -> Self {
        Self(Arc::new(Inner {
            operation_id: started.id.clone(),
            number: started.holder.unsigned_abs(),
            is_local: started.is_local(),
            caller,
            shared,
            tool,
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
    pub fn set_reference(&self, reference: impl Into<String>) {
        self.attached().reference = Some(reference.into());
    }

    /// Records, with the result, something that the handler consulted or was told.
    ///
    /// It is a payload, with private values masked. The first 32 are kept, each of up to 64 KiB.
    pub fn add_evidence(&self, label: impl Into<String>, content: &impl Serialize) {
        let json = serde_json::to_vec(content).unwrap_or_else(|_| b"[not serializable]".to_vec());
        let evidence = &mut self.attached().evidence;
        if evidence.len() < MAX_EVIDENCE {
            evidence.push((label.into(), json));
        }
    }

    /// Commits the handler's transaction, so that after any crash the ledger knows whether it was committed.
    ///
    /// Call it in place of `transaction.commit()`. The transaction must be on the ledger's own
    /// database, and the layer must name the tool in [`local_effects`](crate::LedgerLayer::local_effects).
    /// `finding` is what the ledger concludes if the handler's own result is then lost:
    ///
    /// - [`Finding::happened`], if the transaction is the whole effect. Give it the handler's
    ///   [response](Finding::response), so that a retry gets that.
    /// - [`Finding::unknown`], if an effect outside the database follows. The commit is then durable before this
    ///   returns, whatever the connection's settings are, and reconciliation goes on as usual.
    ///
    /// ```
    /// use axum::{Json, extract::State, http::StatusCode};
    /// use serde_json::{Value, json};
    /// use toolroute_ledger::{Attempt, Finding};
    ///
    /// async fn credit(State(pool): State<sqlx::AnyPool>, attempt: Attempt) -> Result<Json<Value>, StatusCode> {
    ///     let (id, failed) = (attempt.operation_id(), StatusCode::INTERNAL_SERVER_ERROR);
    ///     let mut transaction = pool.begin().await.or(Err(failed))?;
    ///     let insert = sqlx::query("INSERT INTO credits (id, cents) VALUES ($1, 500)").bind(id);
    ///     insert.execute(&mut *transaction).await.or(Err(failed))?;
    ///
    ///     let answer = Json(json!({ "id": id }));
    ///     let finding = Finding::happened(id).response(answer.clone());
    ///     attempt.commit(transaction, finding).await.or(Err(failed))?;
    ///     Ok(answer)
    /// }
    /// # let _: axum::Router<sqlx::AnyPool> = axum::Router::new().route("/", axum::routing::post(credit));
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`] if this attempt stalled and the ledger has given it up: the transaction
    /// is then rolled back. [`ErrorKind::Invalid`] if the tool is not named in `local_effects`,
    /// or if the attempt has already committed. Answer any error with a 5xx.
    pub async fn commit<DB>(
        &self,
        mut transaction: Transaction<'_, DB>,
        finding: Finding,
    ) -> Result<(), Error>
    where
        DB: Database<Arguments: IntoArguments<DB>>,
        for<'c> &'c mut DB::Connection: Executor<'c, Database = DB>,
        for<'q> String: Encode<'q, DB> + Type<DB>,
    {
        let (id, name) = (self.operation_id(), self.0.tool.name());
        if !self.0.is_local {
            let message = format!(
                "`Attempt::commit` needs `.local_effects([\"{name}\"])` on the ledger's layer"
            );
            tracing::error!("{message}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        if matches!(self.attached().commit, Commit::Done(_)) {
            return Err(Error::new(
                ErrorKind::Invalid,
                "an attempt can commit only once",
            ));
        }
        let verdict = self.0.shared.verdict(finding, id, name).await;
        let (conclusion, effect) = (verdict.conclusion, verdict.details.reference.clone());
        if !local::insert::<DB>(&mut transaction, (id, self.number()), verdict).await? {
            self.attached().commit = Commit::Stopped;
            let message = "nothing was committed: the ledger has given this attempt up, or the transaction is on another database";
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        self.attached().commit = Commit::Sent(conclusion);
        transaction.commit().await?;
        // A crash that loses this commit would not undo the effect that follows it.
        if conclusion == Conclusion::Unknown {
            local::make_durable(&self.0.shared.database, id, self.number()).await?;
        }
        let mut attached = self.attached();
        attached.commit = Commit::Done(conclusion);
        attached.reference = attached.reference.take().or(effect);
        Ok(())
    }

    pub(super) fn attached(&self) -> MutexGuard<'_, Attached> {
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
            .ok_or_else(|| Refusal::LayerMissing.response())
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
