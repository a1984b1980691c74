//! Where an action stands, in a person's words.

use toolroute::__private::codes::{APPROVAL_REQUIRED, RECONCILED};
use toolroute::Outcome;
use toolroute::agent::{Action, ActionState, EventKind};

/// The API's code, if its latest try was turned down with no effect. The code may be empty.
pub(super) fn rejection(action: &Action) -> Option<&str> {
    if !matches!(action.state(), ActionState::Ready | ActionState::Expired) {
        return None;
    }
    let mut events = action.events().iter().rev();
    events.find_map(|event| match &event.kind {
        EventKind::Ended {
            outcome: Outcome::Rejected,
            code,
            ..
        } => Some(code.as_deref().unwrap_or_default()).filter(|code| *code != RECONCILED),
        // These codes say that the request was wrong or came at the wrong time, and not that the API refused it.
        EventKind::Blocked { code } => {
            let kinds = [
                "wrong_",
                "action_",
                "arguments_",
                "call_",
                "grant_",
                "ledger_",
                "operation_",
                APPROVAL_REQUIRED,
            ];
            Some(code.as_str()).filter(|code| !kinds.iter().any(|kind| code.starts_with(kind)))
        }
        _ => None,
    })
}

/// The word for its badge.
pub(super) fn word(action: &Action) -> &'static str {
    let mut events = action.events().iter();
    let was_granted = events.any(|event| matches!(event.kind, EventKind::Granted { .. }));
    match action.state() {
        _ if rejection(action).is_some() => "tried_and_refused",
        ActionState::Pending => "pending",
        ActionState::Ready if was_granted => "granted",
        ActionState::Ready => "ready",
        ActionState::Running => "running",
        ActionState::Uncertain => "uncertain",
        ActionState::Completed => "completed",
        ActionState::Failed => "failed",
        ActionState::Refused if was_granted => "withdrawn",
        ActionState::Refused => "refused",
        ActionState::Expired => "expired",
        ActionState::Replaced => "replaced",
        _ => "unknown",
    }
}
