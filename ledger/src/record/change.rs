//! One entry of the feed.

use serde::Serialize;

use super::state::State;
use super::time::Timestamp;

/// One change. It holds ids and names, and no argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its place in the feed. Ask for the changes after it to go on.
    pub cursor: i64,
    /// When it was recorded.
    pub at: Timestamp,
    /// Whose action or operation it is.
    pub tenant: String,
    /// The id of the action or the operation.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// What happened.
    pub kind: ChangeKind,
}

/// What happened to an action or an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// An operation entered this state.
    Operation(State),
    /// A new action waits for a person.
    ActionPending,
    /// The agent made an action that needs no approval.
    ActionProposed,
    /// A person granted an action.
    ActionGranted,
    /// A person refused an action, or withdrew its grant.
    ActionRefused,
    /// Another proposal took an action's place.
    ActionReplaced,
    /// A pending action, or a grant, ran out unused.
    ActionExpired,
    /// An attempt of an action began.
    ActionStarted,
    /// An attempt of an action ended, or was settled. The action says how.
    ActionEnded,
}
