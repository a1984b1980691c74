//! Decides whether an action may be sent now, and what its caller is told if not.

use toolroute_model::json::Json;

use super::action::{Action, ActionState};
use super::arguments;
use super::unanswered::{ACTION_COMPLETED, ACTION_FAILED};
use crate::call::ToolResult;
use crate::codes::{
    APPROVAL_REFUSED, APPROVAL_REQUIRED, OPERATION_IN_PROGRESS, OPERATION_UNCERTAIN,
};
use crate::{Idempotency, Operation, Outcome};

/// Why nothing is sent.
#[derive(Clone, Copy)]
pub(super) enum Block {
    Pending,
    Refused,
    GrantExpired,
    Undecided,
    Replaced,
    ArgumentsChanged,
    Unavailable,
    OtherPrincipal,
    OtherScope,
    Running,
    Uncertain,
    Completed,
    Failed,
    CompletedBeforeRevision,
}

impl Block {
    /// The reason that the action's own state gives.
    pub(super) fn of(action: &Action) -> Self {
        match action.state() {
            ActionState::Pending => Self::Pending,
            ActionState::Running => Self::Running,
            ActionState::Uncertain => Self::Uncertain,
            ActionState::Completed => Self::Completed,
            ActionState::Failed => Self::Failed,
            ActionState::Refused => Self::Refused,
            ActionState::Replaced => Self::Replaced,
            ActionState::Expired if action.has_expired_grant() => Self::GrantExpired,
            ActionState::Expired if action.has_expired_undecided() => Self::Undecided,
            ActionState::Expired | ActionState::Ready => Self::Unavailable,
        }
    }

    pub(super) fn code(self) -> &'static str {
        self.code_and_message().0
    }

    /// An action that has been sent answers with its own outcome. "Rejected" would say that it
    /// never ran.
    pub(super) fn result(self) -> ToolResult {
        let (outcome, replayed) = match self {
            Self::Running | Self::Uncertain => (Outcome::Uncertain, false),
            Self::Completed => (Outcome::Completed, true),
            Self::Failed => (Outcome::Failed, true),
            _ => (Outcome::Rejected, false),
        };
        let (code, message) = self.code_and_message();
        ToolResult {
            outcome,
            replayed,
            ..ToolResult::rejected(code, message)
        }
    }

    fn code_and_message(self) -> (&'static str, &'static str) {
        match self {
            Self::Pending => (APPROVAL_REQUIRED, "No person has granted this action."),
            Self::Refused => (APPROVAL_REFUSED, "A person refused this action."),
            Self::GrantExpired => ("grant_expired", "This action's grant has expired."),
            Self::Undecided => ("action_expired", "No person decided this action in time."),
            Self::Replaced => ("action_replaced", "Another proposal replaced this action."),
            Self::ArgumentsChanged => (
                "arguments_changed",
                "These are not the arguments that were proposed. They need a new proposal.",
            ),
            Self::Unavailable => (
                "action_unavailable",
                "This action's tool is no longer offered, or its arguments have been deleted.",
            ),
            Self::OtherPrincipal => ("wrong_principal", "Another principal proposed this action."),
            Self::OtherScope => ("wrong_scope", "This action was proposed in another scope."),
            Self::Running => (OPERATION_IN_PROGRESS, "This action is running."),
            Self::Uncertain => (OPERATION_UNCERTAIN, "This action may have taken effect."),
            Self::Completed => (
                ACTION_COMPLETED,
                "This action has already completed. Its response cannot be shown again.",
            ),
            Self::Failed => (
                ACTION_FAILED,
                "This action was already sent, and it failed.",
            ),
            Self::CompletedBeforeRevision => (
                ACTION_COMPLETED,
                "This action has already completed, so it cannot be revised.",
            ),
        }
    }
}

/// Gives the operation and the arguments to send. `operation` is `None` if the caller is no longer
/// offered the action's tool. `expected` is the caller's own copy of the arguments.
pub(super) fn admit<'a>(
    action: &'a Action,
    operation: Option<Operation>,
    expected: Option<&str>,
) -> Result<(Operation, Json<'a>), Block> {
    let (proposal, state) = (action.proposal(), action.state());
    // Once an action has been sent, its outcome matters more than why it cannot be sent again.
    let blocked = |reason| match state {
        ActionState::Completed | ActionState::Failed => Block::of(action),
        _ if action.is_in_doubt() => Block::of(action),
        _ => reason,
    };
    let operation = operation.ok_or_else(|| blocked(Block::Unavailable))?;
    let stored = (proposal.arguments.as_deref()).ok_or_else(|| Block::of(action))?;
    let key = proposal.operation_key.as_deref();
    let approved = Json::assume(stored);
    let is_approved = |text| {
        let exact = arguments::parse(text).and_then(|json| arguments::exact(operation, json, key));
        exact.is_ok_and(|exact| Json::assume(&exact).canonical() == approved.canonical())
    };

    if operation.0.definition().needs_approval_for(approved) && !proposal.needs_approval {
        return Err(blocked(Block::Pending));
    }
    // The stored arguments are checked too: a later catalog may fill in a default that no one saw.
    if !is_approved(stored) {
        return Err(blocked(Block::ArgumentsChanged));
    }
    if expected.is_some_and(|expected| !is_approved(expected)) {
        return Err(Block::ArgumentsChanged);
    }
    let is_safe_to_repeat = operation.is_read() || operation.idempotency() == Idempotency::Natural;
    let may_be_sent = match state {
        ActionState::Ready => true,
        ActionState::Uncertain => key.is_some() || is_safe_to_repeat,
        ActionState::Completed | ActionState::Failed => key.is_some(),
        _ => false,
    };
    match may_be_sent && !action.has_lapsed() {
        true => Ok((operation, approved)),
        false => Err(Block::of(action)),
    }
}
