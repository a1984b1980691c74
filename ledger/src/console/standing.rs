//! Where an action stands, in a person's words.

use toolroute::__private::codes::DUPLICATE_OPERATION;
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
        } => Some(code.as_deref().unwrap_or_default()),
        EventKind::Blocked { code } if code == DUPLICATE_OPERATION => Some(code),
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
