//! The events of an action's history.
//!
//! Users' own stores keep these, so no variant may gain a field, and a new variant may be
//! written only where a user asks for it.

use std::time::SystemTime;

use crate::Outcome;

/// One step in an action's history. It serializes as `at`, a `kind` such as `granted`, and that kind's fields.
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
    /// The agent answered a caller. This event sends nothing, and changes no state.
    Blocked {
        /// Why the agent turned the caller down, such as `grant_expired`. Or, for a model's call:
        /// `call_deferred` if it got no final outcome, and `call_answered` when its repeat did.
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
