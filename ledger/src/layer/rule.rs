//! The one rule for repeats, in every channel.
//!
//! [`decide`] follows the rows of the table in docs/repeats.md from top to bottom. It does so in one
//! transaction, which holds the locks of the call's key, its effect, the call itself and its action.
//! So what it has read is still true when it commits.

use std::time::SystemTime;

use serde_json::json;
use toolroute::__private::codes::DUPLICATE_OPERATION;
use toolroute::__private::ledger::{Errand, HostRequest};
use toolroute::agent::ActionState;

use super::answer::Refusal;
use super::host;
use crate::record::action::{Origin, StoredAction};
use crate::record::effect::Twin;
use crate::store::calls::{self};
use crate::store::links::{self};
use crate::store::{actions, effects, operations};
use crate::{Error, State};

use super::case::{Case, Ruling};
use super::propose::{propose, supersede};

pub(super) async fn decide(case: &mut Case<'_>) -> Result<Ruling, Error> {
    let intent = case.intent;
    let mut names = vec![intent.key_digest.as_str()];
    names.extend(intent.effect.iter().map(|effect| effect.digest.as_str()));
    names.extend(intent.binding.iter().map(|binding| binding.digest.as_str()));
    case.transaction.lock(&names).await?;
    if let Some(effect) = &intent.effect {
        case.twins = effects::twins(&mut case.transaction, effect).await?;
    }

    // Row 1: the call has run, and its key or its channel says that this is that very call again.
    if let Some(ruling) = by_key(case).await? {
        return Ok(ruling);
    }
    let (named, replaced) = match by_errand(case).await? {
        Ok(actions) => actions,
        Err(ruling) => return Ok(ruling),
    };
    let replaced_id = replaced.as_ref().map(StoredAction::id);
    let action = action_of_call(case, named).await?;
    let action = action.filter(|action| Some(action.id()) != replaced_id);

    // Row 2: the call came while an earlier one was uncertain, and has had the API find that it happened.
    if let Some(asked) = case.asked {
        let earlier = operations::by_id(&mut case.transaction, asked.operation_id()).await?;
        if earlier.state == State::Completed && earlier.holder == asked.attempt {
            return case.hold(earlier).await;
        }
    }

    // Rows 2 and 3: an earlier operation stands in the way, unless a person or the host has allowed a repeat.
    if let Some(twin) = in_the_way(case, action.as_ref()) {
        if !twin.holds_up_the_call() {
            return case.refuse_duplicate(&twin, action).await;
        }
        let earlier = operations::by_id(&mut case.transaction, &twin.id).await?;
        return case.hold(earlier).await;
    }

    // Row 4: a refusal stands.
    let stands = |action: &&StoredAction| action.was_refused_within(case.layer.refusals_stand_for);
    if let Some(id) = action.as_ref().filter(stands).map(StoredAction::id) {
        case.tell_agent(id);
        let refusal = Refusal::ApprovalRefused.about(None, json!({ "action_id": id }));
        return Ok(Ruling::Answer(refusal));
    }

    // Rows 5 and 6: the call has an action that waits, or that may run. Rows 7 and 8: it gets a new one.
    let action = match action {
        Some(action) if can_serve(case, &action) => {
            supersede(case, replaced).await?;
            action
        }
        _ if !intent.needs_grant && intent.agent().is_none() => return case.start(None).await,
        previous => match propose(case, previous, replaced).await? {
            Some(action) => action,
            None => return Ok(Ruling::AnswerWithoutRecord(Refusal::TooManyPending)),
        },
    };
    match action.state() {
        ActionState::Ready => case.start(Some(&action)).await,
        _ => case.wait(action).await,
    }
}

/// Answers if the caller's key has an operation, or leads to one.
async fn by_key(case: &mut Case<'_>) -> Result<Option<Ruling>, Error> {
    let (intent, key) = (case.intent, &case.intent.key);
    if !intent.has_key {
        return Ok(None);
    }
    if let Some(own) = operations::by_key(&mut case.transaction, &intent.key_digest)
        .await?
        .filter(|own| own.state.holds_key())
    {
        let is_same_call = intent.is_call_under(key, &own);
        return case.answer_from(own, is_same_call, None).await.map(Some);
    }
    let Some((link, counts)) = links::find(&mut case.transaction, &intent.key_digest).await? else {
        return Ok(None);
    };
    if counts
        && let Some(target) = operations::by_key(&mut case.transaction, &link.target_digest).await?
    {
        let is_same_call = link.is_for(key, &intent.request_digest);
        let was_only_held_up = link.target_fingerprint.is_some() && is_same_call;
        if !(was_only_held_up && target.state.is_unsettled() && case.allowed().is_some()) {
            return case.answer_from(target, is_same_call, None).await.map(Some);
        }
    }
    case.link = Some(link);
    Ok(None)
}

/// Gives the action that the call's channel names for it, and the one that the host wants to replace.
/// If the named one has run and this caller has not yet been told so, that decides.
async fn by_errand(
    case: &mut Case<'_>,
) -> Result<Result<(Option<StoredAction>, Option<StoredAction>), Ruling>, Error> {
    let intent = case.intent;
    let in_task = match &intent.in_task {
        Some(digest) => calls::find(&mut case.transaction, digest).await?,
        None => None,
    };
    case.is_owed = in_task.as_ref().is_some_and(|known| known.is_owed);
    let id = match &intent.errand {
        Some(Errand::HeldRetry(id)) if intent.needs_grant => Some(id.as_str()),
        Some(Errand::Agent(call)) => call
            .request
            .action_id()
            .or(in_task.as_ref().map(|known| known.record_id.as_str())),
        _ => None,
    };
    let is_models_call = case.request() == Some(&HostRequest::Call);
    if let Some(id) = id.filter(|id| is_models_call && id.starts_with("op_")) {
        let holder = operations::by_id(&mut case.transaction, id).await?;
        let is_wanted = match holder.state.is_unsettled() {
            true => case.allowed().is_none(),
            false => case.is_owed,
        };
        return Ok(match holder.state.holds_key() && is_wanted {
            true => Err(case.answer_from(holder, true, None).await?),
            false => Ok((None, None)),
        });
    }
    let Some(action) = actions::lock(&mut case.transaction, id.unwrap_or_default()).await? else {
        return Ok(Ok((None, None)));
    };
    if let Some(refusal) = host::objection(intent, &action) {
        return Ok(Err(Ruling::Answer(refusal.response())));
    }
    if let Some(HostRequest::Revise(_) | HostRequest::Repeat(_)) = case.request() {
        return Ok(Ok((None, Some(action))));
    }
    // A task's row was made for this call, and still finds an action whose arguments are deleted.
    if !intent.is_call_of(&action) && (!is_models_call || action.outcome().is_none()) {
        return Ok(Ok((None, None)));
    }
    let is_in_doubt = action.outcome() == Some(toolroute::Outcome::Uncertain);
    if action.outcome().is_none() || is_models_call && !is_in_doubt && !case.is_owed {
        return Ok(Ok((Some(action), None)));
    }
    Ok(Err(match &action.operation {
        Some((id, _)) => {
            let operation = operations::by_id(&mut case.transaction, id).await?;
            case.answer_from(operation, true, Some(&action)).await?
        }
        None if is_in_doubt && intent.is_safe_to_repeat() && intent.is_call_of(&action) => {
            case.start(Some(&action)).await?
        }
        None => {
            case.owe(action.id(), Some(&action), is_in_doubt).await?;
            Ruling::Answer(host::from_record(&action).response())
        }
    }))
}

/// The named action while it is open, and else the latest that any channel made for this call.
async fn action_of_call(
    case: &mut Case<'_>,
    named: Option<StoredAction>,
) -> Result<Option<StoredAction>, Error> {
    let Some(binding) = case
        .intent
        .binding
        .as_ref()
        .filter(|_| case.intent.needs_grant)
    else {
        return Ok(named);
    };
    let Some(known) = calls::find(&mut case.transaction, &binding.digest).await? else {
        return Ok(named);
    };
    case.earlier_id = known.earlier_id;
    if named.as_ref().is_some_and(StoredAction::is_open) {
        return Ok(named);
    }
    let latest = actions::lock(&mut case.transaction, &known.record_id).await?;
    let is_usable = |action: &StoredAction| !action.is_open() || case.intent.is_call_of(action);
    Ok(latest.filter(is_usable).or(named))
}

/// The twin that keeps the call from running. One that holds it up comes before one that it duplicates.
fn in_the_way(case: &Case<'_>, action: Option<&StoredAction>) -> Option<Twin> {
    let hosts_repeat =
        action.filter(|action| action.is_open() && action.origin == Origin::HostsRepeat);
    let repeated_at = hosts_repeat.map(|action| action.proposal.at);
    let is_overridden =
        |twin: &Twin| case.is_hosts_repeat() || Some(twin.began.into()) <= repeated_at;
    let stands = |twin: &&Twin| {
        twin.refuses_duplicates && !(twin.state.is_unsettled() && is_overridden(twin))
    };
    let standing = case.twins.iter().filter(stands);
    let first = standing.min_by_key(|twin| !twin.holds_up_the_call());
    first.filter(|_| case.allowed().is_none()).cloned()
}

fn can_serve(case: &Case<'_>, action: &StoredAction) -> bool {
    // A grant can last longer than the time of `same_effect`. It must not run once that time has
    // ended if its approver cannot have known of the twin, or if it was refused as a duplicate.
    let is_outdated = action.grant().is_some_and(|grant| {
        let ran_since = |twin: &Twin| {
            twin.state == State::Completed && SystemTime::from(twin.ended) >= grant.at
        };
        case.twins.iter().any(ran_since)
            || action.was_blocked_with(DUPLICATE_OPERATION) && case.allowed().is_none()
    });
    // An action from before the catalog asked for approval cannot stand in for one that waits.
    action.is_open() && !is_outdated && (action.proposal.needs_approval || !case.intent.needs_grant)
}
