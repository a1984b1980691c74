//! Turns a call into a new action.

use toolroute::__private::ledger::HostRequest;
use toolroute::agent::{EventKind, Proposal};
use toolroute_model::json::Json;

use crate::Error;
use crate::record::action::{Origin, StoredAction, key_digest_of};
use crate::record::digest::{new_id, random_key};
use crate::record::time::Timestamp;
use crate::store::calls::{self};
use crate::store::{actions, backlog};

use super::case::Case;

/// Ends an action whose place another takes, so that only one of them can run.
pub(super) async fn supersede(
    case: &mut Case<'_>,
    action: Option<StoredAction>,
) -> Result<(), Error> {
    let is_revision = matches!(case.request(), Some(HostRequest::Revise(_)));
    match action.filter(|action| {
        action.is_open()
            || is_revision && Some(action.id()) == case.request().and_then(HostRequest::action_id)
    }) {
        Some(mut action) => {
            actions::append(&mut case.transaction, &mut action, EventKind::Replaced).await
        }
        None => Ok(()),
    }
}

/// Stores a new action for the call. `None` if its principal would then have too much waiting.
pub(super) async fn propose(
    case: &mut Case<'_>,
    previous: Option<StoredAction>,
    replaced: Option<StoredAction>,
) -> Result<Option<StoredAction>, Error> {
    let (intent, settings) = (case.intent, &case.layer.shared.settings);
    let (binding, now) = (
        intent.binding.as_ref().ok_or_else(Error::damaged)?,
        Timestamp(case.transaction.now).into(),
    );
    let mut proposal = Proposal::new(
        new_id("act")?,
        intent.caller.clone().into(),
        intent.tool.name().to_owned(),
        now,
    );
    proposal.needs_approval = intent.needs_grant;
    proposal.expires = now
        .checked_add(case.layer.actions_last_for)
        .filter(|_| intent.needs_grant);
    proposal.request = Some(binding.request.clone());
    proposal.arguments = Some(match intent.agent().filter(|_| binding.has_opaque_body) {
        Some(agent) => Json::assume(&agent.progress().arguments)
            .canonical()
            .into_owned(),
        None => binding.arguments.clone(),
    });
    let is_key_taken = previous
        .as_ref()
        .is_some_and(|previous| previous.key() == intent.key);
    proposal.operation_key = Some(if intent.needs_grant || is_key_taken {
        random_key()?
    } else {
        intent.key.clone()
    });
    // These have their private values masked, and are cut to size.
    if let Some(task) = &intent.details.task {
        proposal.context = proposal.context.with_task(task.as_str());
    }
    if let Some(purpose) = &intent.details.purpose {
        proposal.context = proposal.context.with_purpose(purpose.as_str());
    }
    proposal.replaces = match (&replaced, previous.as_ref().filter(|_| intent.needs_grant)) {
        (Some(replaced), _) => Some(replaced.id().to_owned()),
        (None, Some(previous)) if previous.outcome().is_some() || previous.is_open() => {
            Some(previous.id().to_owned())
        }
        // An action that never ran passes on what it was a repeat of.
        (None, previous) => previous.and_then(|previous| previous.proposal.replaces.clone()),
    };
    let action = StoredAction {
        origin: if case.is_hosts_repeat() {
            Origin::HostsRepeat
        } else {
            Origin::Call
        },
        key_ids: intent
            .effect
            .as_ref()
            .map(|effect| effect.key_ids.clone())
            .unwrap_or_default(),
        key_digest: key_digest_of(&proposal),
        events: Vec::new(),
        operation: None,
        proposal,
        now,
    };
    let ran = |action: &StoredAction| Some(action.outcome().and(action.operation.clone())?.0);
    let repeated = replaced.as_ref().filter(|_| case.is_hosts_repeat());
    case.earlier_id = (previous.as_ref().and_then(ran))
        .or(repeated.and_then(ran))
        .or(case.earlier_id.take());
    supersede(case, previous).await?;
    supersede(case, replaced).await?;
    actions::insert(&mut case.transaction, &action, intent.likeness.as_deref()).await?;
    if !intent.needs_grant {
        return Ok(Some(action));
    }
    calls::bind(
        &mut case.transaction,
        &binding.digest,
        action.id(),
        case.earlier_id.as_deref(),
    )
    .await?;
    let (count, bytes) =
        backlog::pending_of(&mut case.transaction, &action.proposal.principal).await?;
    Ok(
        (count <= settings.max_pending_actions && bytes <= settings.max_pending_bytes)
            .then_some(action),
    )
}
