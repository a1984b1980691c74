//! Finds the key under which a call belongs: its own, or that of a granted action. Without a
//! grant that it needs, the call becomes an action.
//!
//! Nothing here holds a lock. `admit` checks again what a start rests on.

use std::time::{Duration, Instant, SystemTime};

use axum::response::Response;
use toolroute::__private::{PendingApproval, codes};
use toolroute::agent::{Action, ActionState, EventKind, Proposal};

use super::admit::{Admission, Detour, Under};
use super::binding::Binding;
use super::intent::Intent;
use super::need::Need;
use super::settings::LedgerLayer;
use crate::approvals::{Insertion, REQUEST_SCOPE, live_approver};
use crate::digest::{new_id, random_uuid};
use crate::refusal::Refusal;
use crate::store::Precedent;
use crate::{Error, ErrorKind};

/// A round ends without an answer only if another call or a person has just changed something.
const MAX_ROUNDS: usize = 16;

type Step = Result<Result<Admission, Detour>, Error>;

impl LedgerLayer {
    pub(super) async fn decide(&self, intent: &Intent) -> Result<Admission, Error> {
        if !matches!(intent.need, Need::Person(_) | Need::Impossible)
            && let Some(admission) = self.admit_new(intent).await?
        {
            return Ok(admission);
        }
        for _ in 0..MAX_ROUNDS {
            // What a key already stands for comes first, so a retry never troubles a person.
            let mut step = match (&intent.need, intent.has_key) {
                (Need::Person(_), false) => Err(Detour::NeedsGrant),
                _ => self.admit(intent, Under::OwnKey).await?,
            };
            if let Err(Detour::Linked(link)) = &step {
                step = self.admit(intent, Under::Link(link)).await?;
            }
            if let (Err(Detour::NeedsGrant), Need::Person(binding)) = (&step, &intent.need) {
                step = self.seek_grant(intent, binding).await?;
            }
            match step {
                Ok(admission) => return Ok(admission),
                Err(Detour::Duplicate(original)) => {
                    return Ok(Admission::Answer(
                        self.refuse_duplicate(intent, &original).await,
                    ));
                }
                Err(Detour::Linked(_) | Detour::NeedsGrant | Detour::Outdated) => {}
            }
        }
        let message = "a call's records kept changing while it was admitted";
        Err(Error::new(ErrorKind::Conflict, message))
    }

    async fn seek_grant(&self, intent: &Intent, binding: &Binding) -> Step {
        let latest = self.ledger.bound_action(&binding.digest).await?;
        let known =
            (latest.as_ref()).filter(|action| binding.is_of(action.proposal(), &intent.caller));
        let precedent = self.ledger.precedent_of(intent.effect.as_ref()).await?;
        if let Some(action) = known {
            let is_usable = covers_the_call(action, &precedent);
            if let Some(key) = (action.proposal().operation_key.as_ref()).filter(|_| is_usable) {
                let step = self
                    .admit(intent, Under::Action(action, key, binding))
                    .await?;
                if matches!(step, Err(Detour::Duplicate(_))) {
                    (self
                        .ledger
                        .block_action(action.id(), codes::DUPLICATE_OPERATION))
                    .await;
                }
                return Ok(step);
            }
            if was_refused_within(action, self.refusals_stand_for) {
                let members = [("action_id", action.id())];
                return answer(Refusal::ApprovalRefused.response_with(&members));
            }
        }
        if let Precedent::Original(original) = precedent {
            return Ok(Err(Detour::Duplicate(original)));
        }
        if let Some(action) = known.filter(|action| action.state() == ActionState::Pending) {
            return self.ask_for(action, intent).await;
        }
        let proposal = self.propose(intent, binding, latest.as_ref())?;
        let previous = latest.as_ref().map(Action::id);
        match (self
            .ledger
            .bind_action(&binding.digest, previous, &proposal))
        .await?
        {
            Insertion::Stored => {
                self.ask_for(&Action::new(proposal, Vec::new()), intent)
                    .await
            }
            Insertion::Duplicate => Ok(Err(Detour::Outdated)),
            Insertion::OverLimit => answer(Refusal::TooManyPending.response(None)),
        }
    }

    fn propose(
        &self,
        intent: &Intent,
        binding: &Binding,
        previous: Option<&Action>,
    ) -> Result<Proposal, Error> {
        let (now, name) = (SystemTime::now(), binding.operation.name().to_owned());
        let mut proposal = Proposal::new(new_id("act")?, intent.caller.clone().into(), name, now);
        proposal.scope = REQUEST_SCOPE.to_owned();
        proposal.arguments = Some(binding.arguments.clone());
        proposal.request = Some(binding.request.clone());
        proposal.operation_key = Some(random_uuid()?);
        proposal.expires = now.checked_add(self.actions_last_for);
        // These have their private values masked, and are cut to size.
        if let Some(task) = &intent.details.task {
            proposal.context = proposal.context.with_task(task.as_str());
        }
        if let Some(purpose) = &intent.details.purpose {
            proposal.context = proposal.context.with_purpose(purpose.as_str());
        }
        if let Some(previous) = previous {
            proposal.ordinal = previous.proposal().ordinal.saturating_add(1);
            // An action that was never sent passes on what it was a repeat of.
            let mut events = previous.events().iter();
            proposal.replaces =
                match events.any(|event| matches!(event.kind, EventKind::Started { .. })) {
                    true => Some(previous.id().to_owned()),
                    false => previous.proposal().replaces.clone(),
                };
        }
        Ok(proposal)
    }

    /// Answers that the action waits. The action is the record, so the journal gains no row.
    async fn ask_for(&self, action: &Action, intent: &Intent) -> Step {
        let key = action
            .proposal()
            .operation_key
            .as_deref()
            .unwrap_or_default();
        let database = self.ledger.database();
        if let Some(link) = intent.link_to(key)?
            && !database
                .limited(link.is_stored(database.reader(), &intent.key_digest))
                .await?
            && self.refusal_limit.admits(&intent.caller, Instant::now())
        {
            let mut transaction = database.begin().await?;
            let storing = link.store(&mut transaction, database.dialect, &intent.key_digest);
            if !database.limited(storing).await? {
                return Ok(Err(Detour::Outdated));
            }
            database.limited(transaction.commit()).await?;
        }
        let url = (self.approval_url.as_ref()).map(|url_of| url_of(action));
        let mut members = vec![("action_id", action.id())];
        members.extend(url.as_deref().map(|url| ("approval_url", url)));
        let mut response = Refusal::ApprovalRequired.response_with(&members);
        let (ledger, id) = (self.ledger.clone(), action.id().to_owned());
        let decision = move || ledger.clone().decision_on(id.clone());
        (response.extensions_mut()).insert(PendingApproval::new(action.id(), url, decision));
        answer(response)
    }
}

fn answer(response: Response) -> Step {
    Ok(Ok(Admission::Answer(response)))
}

/// Whether the call belongs under `action`'s key, to run there or to get its answer.
fn covers_the_call(action: &Action, precedent: &Precedent) -> bool {
    let is_repeat_allowed = matches!(precedent, Precedent::Allowed { .. });
    let was_duplicate = (action.events().last()).is_some_and(
        |last| matches!(&last.kind, EventKind::Blocked { code } if code == codes::DUPLICATE_OPERATION),
    );
    match action.state() {
        ActionState::Running => true,
        // The allowed repeat is a new action, and no replay of this one.
        ActionState::Completed | ActionState::Uncertain if is_repeat_allowed => false,
        // A grant can outlast `within`, and the duplicate would then run with no one's word.
        _ if was_duplicate && !is_repeat_allowed => false,
        _ => live_approver(action).is_some(),
    }
}

fn was_refused_within(action: &Action, time: Duration) -> bool {
    action.events().iter().any(|event| {
        matches!(event.kind, EventKind::Refused { .. })
            && event.at.elapsed().unwrap_or_default() < time
    })
}
