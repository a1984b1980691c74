//! Records how an attempt ended.

use std::sync::Arc;
use std::time::Duration;

use toolroute::__private::codes::LEDGER_UNAVAILABLE;
use toolroute::Outcome;

use crate::record::entry::{Entry, Kind};
use crate::shared::Shared;
use crate::store::batch::Batched;
use crate::store::database::Transaction;
use crate::store::draft::{Draft, Lease};
use crate::store::operations;
use crate::{Error, State};

/// The waits before each try after the first.
const WAITS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

pub(super) struct Ending<'a> {
    pub attempt: i64,
    pub outcome: Outcome,
    pub entry: &'a Entry<'a>,
    /// Whether the ledger kept the attempt's local effect from being committed.
    pub was_stopped: bool,
    /// Whether an earlier attempt may have had the effect.
    pub was_in_doubt: bool,
}

impl Ending<'_> {
    /// Says whether it is durable. `started` is the operation as this attempt's start left it.
    pub(super) async fn record(&self, shared: &Shared, mut started: Draft) -> bool {
        let id = started.id.clone();
        if self.outcome == Outcome::Uncertain {
            tracing::warn!(
                operation_id = id,
                name = started.name,
                "an attempt ended uncertain"
            );
        }
        self.apply(&mut started);
        let mut recorded = match shared.batches.finish(started).await {
            Batched::Committed(_) => Ok(()),
            Batched::Declined => self.record_alone(shared, &id).await,
            Batched::TimedOut(error) | Batched::InDoubt(error) => Err(error),
        };
        let mut waits = WAITS.into_iter();
        while let Err(error) = recorded {
            tracing::error!(%error, operation_id = id, "a result could not be recorded");
            let Some(wait) = waits.next() else {
                return false;
            };
            tokio::time::sleep(wait).await;
            recorded = self.record_alone(shared, &id).await;
        }
        true
    }

    async fn record_alone(&self, shared: &Shared, id: &str) -> Result<(), Error> {
        let (mut transaction, mut operation) =
            operations::begin(&shared.database, id, None).await?;
        shared
            .database
            .limited(self.apply_once(&mut transaction, &mut operation))
            .await?;
        transaction.commit().await
    }

    /// An earlier try may have committed, though its answer was lost.
    async fn apply_once(
        &self,
        transaction: &mut Transaction,
        operation: &mut Draft,
    ) -> Result<(), Error> {
        let results = [Kind::Result, Kind::LateResult];
        if !self.is_late(operation)
            || operations::time_of(transaction, &operation.id, self.attempt, &results)
                .await?
                .is_none()
        {
            self.apply(operation);
        }
        operations::save(transaction, operation).await
    }

    fn apply(&self, operation: &mut Draft) {
        let is_late = self.is_late(operation);
        operation.append(
            if is_late {
                Kind::LateResult
            } else {
                Kind::Result
            },
            self.attempt,
            self.entry,
        );
        // An attempt that was stopped adds no doubt to what the ledger found when it stopped it.
        if !(is_late && self.was_stopped)
            && operation
                .state
                .accepts(self.outcome, operation.holder == self.attempt)
        {
            let keeps_doubt = self.was_in_doubt && self.outcome != Outcome::Completed;
            operation.settle(
                if keeps_doubt {
                    State::Uncertain
                } else {
                    State::of(self.outcome)
                },
                self.entry,
            );
        }
    }

    fn is_late(&self, operation: &Draft) -> bool {
        operation.holder != self.attempt || operation.state != State::Running
    }
}

/// Ends an attempt as rejected, in case its start was committed though the database never said so.
///
/// Only this process knows that no handler began, so it keeps trying in the background. The
/// attempt's lease tells it from one that another process has started under the same number. A new
/// operation's id is enough for that.
pub(super) fn free_key(
    shared: &Arc<Shared>,
    key_digest: String,
    id: String,
    (attempt, lease): (i64, Option<Lease>),
) {
    let weak = Arc::downgrade(shared);
    tokio::spawn(async move {
        let entry = Entry {
            verdict: Some(Outcome::Rejected.as_str()),
            code: Some(LEDGER_UNAVAILABLE.to_owned()),
            ..Entry::default()
        };
        let (key_digest, id, entry) = (&key_digest, &id, &entry);
        let free = |mut transaction: Transaction| async move {
            // This waits for a commit that is still on its way.
            transaction.lock(&[key_digest]).await?;
            let is_ours = |found: &Draft| {
                found.id == *id
                    && found.holder == attempt
                    && lease.is_none_or(|lease| lease == found.lease)
            };
            if let Some(mut operation) = operations::by_key(&mut transaction, key_digest)
                .await?
                .filter(is_ours)
            {
                // Only a call that is safe to repeat starts while an earlier attempt is in doubt, so its key may be freed too.
                let ending = Ending {
                    attempt,
                    outcome: Outcome::Rejected,
                    entry,
                    was_stopped: false,
                    was_in_doubt: false,
                };
                ending.apply_once(&mut transaction, &mut operation).await?;
            }
            transaction.commit().await
        };
        while let Some(shared) = Shared::if_open(&weak)
            && shared
                .database
                .in_turn(key_digest, None, free)
                .await
                .is_err()
        {
            tokio::time::sleep(WAITS[1]).await;
        }
    });
}
