//! One principal's actions in a store: finds them, opens them and adds to their histories.
//!
//! The store refuses an event unless it follows the history that was read. So a decision that is
//! recorded with [`ActionLog::append`] was made on the whole history, even under a race.

use std::sync::Arc;
use std::time::SystemTime;

use axum::BoxError;

use super::action::{Action, ActionState};
use super::admit::Block;
use super::event::{Event, EventKind};
use super::principal::Principal;
use super::proposal::Proposal;
use super::store::{Approvals, DuplicateProposal, TooManyPending};
use super::unanswered::{CALL_ANSWERED, CALL_DEFERRED};
use crate::Outcome;
use crate::call::{Content, ToolResult};
use crate::codes::{DUPLICATE_OPERATION, TOO_MANY_PENDING_ACTIONS};

/// Past this many events, answers that send nothing are no longer recorded.
const MAX_EVENTS_WITH_BLOCKS: usize = 200;

/// Where a caller's actions are kept, and whose they are. An error is the result to give the caller.
#[derive(Clone)]
pub(crate) struct ActionLog {
    pub(crate) store: Arc<dyn Approvals>,
    pub(crate) principal: Principal,
    pub(crate) scope: String,
}

impl ActionLog {
    /// The caller's action with this id. Anyone else's looks like none, and its history shows the try.
    pub(super) async fn find(&self, id: &str) -> Result<Action, ToolResult> {
        let mut action = self.read(id).await?;
        let block = if action.proposal().principal != self.principal {
            Block::OtherPrincipal
        } else if action.proposal().scope != self.scope {
            Block::OtherScope
        } else {
            return Ok(action);
        };
        let _ = self.append_block(&mut action, block).await;
        Err(not_found())
    }

    pub(super) async fn read(&self, id: &str) -> Result<Action, ToolResult> {
        let found = self.store.get(id).await.map_err(store_failure)?;
        found.ok_or_else(not_found)
    }

    /// The action that `proposal` repeats, or else a new one for it.
    pub(super) async fn open(&self, mut proposal: Proposal) -> Result<Action, ToolResult> {
        loop {
            let mut inherited_callers = 0;
            match self.store.latest(&proposal).await.map_err(store_failure)? {
                Some(earlier) if is_repeated_by(&earlier, &proposal) => return Ok(earlier),
                Some(mut earlier) => {
                    // Otherwise a retry of that action and this new one could both have the effect.
                    let can_retry = earlier.state() == ActionState::Failed && earlier.is_open();
                    if can_retry && !self.append(&mut earlier, EventKind::Replaced).await? {
                        continue;
                    }
                    proposal.ordinal = earlier.proposal().ordinal.saturating_add(1);
                    // Callers that come back for the earlier action will find the new one. Unless
                    // the host proposes it, one of them has just done so.
                    let is_call = proposal.replaces.is_none();
                    inherited_callers = earlier.unanswered_callers().saturating_sub(is_call.into());
                }
                None => {}
            }
            if self.store.insert(&proposal).await.map_err(store_failure)? {
                let mut action = Action::new(proposal, Vec::new());
                for _ in 0..inherited_callers {
                    self.record_deferral(&mut action).await?;
                }
                return Ok(action);
            }
        }
    }

    /// Gives `false`, and appends nothing, if the action has changed since it was read.
    pub(super) async fn append(
        &self,
        action: &mut Action,
        kind: EventKind,
    ) -> Result<bool, ToolResult> {
        let event = Event::new(SystemTime::now(), kind);
        let appended = (self.store.append(action, &event).await).map_err(store_failure)?;
        action.events.extend(appended.then_some(event));
        Ok(appended)
    }

    /// Appends a fact that holds whatever else has happened.
    pub(super) async fn record(
        &self,
        action: &mut Action,
        kind: EventKind,
    ) -> Result<(), ToolResult> {
        while !self.append(action, kind.clone()).await? {
            *action = self.read(action.id()).await?;
        }
        Ok(())
    }

    /// As [`Self::append`], for a request that was turned down. A host that polls adds one event,
    /// not one for each try.
    pub(super) async fn append_block(
        &self,
        action: &mut Action,
        block: Block,
    ) -> Result<bool, ToolResult> {
        let kind = blocked(block.code());
        let is_repeat = action.events().last().is_some_and(|last| last.kind == kind);
        if is_repeat || is_full(action) {
            return Ok(true);
        }
        self.append(action, kind).await
    }

    /// As [`Self::append`], for a call that gets no final outcome and so may be repeated.
    pub(super) async fn append_deferral(&self, action: &mut Action) -> Result<bool, ToolResult> {
        if is_full(action) && action.unanswered_callers() > 1 {
            return Ok(true);
        }
        self.append(action, blocked(CALL_DEFERRED)).await
    }

    /// Records that a call got no final outcome, whatever else has happened.
    pub(super) async fn record_deferral(&self, action: &mut Action) -> Result<(), ToolResult> {
        while !self.append_deferral(action).await? {
            *action = self.read(action.id()).await?;
        }
        Ok(())
    }

    /// Records that a repeated call got the final outcome. If the store fails, the next repeat
    /// gets that outcome as well, which does no harm.
    pub(super) async fn record_answer(&self, action: &mut Action) {
        let _ = self.record(action, blocked(CALL_ANSWERED)).await;
    }
}

fn is_repeated_by(stored: &Action, proposal: &Proposal) -> bool {
    if proposal.replaces.as_deref() == Some(stored.id()) {
        return false;
    }
    let callers = stored.unanswered_callers();
    match stored.state() {
        ActionState::Running | ActionState::Uncertain => true,
        // An unused action from before the catalog asked for approval cannot stand in for one that waits.
        ActionState::Pending | ActionState::Ready => {
            stored.proposal().needs_approval == proposal.needs_approval
        }
        // The call still has to be made. Several callers retry it under the old key, which keeps
        // them to one effect. A call that needs approval is proposed anew.
        ActionState::Failed if stored.did_not_happen() => callers > 1 && !proposal.needs_approval,
        ActionState::Completed | ActionState::Failed => callers > 0,
        ActionState::Refused | ActionState::Expired | ActionState::Replaced => false,
    }
}

fn is_full(action: &Action) -> bool {
    action.events().len() >= MAX_EVENTS_WITH_BLOCKS
}

fn blocked(code: &str) -> EventKind {
    EventKind::Blocked { code: code.into() }
}

pub(super) fn not_found() -> ToolResult {
    ToolResult::rejected("not_found", "There is no such action.")
}

pub(super) fn store_failure(error: BoxError) -> ToolResult {
    if let Some(DuplicateProposal(body)) = error.downcast_ref() {
        return ToolResult {
            code: Some(DUPLICATE_OPERATION.to_owned()),
            ..ToolResult::new(Outcome::Rejected, Content::Text(body.clone()))
        };
    }
    if error.is::<TooManyPending>() {
        let message = "Too many actions, or too much data, would be waiting for approval. \
            A person must grant or refuse some before this one can be proposed.";
        return ToolResult::rejected(TOO_MANY_PENDING_ACTIONS, message);
    }
    tracing::error!(%error, "an action could not be recorded");
    let message = "The action could not be recorded, so this attempt did not run.";
    ToolResult {
        retry_after: Some(1),
        ..ToolResult::rejected("approvals_unavailable", message)
    }
}
