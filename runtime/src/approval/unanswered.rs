//! Counts the callers that have not yet been told how an action ended.
//!
//! A caller that was told to wait, or that the outcome is uncertain, comes back with the same call.
//! If the action has ended by then and that call became a new action, the effect would happen
//! twice. So the history records each such answer, and the call stays the same action until its
//! caller has the final outcome.

use std::time::{Duration, SystemTime};

use super::action::Action;
use super::event::{Event, EventKind};
use crate::Outcome;
use crate::codes::{LATE_RESULT, OPERATION_IN_PROGRESS, OPERATION_UNCERTAIN, RECONCILED};

/// The code of the event that says that a call got no final outcome.
pub(super) const CALL_DEFERRED: &str = "call_deferred";
/// The code of the event that says that the repeat of such a call got it.
pub(super) const CALL_ANSWERED: &str = "call_answered";
pub(super) const ACTION_COMPLETED: &str = "action_completed";
pub(super) const ACTION_FAILED: &str = "action_failed";

/// Three deferred calls may be three callers, or one that asked three times, so each is counted.
/// Once one of them has the final outcome, the others are expected for only this long.
const TIME_FOR_DUPLICATES: Duration = Duration::from_secs(10 * 60);

/// What a history, read from its start, says about those who wait for the outcome.
#[derive(Default)]
struct Callers {
    /// The calls that got no final outcome, less the repeats that did. Resuming the action answers
    /// none of them, because a host need not show that answer to its model.
    deferred: usize,
    first_answer: Option<SystemTime>,
    /// Whether the action was in doubt, and neither a call nor a resume has got its outcome since.
    is_untold: bool,
    /// An attempt that was already running when the host was told to wait answers someone else.
    attempt_came_later: bool,
}

impl Callers {
    fn read(&mut self, event: &Event, needs_approval: bool) {
        match &event.kind {
            EventKind::Started { .. } => self.attempt_came_later = true,
            EventKind::Blocked { code } => match code.as_str() {
                CALL_DEFERRED => (self.deferred, self.first_answer) = (self.deferred + 1, None),
                CALL_ANSWERED => {
                    let answers_host = std::mem::take(&mut self.is_untold) && needs_approval;
                    self.deferred = self.deferred.saturating_sub((!answers_host).into());
                    self.first_answer.get_or_insert(event.at);
                }
                OPERATION_IN_PROGRESS | OPERATION_UNCERTAIN => {
                    (self.is_untold, self.attempt_came_later) = (true, false);
                }
                ACTION_COMPLETED | ACTION_FAILED => self.is_untold = false,
                _ => {}
            },
            EventKind::Ended { outcome, code, .. } => match (outcome, code.as_deref()) {
                (Outcome::Uncertain, _) | (_, Some(RECONCILED | LATE_RESULT)) => {
                    self.is_untold = true;
                }
                (Outcome::Completed | Outcome::Failed, _) if self.attempt_came_later => {
                    self.is_untold = false;
                }
                _ => {}
            },
            _ => {}
        }
    }
}

impl Action {
    /// How many repeats of the call are still owed this action's final outcome.
    pub(super) fn unanswered_callers(&self) -> usize {
        let mut callers = Callers::default();
        for event in self.events() {
            callers.read(event, self.proposal().needs_approval);
        }
        let is_long_ago = |at: SystemTime| at.elapsed().is_ok_and(|age| age > TIME_FOR_DUPLICATES);
        if callers.first_answer.is_some_and(is_long_ago) {
            callers.deferred = 0;
        }
        match self.proposal().needs_approval {
            // Its attempts are the host's, whose doubt reaches a model without a deferred call.
            true => callers.deferred + usize::from(callers.is_untold),
            false => callers.deferred.max(callers.is_untold.into()),
        }
    }

    /// Whether its last attempt was in doubt, and is now known to have had no effect.
    pub(super) fn did_not_happen(&self) -> bool {
        let last_end = self
            .events()
            .iter()
            .rev()
            .find_map(|event| match &event.kind {
                EventKind::Ended { outcome, code, .. } => Some((*outcome, code.as_deref())),
                _ => None,
            });
        last_end == Some((Outcome::Failed, Some(RECONCILED)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::principal::Principal;
    use super::super::proposal::Proposal;
    use super::*;

    #[test]
    fn only_the_first_answer_is_owed_without_a_time_limit() {
        let owed = |codes: &[&str], minutes_ago: u64| {
            let at = SystemTime::now() - Duration::from_secs(60 * minutes_ago);
            let event = |&code: &&str| Event::new(at, EventKind::Blocked { code: code.into() });
            let proposal = Proposal::new("a".into(), Principal::new("t", "p"), "o".into(), at);
            Action::new(proposal, codes.iter().map(event).collect()).unanswered_callers()
        };

        assert_eq!(owed(&[CALL_DEFERRED, CALL_DEFERRED], 600), 2);
        assert_eq!(owed(&[CALL_DEFERRED, CALL_DEFERRED, CALL_ANSWERED], 9), 1);
        assert_eq!(owed(&[CALL_DEFERRED, CALL_DEFERRED, CALL_ANSWERED], 11), 0);
    }
}
