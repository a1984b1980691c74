//! An action, and the state that its history adds up to.

use std::time::SystemTime;

use serde::Serialize;

use super::event::{Event, EventKind};
use super::proposal::Proposal;
use crate::doubt::settles_doubt;
use crate::{Operation, Outcome};

/// Where an action stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionState {
    /// It waits for a person.
    Pending,
    /// It is granted or needs no approval, and has had no effect.
    Ready,
    /// An attempt is under way.
    Running,
    /// An effect may exist.
    Uncertain,
    /// It ran, and succeeded.
    Completed,
    /// It was sent, and the failure is definite. With a key it can be resumed: a
    /// failure from before the key was recorded, such as a rate limit, then runs afresh.
    Failed,
    /// A person refused it.
    Refused,
    /// It had no effect before it or its grant expired, or its arguments were deleted.
    Expired,
    /// Another proposal took its place before it had an effect.
    Replaced,
}

/// A recorded call and what has happened to it since. It is a snapshot: read it again to see
/// later events.
///
/// It serializes with its state and its events, and without its operation key, its task and its
/// purpose. Its arguments are masked, or left out if it lacks its [catalog](Self::with_catalog).
#[derive(Clone, Debug)]
pub struct Action {
    proposal: Proposal,
    pub(super) events: Vec<Event>,
    pub(super) operation: Option<Operation>,
}

impl Action {
    /// For a store: a proposal with all its events, oldest first.
    pub fn new(proposal: Proposal, events: Vec<Event>) -> Self {
        Self {
            proposal,
            events,
            operation: None,
        }
    }

    /// Lets it serialize with its masked arguments. `operations` is `catalog::OPERATIONS`.
    /// A ledger does this for the operations of its layers.
    #[must_use]
    pub fn with_catalog(self, operations: &[Operation]) -> Self {
        let is_called = |known: &Operation| known.name() == self.proposal.operation;
        Self {
            operation: operations.iter().copied().find(is_called),
            ..self
        }
    }

    /// The id by which it is decided and resumed.
    pub fn id(&self) -> &str {
        &self.proposal.id
    }

    /// What was asked for.
    pub fn proposal(&self) -> &Proposal {
        &self.proposal
    }

    /// What has happened since, oldest first.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Where it stands now.
    pub fn state(&self) -> ActionState {
        let mut state = match self.proposal.needs_approval {
            true => ActionState::Pending,
            false => ActionState::Ready,
        };
        // The deadline of an attempt that has not ended.
        let mut unanswered = None;
        for event in &self.events {
            state = match (&event.kind, state) {
                (_, ActionState::Completed) => return state,
                (EventKind::Granted { .. }, ActionState::Pending) => ActionState::Ready,
                (EventKind::Refused { .. }, _) | (EventKind::Replaced, ActionState::Refused) => {
                    ActionState::Refused
                }
                (EventKind::Replaced, _) => ActionState::Replaced,
                (EventKind::Started { deadline }, _) => match unanswered.replace(*deadline) {
                    Some(_) => ActionState::Uncertain,
                    None => state,
                },
                (
                    &EventKind::Ended {
                        outcome, replayed, ..
                    },
                    _,
                ) => {
                    unanswered = None;
                    after_attempt(state, outcome, replayed)
                }
                _ => state,
            };
        }
        match (state, unanswered) {
            (ActionState::Completed, _) => state,
            (_, Some(deadline)) if SystemTime::now() < deadline => ActionState::Running,
            (_, Some(_)) => ActionState::Uncertain,
            (ActionState::Pending | ActionState::Ready, _) if self.has_lapsed() => {
                ActionState::Expired
            }
            _ => state,
        }
    }

    /// Whether nothing more may be sent: its arguments are gone, or its grant has expired or been
    /// taken back. The late end of an attempt can change the state, but never this.
    pub(super) fn has_lapsed(&self) -> bool {
        let ends_it =
            |event: &Event| matches!(event.kind, EventKind::Refused { .. } | EventKind::Replaced);
        self.proposal.arguments.is_none()
            || self.has_expired_grant()
            || self.has_expired_undecided()
            || self.events.iter().any(ends_it)
    }

    pub(super) fn has_expired_grant(&self) -> bool {
        let now = SystemTime::now();
        (self.events.iter())
            .any(|event| matches!(event.kind, EventKind::Granted { expires, .. } if expires <= now))
    }

    pub(super) fn has_expired_undecided(&self) -> bool {
        let is_grant = |event: &Event| matches!(event.kind, EventKind::Granted { .. });
        (self.proposal.expires).is_some_and(|expires| expires <= SystemTime::now())
            && !self.events.iter().any(is_grant)
    }

    pub(super) fn is_replaced(&self) -> bool {
        (self.events.iter()).any(|event| event.kind == EventKind::Replaced)
    }

    /// Whether an effect may exist that nothing has confirmed.
    pub(crate) fn is_in_doubt(&self) -> bool {
        matches!(self.state(), ActionState::Running | ActionState::Uncertain)
    }

    /// Whether it has had no effect, and `resume` could yet give it one. Only such an action can be refused.
    pub fn is_open(&self) -> bool {
        let can_retry = self.proposal.operation_key.is_some() && !self.has_lapsed();
        self.is_unused() || self.state() == ActionState::Failed && can_retry
    }

    /// Whether it waits for a decision, or for an attempt that gets through.
    pub(super) fn is_unused(&self) -> bool {
        matches!(self.state(), ActionState::Pending | ActionState::Ready)
    }
}

fn after_attempt(state: ActionState, outcome: Outcome, replayed: bool) -> ActionState {
    match outcome {
        _ if state == ActionState::Uncertain && !settles_doubt(outcome, replayed) => state,
        Outcome::Rejected => state,
        Outcome::Failed => ActionState::Failed,
        Outcome::Completed => ActionState::Completed,
        Outcome::Uncertain => ActionState::Uncertain,
    }
}
