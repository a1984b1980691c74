//! An action: a proposal that never changes, and the events that follow it.

use std::fmt;
use std::time::SystemTime;

use serde::Serialize;
use toolroute_model::json::{Json, quote};
use toolroute_model::mask::mask;

use super::Principal;
use crate::report::settles;
use crate::{CallContext, Operation, Outcome};

/// What was asked for. `Debug` shows no argument.
#[derive(Clone)]
#[non_exhaustive]
pub struct Proposal {
    /// The action's id. Later ones sort after earlier ones.
    pub id: String,
    /// Who proposed it, and alone can resume it.
    pub principal: Principal,
    /// The scope that it was proposed in, with its ids, as an opaque text. They choose the route.
    pub scope: String,
    /// The operation's name.
    pub operation: String,
    /// The exact arguments, as a JSON object with defaults filled in and private
    /// values in the clear. `None` once the store has deleted them.
    pub arguments: Option<String>,
    /// The key that the agent made, if the operation takes one.
    pub operation_key: Option<String>,
    /// The task and the purpose, as the host stated them.
    pub context: CallContext,
    /// Whether it waits for a person.
    pub needs_approval: bool,
    /// How many actions with the same subject came before it.
    pub ordinal: u32,
    /// The action that this one corrects or repeats.
    pub replaces: Option<String>,
    /// When it was proposed.
    pub at: SystemTime,
}

impl Proposal {
    /// A proposal with no arguments, which needs approval. A store sets the other fields.
    pub fn new(id: String, principal: Principal, operation: String, at: SystemTime) -> Self {
        Self {
            id,
            principal,
            scope: String::new(),
            operation,
            arguments: None,
            operation_key: None,
            context: CallContext::default(),
            needs_approval: true,
            ordinal: 0,
            replaces: None,
            at,
        }
    }

    /// The arguments with private values masked, for any view but the approver's.
    /// `operations` is `catalog::OPERATIONS`; `None` if it lacks this one.
    pub fn masked_arguments(&self, operations: &[Operation]) -> Option<String> {
        let entry = (operations.iter().find(|own| own.name() == self.operation))?.0;
        let arguments = Json::assume(self.arguments.as_deref()?);
        Some(mask(entry.types(), &entry.definition().input, arguments))
    }

    /// A text that is equal for calls with the same principal, scope, task, operation
    /// and arguments, however they are spelt. It holds private values: index its digest.
    pub fn subject(&self) -> String {
        let names = [
            self.principal.tenant(),
            self.principal.id(),
            &self.scope,
            self.context.task().unwrap_or_default(),
            &self.operation,
        ];
        let arguments = Json::assume(self.arguments.as_deref().unwrap_or("null"));
        format!("[{},{}]", names.map(quote).join(","), arguments.canonical())
    }
}

impl fmt::Debug for Proposal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Proposal")
            .field("id", &self.id)
            .field("operation", &self.operation)
            .finish_non_exhaustive()
    }
}

/// One step in an action's history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// When it happened.
    pub at: SystemTime,
    /// What happened.
    pub kind: EventKind,
}

impl Event {
    /// An event that happened at `at`.
    pub fn new(at: SystemTime, kind: EventKind) -> Self {
        Self { at, kind }
    }
}

/// What can happen to an action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A person granted it.
    Granted {
        /// Who decided.
        person: String,
        /// Where they decided, such as `console`.
        interface: String,
        /// From then on, nothing is sent under this grant.
        expires: SystemTime,
    },
    /// A person refused it.
    Refused {
        /// Who decided.
        person: String,
        /// Where they decided.
        interface: String,
    },
    /// Another proposal took its place.
    Replaced,
    /// The agent turned down an attempt to resume it. Nothing was sent.
    Blocked {
        /// Why, such as `grant_expired`.
        code: String,
    },
    /// An attempt is about to be sent.
    Started {
        /// If it has not ended by then, it is uncertain.
        deadline: SystemTime,
    },
    /// An attempt ended.
    Ended {
        /// How it ended.
        outcome: Outcome,
        /// The API's error code.
        code: Option<String>,
        /// Whether the answer was the stored one of an earlier attempt.
        replayed: bool,
    },
}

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
    /// It had no effect before its grant expired or its arguments were deleted.
    Expired,
    /// Another proposal took its place before it had an effect.
    Replaced,
}

/// A call that the agent has recorded, with its history as it was read.
#[derive(Clone, Debug)]
pub struct Action {
    proposal: Proposal,
    pub(super) events: Vec<Event>,
}

impl Action {
    /// For a store: a proposal with all its events, oldest first.
    pub fn new(proposal: Proposal, events: Vec<Event>) -> Self {
        Self { proposal, events }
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
        let now = SystemTime::now();
        let ends_it = |event: &Event| match event.kind {
            EventKind::Granted { expires, .. } => expires <= now,
            EventKind::Refused { .. } | EventKind::Replaced => true,
            _ => false,
        };
        self.proposal.arguments.is_none() || self.events.iter().any(ends_it)
    }

    pub(super) fn is_replaced(&self) -> bool {
        (self.events.iter()).any(|event| event.kind == EventKind::Replaced)
    }

    /// Whether an effect may exist that nothing has confirmed.
    pub(super) fn is_in_doubt(&self) -> bool {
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
        _ if state == ActionState::Uncertain && !settles(outcome, replayed) => state,
        Outcome::Rejected => state,
        Outcome::Failed => ActionState::Failed,
        Outcome::Completed => ActionState::Completed,
        Outcome::Uncertain => ActionState::Uncertain,
    }
}
