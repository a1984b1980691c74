//! Decides what becomes of a call under one key, and records that before anything runs.

use axum::response::Response;
use toolroute::__private::codes;
use toolroute::CallContext;
use toolroute::agent::Action;

use super::binding::Binding;
use super::describe::brief;
use super::intent::Intent;
use super::need::Need;
use super::replay::replay;
use super::settings::LedgerLayer;
use crate::approvals::live_approver;
use crate::audit::{Approval, Handling};
use crate::digest::{fingerprint, key_digest, task_digest};
use crate::finding::Found;
use crate::refusal::Refusal;
use crate::store::{Draft, Entry, Kind, Link, Locked, NewOperation, Original, Precedent};
use crate::{Error, Inquiry, State};

/// The key under which a call looks for its operation.
#[derive(Clone, Copy)]
pub(super) enum Under<'a> {
    OwnKey,
    /// The key of the granted call that the caller's key came with before.
    Link(&'a Link),
    /// The key of the action for this very call.
    Action(&'a Action, &'a str, &'a Binding),
}

pub(super) enum Admission {
    /// The intent is durable, and this call alone holds the lease. With the action that it uses.
    Run(Box<Draft>, Option<String>),
    Answer(Response),
}

/// Why a call got no operation under that key.
pub(super) enum Detour {
    Linked(Link),
    NeedsGrant,
    Duplicate(Original),
    /// What the decision rested on has changed, so it must be made again.
    Outdated,
}

impl LedgerLayer {
    /// Starts a call that needs no grant, in a commit that it shares with others.
    /// `None` if its key or its effect may be known, and nothing was recorded.
    pub(super) async fn admit_new(&self, intent: &Intent) -> Result<Option<Admission>, Error> {
        let mut operation = Draft::new(&intent.as_new())?;
        operation.attempts += 1;
        self.start(intent, &mut operation, &intent.key, &intent.request_digest);
        let entry = Entry {
            verdict: Some(Handling::Ran.as_str()),
            ..intent.entry()
        };
        operation.append_to_latest(Kind::Attempt, &entry);
        let started = (self.ledger.0.batches)
            .start(operation, intent.effect.clone())
            .await?;
        Ok(started.map(|operation| Admission::Run(operation.into(), None)))
    }

    fn start(&self, intent: &Intent, operation: &mut Draft, key: &str, request_digest: &str) {
        let fingerprint = fingerprint(&operation.salt, key, request_digest);
        let (name, lease) = (intent.operation.name(), self.ledger.0.settings.lease);
        operation.start(name, fingerprint, lease, self.local_effects.contains(name));
    }

    pub(super) async fn admit(
        &self,
        intent: &Intent,
        under: Under<'_>,
    ) -> Result<Result<Admission, Detour>, Error> {
        let (key, request_digest, digest) = match under {
            Under::OwnKey => (
                &*intent.key,
                &intent.request_digest,
                intent.key_digest.clone(),
            ),
            Under::Link(link) => (
                &*intent.key,
                &intent.request_digest,
                link.target_digest.clone(),
            ),
            Under::Action(_, key, binding) => {
                (key, &binding.digest, key_digest(&intent.caller, key))
            }
        };
        // A client that repeats a granted call need not state its task and purpose again.
        let stated = match under {
            Under::Action(action, ..) => Some(&action.proposal().context),
            _ => None,
        };
        let (task, purpose) = (
            stated.and_then(CallContext::task),
            stated.and_then(CallContext::purpose),
        );
        let task_digest = task.map(|task| task_digest(intent.caller.tenant(), task));
        let mut new = intent.as_new();
        (new.key_digest, new.task_digest) = (&digest, new.task_digest.or(task_digest.as_deref()));
        let is_same_call = |operation: &Locked| match under {
            Under::Link(link) => link.is_for(key, request_digest),
            _ => operation.fingerprint == fingerprint(&operation.salt, key, request_digest),
        };
        let (mut operation, found) = self.lock_and_reconcile(&new, is_same_call).await?;
        let was_reconciled = found.is_some();
        operation.attempts += 1;
        if let Some(found) = found {
            (found.record(&mut operation, Kind::Reconciliation, None)).await?;
        }

        let mut entry = intent.entry();
        entry.details.task = entry.details.task.or(task.map(str::to_owned));
        entry.details.purpose = entry.details.purpose.or(purpose.map(str::to_owned));
        if let Err(detour) = self
            .clear(intent, under, &mut operation, &mut entry)
            .await?
        {
            // Without a commit, a key that got no operation leaves no record. A finding must stay,
            // unless it would be committed with half of a start.
            if was_reconciled && !matches!(detour, Detour::Outdated) {
                entry.code = Some(match detour {
                    Detour::Duplicate(_) => codes::DUPLICATE_OPERATION.to_owned(),
                    _ => codes::APPROVAL_REQUIRED.to_owned(),
                });
                record(operation, Handling::Refused, entry).await?;
            }
            return Ok(Err(detour));
        }

        if operation.state.leaves_key_usable() {
            self.start(intent, &mut operation, key, request_digest);
            let action_id = match under {
                Under::Action(action, ..) => Some(action.id().to_owned()),
                _ => None,
            };
            let started = record(operation, Handling::Ran, entry).await?;
            return Ok(Ok(Admission::Run(started.into(), action_id)));
        }
        let (id, state) = (operation.id.clone(), operation.state);
        let mut refuse = |handling, refusal: Refusal| {
            entry.code = Some(refusal.code().to_owned());
            (handling, refusal.response(Some(&id)))
        };
        let (handling, response) = match operation.status() {
            _ if !is_same_call(&operation) => {
                refuse(Handling::KeyReused, Refusal::KeyReused(state))
            }
            _ if state == State::Running => refuse(Handling::InProgress, Refusal::InProgress),
            None => refuse(Handling::Held, Refusal::Uncertain),
            Some(status) => {
                let response = replay(&id, state.outcome(), status, operation.response().await?);
                (Handling::Replayed, response)
            }
        };
        entry.status = Some(response.status());
        record(operation, handling, entry).await?;
        Ok(Ok(Admission::Answer(response)))
    }

    /// A repeat of an uncertain operation first asks the API whether it happened.
    async fn lock_and_reconcile(
        &self,
        new: &NewOperation<'_>,
        is_same_call: impl Fn(&Locked) -> bool,
    ) -> Result<(Locked, Option<Found>), Error> {
        let operation = Locked::by_key(self.ledger.database(), new).await?;
        let can_ask = self.ledger.0.settings.reconciler.is_some() || operation.is_local();
        if !(operation.state == State::Uncertain && can_ask && is_same_call(&operation)) {
            return Ok((operation, None));
        }
        let inquiry = Inquiry::about(&operation);
        operation.commit().await?;
        let found = self.ledger.ask(inquiry).await;
        Ok((
            Locked::by_key(self.ledger.database(), new).await?,
            Some(found),
        ))
    }

    /// Makes each check that must hold at the moment of the start, in the transaction that starts.
    /// The locks are taken in one order: the operation's row, the caller's key, the effect.
    async fn clear(
        &self,
        intent: &Intent,
        under: Under<'_>,
        operation: &mut Locked,
        entry: &mut Entry<'_>,
    ) -> Result<Result<(), Detour>, Error> {
        let database = self.ledger.database();
        let (dialect, would_start) = (database.dialect, operation.state.leaves_key_usable());
        match under {
            Under::OwnKey if would_start => {
                let connection = operation.connection();
                (database.limited(dialect.lock_name(connection, &intent.key_digest))).await?;
                if let Some(link) = database
                    .limited(Link::find(connection, &intent.key_digest))
                    .await?
                {
                    return Ok(Err(Detour::Linked(link)));
                }
                if matches!(intent.need, Need::Person(_) | Need::Impossible) {
                    return Ok(Err(Detour::NeedsGrant));
                }
            }
            Under::Link(_) if would_start => return Ok(Err(Detour::NeedsGrant)),
            Under::OwnKey | Under::Link(_) => {}
            Under::Action(action, key, _) => {
                let approver = live_approver(action);
                if would_start && approver.is_none() {
                    return Ok(Err(Detour::Outdated));
                }
                if let Some(link) = intent.link_to(key)? {
                    let storing = link.store(operation.connection(), dialect, &intent.key_digest);
                    if !database.limited(storing).await? {
                        return Ok(Err(Detour::Outdated));
                    }
                }
                entry.action_id = Some(action.id().to_owned());
                entry.approver = approver.map(str::to_owned);
                entry.approval = approver.map(|_| Approval::Verified).or(entry.approval);
            }
        }
        if !would_start {
            return Ok(Ok(()));
        }
        if let Some(effect) = &intent.effect {
            let id = operation.id.clone();
            match database
                .limited(effect.claim(operation.connection(), dialect, &id))
                .await?
            {
                Precedent::Original(original) => return Ok(Err(Detour::Duplicate(original))),
                Precedent::Allowed { person, .. } => entry.repeat_allowed_by = Some(person),
                Precedent::None => {}
            }
        } else if operation.holder > 0 {
            // An earlier attempt under this key, which had no effect, may have claimed one.
            let forget = sqlx::query("DELETE FROM toolroute_effects WHERE operation_id = $1");
            let forget = forget.bind(operation.id.clone());
            database
                .limited(forget.execute(operation.connection()))
                .await?;
        }
        if let Under::Action(action, ..) = under
            && !self.ledger.start_action(action, operation).await?
        {
            return Ok(Err(Detour::Outdated));
        }
        Ok(Ok(()))
    }
}

/// Appends the operation's latest attempt, and commits.
pub(super) async fn record(
    mut operation: Locked,
    handling: Handling,
    mut entry: Entry<'_>,
) -> Result<Draft, Error> {
    if matches!(
        handling,
        Handling::Replayed | Handling::InProgress | Handling::Held
    ) {
        // The arguments are the same as those of the attempt that ran.
        (entry.details.arguments, entry.details.outside_catalog) = (None, false);
    }
    if handling != Handling::Ran {
        entry.details = brief(entry.details);
    }
    entry.verdict = Some(handling.as_str());
    operation.append_to_latest(Kind::Attempt, &entry);
    operation.commit().await
}
