//! Brings an action up to date with its operation.
//!
//! An operation can be settled after its action's last attempt has ended: by a late result, by an
//! operator, or by a repeat of its key in another channel. None of those writes to the action.
//! Instead each read of an action compares the two, so no way of settling can be missed, and a
//! crash cannot fall between two writes.

use std::time::SystemTime;

use sqlx::Row;
use toolroute::__private::codes::{LATE_RESULT, OPERATION_KEY_REUSED, RECONCILED};
use toolroute::Outcome;
use toolroute::agent::{Action, ActionState, Event, EventKind};

use super::events::{time, to_column};
use crate::{Error, Ledger, State};

/// The scope of an action that the layer made. No agent has it, so none can resume such an action.
pub(crate) const REQUEST_SCOPE: &str = "request";

/// What the ledger knows of the operation under an action's key.
struct Operation {
    state: State,
    /// Whether each attempt that the action started has reached the ledger.
    has_every_attempt: bool,
    /// Whether an operator or reconciliation has judged it since the action's last attempt started.
    is_freshly_judged: bool,
}

/// The event that `action` lacks, if its operation has moved on. Call it after the action's events
/// were read, so that the operation is at least as new as they are.
pub(super) async fn missing_event(
    ledger: &Ledger,
    action: &Action,
    key_digest: &str,
) -> Result<Option<Event>, Error> {
    let starts: Vec<_> = (action.events().iter())
        .filter(|event| matches!(event.kind, EventKind::Started { .. }))
        .map(|event| event.at)
        .collect();
    let state = action.state();
    // Until the action is sent, or if its key was taken for other arguments, the operation under
    // that key is someone else's call.
    let Some(&last_start) = starts.last() else {
        return Ok(None);
    };
    if state == ActionState::Completed || action.events().iter().any(says_key_was_taken) {
        return Ok(None);
    }
    let row = sqlx::query(
        "SELECT s.state,
            (SELECT count(*) FROM toolroute_journal
             WHERE operation_id = s.operation_id AND kind = 'attempt' AND channel = 'agent'
                AND verdict <> 'duplicate') AS attempts,
            (SELECT count(*) FROM toolroute_journal
             WHERE operation_id = s.operation_id AND kind IN ('decision', 'reconciliation') AND recorded_at >= $2) AS judgements
         FROM toolroute_states s WHERE s.key_digest = $1",
    )
    .bind(key_digest)
    .bind(to_column(last_start))
    .fetch_optional(ledger.database().reader())
    .await?;
    let Some(row) = row else { return Ok(None) };
    let operation = Operation {
        state: row.try_get::<String, _>("state")?.parse()?,
        // The layer records a start and its attempt in one transaction.
        has_every_attempt: action.proposal().scope == REQUEST_SCOPE
            || row.try_get::<i64, _>("attempts")? >= starts.len() as i64,
        is_freshly_judged: row.try_get::<i64, _>("judgements")? > 0,
    };
    Ok(ending(state, &operation).map(|(outcome, code)| {
        let ended = EventKind::Ended {
            outcome,
            code: Some(code.to_owned()),
            replayed: true,
        };
        Event::new(SystemTime::now(), ended)
    }))
}

/// Moves the deadline of the layer's running attempt to the end of its lease, which is renewed
/// for as long as the handler runs. Nothing is stored.
pub(super) async fn with_present_deadline(
    ledger: &Ledger,
    action: Action,
    key_digest: &str,
) -> Result<Action, Error> {
    if action.proposal().scope != REQUEST_SCOPE || action.state() != ActionState::Uncertain {
        return Ok(action);
    }
    let lease = sqlx::query(
        "SELECT lease_until FROM toolroute_states WHERE key_digest = $1 AND state = 'running'",
    );
    let lease = lease.bind(key_digest);
    let Some(row) = lease.fetch_optional(ledger.database().reader()).await? else {
        return Ok(action);
    };
    let mut events = action.events().to_vec();
    if let Some(EventKind::Started { deadline }) = events.last_mut().map(|last| &mut last.kind) {
        *deadline = time(&row, "lease_until")?;
    }
    Ok(Action::new(action.proposal().clone(), events))
}

fn says_key_was_taken(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Ended { code: Some(code), .. } if code == OPERATION_KEY_REUSED)
}

/// The outcome and the code of the event that makes an action in `state` agree with `operation`.
///
/// "No effect" needs care: it may be the verdict on an earlier attempt, while a later one is still
/// on its way to the ledger.
fn ending(state: ActionState, operation: &Operation) -> Option<(Outcome, &'static str)> {
    use ActionState::{Failed, Running, Uncertain};

    let (happened, did_not_happen) = (
        (Outcome::Completed, RECONCILED),
        (Outcome::Failed, RECONCILED),
    );
    let (has_every_attempt, is_judged) = (operation.has_every_attempt, operation.is_freshly_judged);
    match (state, operation.state) {
        // A running attempt records its own end, unless its process has died and someone stepped in.
        (Running, State::Completed) => is_judged.then_some(happened),
        (Running, State::DidNotHappen) => {
            (is_judged && has_every_attempt).then_some(did_not_happen)
        }
        (_, State::Completed) => Some(happened),
        (Uncertain, State::DidNotHappen) => {
            (is_judged || has_every_attempt).then_some(did_not_happen)
        }
        (Uncertain, State::Rejected) => has_every_attempt.then_some(did_not_happen),
        (Uncertain, State::Failed) => Some((Outcome::Failed, LATE_RESULT)),
        // Its key was free, and another channel has sent it again.
        (Failed, State::Running | State::Uncertain) => Some((Outcome::Uncertain, LATE_RESULT)),
        _ => None,
    }
}
