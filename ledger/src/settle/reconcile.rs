//! Settles an uncertain operation, on evidence or by an operator's decision.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;

use crate::record::audit::Conclusion;
use crate::record::entry::{Entry, Kind};
use crate::record::finding::{Finding, Inquiry, Verdict};
use crate::shared::Shared;
use crate::store::draft::Draft;
use crate::store::{local, operations};
use crate::{Error, ErrorKind, State};

/// How long the API's function has to answer.
pub(super) const ASKING_TIME: Duration = Duration::from_secs(30);

/// Asks about an uncertain operation, and records the finding. Gives the new state.
pub(crate) async fn reconcile(
    shared: &Shared,
    inquiry: &Inquiry,
    operator: Option<&str>,
) -> Result<State, Error> {
    record(shared, inquiry, ask(shared, inquiry).await, operator).await
}

pub(crate) async fn decide(
    shared: &Shared,
    inquiry: &Inquiry,
    operator: &str,
    finding: Finding,
) -> Result<State, Error> {
    let has_moved_on = || {
        Error::new(
            ErrorKind::Conflict,
            "another attempt of the operation has begun or ended: read it again",
        )
    };
    if finding
        .attempt
        .is_some_and(|attempt| attempt != inquiry.attempt())
    {
        return Err(has_moved_on());
    }
    let verdict = shared
        .verdict(finding, inquiry.operation_id(), inquiry.name())
        .await;
    if let Some(known) = local::verdict(&shared.database, inquiry).await?
        && known.conclusion != verdict.conclusion
    {
        let fact = match known.conclusion {
            Conclusion::Happened => "shows that the effect happened",
            Conclusion::DidNotHappen | Conclusion::Unknown => "was never committed",
        };
        let state = record(shared, inquiry, known, None).await?;
        let message =
            format!("the handler's own transaction {fact}, so the operation is now `{state}`");
        return Err(Error::new(ErrorKind::Conflict, message));
    }
    let (transaction, mut operation) =
        operations::begin(&shared.database, inquiry.operation_id(), None).await?;
    if !is_current(inquiry, &operation) {
        return Err(has_moved_on());
    }
    apply(
        &mut operation,
        inquiry,
        verdict,
        Kind::Decision,
        Some(operator),
    );
    operations::commit(&shared.database, transaction, &mut operation).await?;
    Ok(operation.state)
}

/// The question about a tenant's operation, which an operator wants to settle.
pub(crate) async fn inquiry(
    shared: &Shared,
    tenant: &str,
    id: &str,
    operator: &str,
) -> Result<Inquiry, Error> {
    if operator.trim().is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "the operator's id is empty"));
    }
    let operation = refresh(shared, id, Some(tenant)).await?;
    if operation.state != State::Uncertain {
        let message = format!(
            "the operation is `{}`, and only an uncertain one can be settled",
            operation.state
        );
        return Err(Error::new(ErrorKind::Conflict, message));
    }
    Ok(operation.inquiry())
}

/// Reads an operation, and records it if its lease has expired.
pub(super) async fn refresh(
    shared: &Shared,
    id: &str,
    tenant: Option<&str>,
) -> Result<Draft, Error> {
    let (transaction, operation) = operations::begin(&shared.database, id, tenant).await?;
    transaction.commit().await.map(|()| operation)
}

/// Reads a local effect's record, or else calls the API's function. That may be slow, so no
/// transaction may be open.
pub(super) async fn ask(shared: &Shared, inquiry: &Inquiry) -> Verdict {
    let finding = match (
        local::verdict(&shared.database, inquiry).await,
        &shared.settings.reconciler,
    ) {
        (Ok(Some(verdict)), _) => return verdict,
        // The attempt has not been stopped, so no other finding can be trusted.
        (Err(error), _) => Finding::unknown().note(error.to_string()),
        (Ok(None), None) => Finding::unknown().note("The API has no reconciliation function."),
        (Ok(None), Some(reconcile)) => {
            let asking =
                AssertUnwindSafe(async { reconcile(inquiry.clone()).await }).catch_unwind();
            match tokio::time::timeout(ASKING_TIME, asking).await {
                Ok(Ok(finding)) => finding,
                Ok(Err(_)) => Finding::unknown().note("The reconciliation function panicked."),
                Err(_) => {
                    Finding::unknown().note("The reconciliation function did not answer in time.")
                }
            }
        }
    };
    shared
        .verdict(finding, inquiry.operation_id(), inquiry.name())
        .await
}

/// A finding that no operator asked for is dropped if the operation has moved on, unless it proves an effect.
pub(super) async fn record(
    shared: &Shared,
    inquiry: &Inquiry,
    verdict: Verdict,
    operator: Option<&str>,
) -> Result<State, Error> {
    let (transaction, mut operation) =
        operations::begin(&shared.database, inquiry.operation_id(), None).await?;
    let is_proof =
        verdict.conclusion == Conclusion::Happened && operation.state != State::Completed;
    if operator.is_some() || is_proof || is_current(inquiry, &operation) {
        apply(
            &mut operation,
            inquiry,
            verdict,
            Kind::Reconciliation,
            operator,
        );
    }
    operations::commit(&shared.database, transaction, &mut operation).await?;
    Ok(operation.state)
}

/// Whether the operation is still uncertain, because of the same attempt that was looked into.
fn is_current(inquiry: &Inquiry, operation: &Draft) -> bool {
    operation.state == State::Uncertain && operation.holder == inquiry.attempt
}

/// Appends the verdict to the latest attempt, and settles the operation if it can.
fn apply(
    operation: &mut Draft,
    inquiry: &Inquiry,
    verdict: Verdict,
    kind: Kind,
    operator: Option<&str>,
) {
    let entry = Entry {
        actor: operator,
        verdict: Some(verdict.conclusion.as_str()),
        status: verdict.result.as_ref().map(|(status, _)| *status),
        response: verdict.result.as_ref().map(|(_, response)| response),
        details: verdict.details,
        ..Entry::default()
    };
    operation.append_to_latest(kind, &entry);
    match verdict.conclusion {
        Conclusion::Happened if operation.state != State::Completed => {
            operation.settle(State::Completed, &entry)
        }
        Conclusion::DidNotHappen if is_current(inquiry, operation) => {
            operation.settle(State::DidNotHappen, &entry)
        }
        _ => {}
    }
}
