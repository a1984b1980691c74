//! What the agent's host may ask of an action that it names: to resume, revise or repeat it.

use axum::response::Response;
use toolroute::__private::ledger::{AgentCall, HostRequest};
use toolroute::Outcome;
use toolroute::agent::ActionState;

use super::answer::Refusal;
use super::intent::Intent;
use crate::record::action::{Origin, StoredAction};
use crate::shared::Shared;
use crate::store::actions;
use crate::store::database::Transaction;
use crate::{Caller, Error};

const NOT_FOUND: Refusal = Refusal::OfHost("not_found", "There is no such action.");
const REPLACED: Refusal =
    Refusal::OfHost("action_replaced", "Another proposal replaced this action.");
const UNAVAILABLE: Refusal = Refusal::OfHost(
    "action_unavailable",
    "This action's arguments have been deleted.",
);
const GRANT_EXPIRED: Refusal = Refusal::OfHost("grant_expired", "This action's grant has expired.");
const UNDECIDED: Refusal =
    Refusal::OfHost("action_expired", "No person decided this action in time.");
const COMPLETED: Refusal = Refusal::OfHost(
    "action_completed",
    "This action has already completed, so it cannot be revised.",
);
const CHANGED: Refusal = Refusal::OfHost(
    "arguments_changed",
    "This is not the call that was proposed. It needs a new proposal.",
);

/// The caller's action with this id. Anyone else's looks like none, and its history shows the try.
pub(super) async fn own_action(
    shared: &Shared,
    call: &AgentCall,
    id: &str,
    caller: &Caller,
) -> Result<Result<StoredAction, Response>, Error> {
    let database = &shared.database;
    let Some(action) = database
        .limited(async { actions::find(&mut database.snapshot().await?, id).await })
        .await?
    else {
        return Ok(Err(NOT_FOUND.response()));
    };
    let code = match &action.origin {
        _ if action.proposal.principal != caller.clone().into() => "wrong_principal",
        Origin::Scope(scope) if *scope != call.scope => "wrong_scope",
        _ => {
            let mut progress = call.progress();
            (progress.is_owner, progress.action_id) = (true, Some(id.to_owned()));
            return Ok(Ok(action));
        }
    };
    record_refusal(shared, id, code).await;
    Ok(Err(NOT_FOUND.response()))
}

/// Why the host's request goes no further, if the action's own record says so.
pub(super) fn objection(intent: &Intent, action: &StoredAction) -> Option<Refusal> {
    let (state, has_arguments) = (action.state(), action.proposal.arguments.is_some());
    match (&intent.agent()?.request, action.outcome()) {
        (HostRequest::Call, _) => None,
        (HostRequest::Revise(_), Some(Outcome::Uncertain)) => Some(from_record(action)),
        (HostRequest::Revise(_), Some(Outcome::Completed)) => Some(COMPLETED),
        (HostRequest::Revise(_), _) if action.is_replaced() => Some(REPLACED),
        (HostRequest::Revise(_) | HostRequest::Repeat(_), _) => {
            (!has_arguments).then_some(UNAVAILABLE)
        }
        (HostRequest::ResumeWith(_), _) if has_arguments && !intent.is_call_of(action) => {
            Some(CHANGED)
        }
        // Once an action has run, its outcome matters more than why it could not run again.
        (_, Some(_)) => (!intent.is_call_of(action)).then(|| from_record(action)),
        _ if state == ActionState::Refused => Some(Refusal::ApprovalRefused),
        _ if state == ActionState::Replaced => Some(REPLACED),
        _ if !has_arguments => Some(UNAVAILABLE),
        _ if state == ActionState::Expired => {
            Some(action.grant().map_or(UNDECIDED, |_| GRANT_EXPIRED))
        }
        _ => (!intent.is_call_of(action)).then_some(CHANGED),
    }
}

/// How an action that has run stands, without its response.
pub(super) fn from_record(action: &StoredAction) -> Refusal {
    match action.state() {
        ActionState::Running => Refusal::InProgress,
        _ => Refusal::Ended(action.outcome().unwrap_or(Outcome::Uncertain)),
    }
}

/// Adds to an action's history that a request was turned down. The request is refused whether or not this succeeds.
pub(super) async fn record_refusal(shared: &Shared, id: &str, code: &str) {
    let record = |mut transaction: Transaction| async move {
        if let Some(mut action) = actions::lock(&mut transaction, id).await? {
            actions::block(&mut transaction, &mut action, code).await?;
        }
        transaction.commit().await
    };
    if let Err(error) = shared.database.in_turn(id, None, record).await {
        tracing::warn!(%error, action_id = id, "a refused request could not be added to its action");
    }
}
