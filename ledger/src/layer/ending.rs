//! Records how an attempt ended.

use std::time::Duration;

use toolroute::Outcome;

use crate::store::{Draft, Entry, Kind, Locked};
use crate::{Attempt, Error, Ledger, State};

/// The waits before each try after the first.
const WAITS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

pub(super) struct Ending<'a> {
    pub attempt: &'a Attempt,
    pub outcome: Outcome,
    pub entry: &'a Entry<'a>,
    /// Whether the ledger kept the attempt's local effect from being committed.
    pub was_stopped: bool,
}

impl Ending<'_> {
    /// Says whether it is durable. `started` is the operation as this attempt's start left it.
    pub(super) async fn record(&self, ledger: &Ledger, started: Draft) -> bool {
        let id = self.attempt.operation_id();
        if self.outcome == Outcome::Uncertain {
            tracing::warn!(
                operation_id = id,
                name = started.name,
                "an attempt ended uncertain"
            );
        }
        let (mut recorded, mut waits) = (
            self.record_with_others(ledger, started).await,
            WAITS.into_iter(),
        );
        while let Err(error) = recorded {
            tracing::error!(%error, operation_id = id, "a result could not be recorded");
            let Some(wait) = waits.next() else {
                return false;
            };
            tokio::time::sleep(wait).await;
            recorded = self.record_alone(ledger).await;
        }
        true
    }

    async fn record_with_others(&self, ledger: &Ledger, mut started: Draft) -> Result<(), Error> {
        self.apply(&mut started);
        match ledger.0.batches.finish(started).await? {
            Some(_) => Ok(()),
            None => self.record_alone(ledger).await,
        }
    }

    async fn record_alone(&self, ledger: &Ledger) -> Result<(), Error> {
        let mut operation = Locked::by_id(ledger.database(), self.attempt.operation_id()).await?;
        // An earlier try may have committed, though its answer was lost.
        if self.is_late(&operation) && operation.has_result_of(self.number()).await? {
            return Ok(());
        }
        self.apply(&mut operation);
        operation.commit().await.map(drop)
    }

    fn apply(&self, operation: &mut Draft) {
        let is_late = self.is_late(operation);
        let kind = if is_late {
            Kind::LateResult
        } else {
            Kind::Result
        };
        operation.append(kind, self.number(), self.entry);
        // An attempt that was stopped adds no doubt to what the ledger found when it stopped it.
        let is_holder = operation.holder == self.number();
        if !(is_late && self.was_stopped) && operation.state.accepts(self.outcome, is_holder) {
            operation.settle(State::of(self.outcome), self.entry);
        }
    }

    fn is_late(&self, operation: &Draft) -> bool {
        operation.holder != self.number() || operation.state != State::Running
    }

    fn number(&self) -> i64 {
        self.attempt.number().cast_signed()
    }
}
