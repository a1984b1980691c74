//! Decides what becomes of a call, and records that before anything runs.
//!
//! This is the one rule for repeats, in every channel. [`Case::decide`] follows the rows of the table
//! in docs/repeats.md from top to bottom. It does so in one transaction, which holds the locks of
//! the call's key, its effect, the call itself and its action. So what it has read is still true
//! when it commits.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use axum::response::Response;
use futures_util::FutureExt;
use serde_json::json;
use toolroute::__private::codes::DUPLICATE_OPERATION;
use toolroute::__private::ledger::{Debt, Errand, HostRequest, PendingApproval};
use toolroute::agent::{ActionState, EventKind, Grant, Proposal};
use toolroute_model::json::Json;

use super::answer::{self, Answered, Earlier, Refusal};
use super::describe::brief;
use super::ending::free_key;
use super::host;
use super::intent::Intent;
use super::settings::LedgerLayer;
use crate::record::action::{Origin, StoredAction, key_digest_of};
use crate::record::audit::Handling;
use crate::record::digest::{fingerprint, new_id, random_key};
use crate::record::effect::Twin;
use crate::record::entry::{Entry, Kind};
use crate::record::finding::Inquiry;
use crate::record::time::Timestamp;
use crate::settle::reconcile::reconcile;
use crate::shared::Shared;
use crate::store::batch::Batched;
use crate::store::calls::{self, KnownCall};
use crate::store::database::Transaction;
use crate::store::draft::Draft;
use crate::store::links::{self, Link};
use crate::store::{actions, backlog, effects, operations};
use crate::{Error, State};

/// How often a waiting call looks for a decision, which another replica may record.
const POLL: Duration = Duration::from_millis(250);

/// An attempt whose start is durable. This call alone holds its lease.
pub(super) struct Started {
    pub operation: Draft,
    pub grant: Option<Grant>,
    /// Whether it repeats an uncertain attempt, so that only a success ends the doubt.
    pub was_in_doubt: bool,
}

enum Ruling {
    Run(Box<Started>),
    Answer(Response),
    /// The same, and nothing that the transaction has written is kept.
    AnswerWithoutRecord(Response),
    /// The call belongs to an uncertain operation. Ask the API whether it happened, and decide again.
    Ask(Inquiry),
}

/// Starts the call, or gives the answer that it gets instead.
pub(super) async fn admit(
    layer: &LedgerLayer,
    intent: &Intent,
) -> Result<Result<Started, Response>, Error> {
    let shared = &layer.shared;
    // Most calls are the first with their key and their effect, and can share a commit with others.
    if !intent.needs_grant && intent.agent().is_none() {
        let mut operation = intent.new_operation(None)?;
        begin_attempt(
            layer,
            &mut operation,
            (&intent.key, &intent.request_digest),
            intent.entry(None),
        );
        let id = operation.id.clone();
        match shared.batches.start(operation, intent.effect.clone()).await {
            Batched::Committed(operation) => {
                return Ok(Ok(Started {
                    operation: *operation,
                    grant: None,
                    was_in_doubt: false,
                }));
            }
            Batched::Declined => {}
            Batched::TimedOut(error) => return Err(error),
            Batched::InDoubt(error) => {
                free_key(shared, intent.key_digest.clone(), id, (1, None));
                return Err(error);
            }
        }
    }
    let name = intent
        .binding
        .as_ref()
        .map_or(&intent.key_digest, |binding| &binding.digest);
    let mut may_ask = true;
    loop {
        let decide = |transaction| async move {
            let mut case = Case {
                layer,
                intent,
                transaction,
                may_ask,
                twins: Vec::new(),
                link: None,
                is_owed: false,
            };
            Ok((case.decide().await?, case.transaction))
        };
        let (ruling, transaction) = shared
            .database
            .in_turn(name, Some(intent.caller.tenant()), decide)
            .await?;
        match ruling {
            Ruling::AnswerWithoutRecord(response) => return Ok(Err(response)),
            Ruling::Answer(response) => return transaction.commit().await.map(|()| Err(response)),
            Ruling::Run(started) => {
                let committed = transaction.commit().await;
                if let (
                    Err(_),
                    Draft {
                        key_digest,
                        id,
                        holder,
                        lease,
                        ..
                    },
                ) = (&committed, &started.operation)
                {
                    free_key(
                        shared,
                        key_digest.clone(),
                        id.clone(),
                        (*holder, Some(*lease)),
                    );
                }
                return committed.map(|()| Ok(*started));
            }
            Ruling::Ask(inquiry) => {
                transaction.commit().await?;
                reconcile(shared, &inquiry, None).await?;
                may_ask = false;
            }
        }
    }
}

/// One call, while it is decided.
struct Case<'a> {
    layer: &'a LedgerLayer,
    intent: &'a Intent,
    transaction: Transaction,
    may_ask: bool,
    /// The operations that have had the call's effect, or may have.
    twins: Vec<Twin>,
    /// Where the caller's key has led so far.
    link: Option<Link>,
    /// Whether a caller in the agent's task has not yet been told how this call ended.
    is_owed: bool,
}

impl Case<'_> {
    async fn decide(&mut self) -> Result<Ruling, Error> {
        let intent = self.intent;
        let names = [
            Some(&intent.key_digest),
            intent.effect.as_ref().map(|effect| &effect.digest),
            intent.binding.as_ref().map(|binding| &binding.digest),
        ];
        self.transaction
            .lock(&Vec::from_iter(
                names.into_iter().flatten().map(String::as_str),
            ))
            .await?;
        if let Some(effect) = &intent.effect {
            self.twins = effects::twins(&mut self.transaction, effect).await?;
        }

        // Row 1: the call has run, and its key or its channel says that this is that very call again.
        if let Some(ruling) = self.by_key().await? {
            return Ok(ruling);
        }
        let (named, replaced) = match self.by_errand().await? {
            Ok(actions) => actions,
            Err(ruling) => return Ok(ruling),
        };
        let known = match intent.binding.as_ref().filter(|_| intent.needs_grant) {
            Some(binding) => calls::find(&mut self.transaction, &binding.digest).await?,
            None => None,
        };
        let mut action = self.action_of_call(named, known.as_ref()).await?;
        action = action.filter(|action| {
            replaced
                .as_ref()
                .is_none_or(|replaced| replaced.id() != action.id())
        });

        // Rows 2 and 3: an earlier operation stands in the way, unless a person or the host has allowed a repeat.
        let is_repeat = matches!(self.request(), Some(HostRequest::Repeat(_)));
        let repeated_at = action
            .as_ref()
            .filter(|action| action.is_open() && action.origin == Origin::HostsRepeat)
            .map(|action| action.proposal.at);
        let is_overridden = |twin: &Twin| {
            twin.state.is_unsettled() && (is_repeat || Some(twin.began.into()) <= repeated_at)
        };
        let in_the_way = self
            .twins
            .iter()
            .filter(|twin| twin.refuses_duplicates && !is_overridden(twin));
        let first = in_the_way.min_by_key(|twin| !twin.holds_up_the_call());
        if let Some(twin) = first.filter(|_| self.allowed().is_none()).cloned() {
            return match twin.holds_up_the_call() {
                true => self.hold(&twin).await,
                false => self.refuse_duplicate(&twin, action).await,
            };
        }

        // Row 4: a refusal stands.
        if let Some(refused) = action
            .as_ref()
            .filter(|action| action.was_refused_within(self.layer.refusals_stand_for))
        {
            self.tell_agent(refused.id());
            return Ok(Ruling::Answer(
                Refusal::ApprovalRefused.about(None, json!({ "action_id": refused.id() })),
            ));
        }

        // Rows 5 and 6: the call has an action that waits, or that may run. Rows 7 and 8: it gets a new one.
        let mut earlier_id = known.as_ref().and_then(|known| known.earlier_id.clone());
        let action = match action {
            Some(action) if self.can_serve(&action) => {
                self.supersede(replaced).await?;
                action
            }
            _ if !intent.needs_grant && intent.agent().is_none() => return self.start(None).await,
            previous => {
                let ran = [&previous, &replaced]
                    .into_iter()
                    .flatten()
                    .filter(|action| action.outcome().is_some());
                let ran = ran.filter(|action| {
                    known
                        .as_ref()
                        .is_some_and(|known| known.record_id == action.id())
                        || intent.is_call_of(action)
                });
                earlier_id = ran
                    .filter_map(|action| Some(action.operation.clone()?.0))
                    .next()
                    .or(earlier_id);
                match self
                    .propose(previous, replaced, earlier_id.as_deref())
                    .await?
                {
                    Some(action) => action,
                    None => {
                        return Ok(Ruling::AnswerWithoutRecord(
                            Refusal::TooManyPending.response(),
                        ));
                    }
                }
            }
        };
        match action.state() {
            ActionState::Ready => self.start(Some(&action)).await,
            _ => self.wait(action, earlier_id).await,
        }
    }

    fn request(&self) -> Option<&HostRequest> {
        self.intent.agent().map(|agent| &agent.request)
    }

    /// The twin whose repeat a person has allowed.
    fn allowed(&self) -> Option<&Twin> {
        self.twins
            .iter()
            .find(|twin| twin.refuses_duplicates && twin.allowance.is_some())
    }

    /// Answers if the caller's key has an operation, or leads to one.
    async fn by_key(&mut self) -> Result<Option<Ruling>, Error> {
        let (intent, key) = (self.intent, &self.intent.key);
        if !intent.has_key {
            return Ok(None);
        }
        if let Some(own) = operations::by_key(&mut self.transaction, &intent.key_digest)
            .await?
            .filter(|own| own.state.holds_key())
        {
            let is_same_call = intent.is_call_under(key, &own);
            return self.answer_from(own, is_same_call, None).await.map(Some);
        }
        let Some((link, counts)) = links::find(&mut self.transaction, &intent.key_digest).await?
        else {
            return Ok(None);
        };
        if counts
            && let Some(target) =
                operations::by_key(&mut self.transaction, &link.target_digest).await?
        {
            let is_same_call = link.is_for(key, &intent.request_digest);
            let was_only_held_up = link.target_fingerprint.is_some() && is_same_call;
            if !(was_only_held_up && target.state.is_unsettled() && self.allowed().is_some()) {
                return self.answer_from(target, is_same_call, None).await.map(Some);
            }
        }
        self.link = Some(link);
        Ok(None)
    }

    /// Gives the action that the call's channel names for it, and the one that the host wants to replace.
    /// If the named one has run and this caller has not yet been told so, that decides.
    async fn by_errand(
        &mut self,
    ) -> Result<Result<(Option<StoredAction>, Option<StoredAction>), Ruling>, Error> {
        let intent = self.intent;
        let in_task = match &intent.in_task {
            Some(digest) => calls::find(&mut self.transaction, digest).await?,
            None => None,
        };
        self.is_owed = in_task.as_ref().is_some_and(|known| known.is_owed);
        let id = match &intent.errand {
            Some(Errand::HeldRetry(id)) if intent.needs_grant => Some(id.as_str()),
            Some(Errand::Agent(call)) => call
                .request
                .action_id()
                .or(in_task.as_ref().map(|known| known.record_id.as_str())),
            _ => None,
        };
        let is_models_call = self.request() == Some(&HostRequest::Call);
        if let Some(id) = id.filter(|id| is_models_call && id.starts_with("op_")) {
            let holder = operations::by_id(&mut self.transaction, id).await?;
            let is_wanted = if holder.state.is_unsettled() {
                self.allowed().is_none()
            } else {
                self.is_owed
            };
            return Ok(match holder.state.holds_key() && is_wanted {
                true => Err(self.answer_from(holder, true, None).await?),
                false => Ok((None, None)),
            });
        }
        let Some(action) = actions::lock(&mut self.transaction, id.unwrap_or_default()).await?
        else {
            return Ok(Ok((None, None)));
        };
        if let Some(refusal) = host::objection(intent, &action) {
            return Ok(Err(Ruling::Answer(refusal.response())));
        }
        if matches!(
            self.request(),
            Some(HostRequest::Revise(_) | HostRequest::Repeat(_))
        ) {
            return Ok(Ok((None, Some(action))));
        }
        // A task's row was made for this call, and still finds an action whose arguments are deleted.
        if !intent.is_call_of(&action) && (!is_models_call || action.outcome().is_none()) {
            return Ok(Ok((None, None)));
        }
        let is_in_doubt = matches!(
            action.state(),
            ActionState::Running | ActionState::Uncertain
        );
        if action.outcome().is_none() || is_models_call && !is_in_doubt && !self.is_owed {
            return Ok(Ok((Some(action), None)));
        }
        Ok(Err(match &action.operation {
            Some((id, _)) => {
                let operation = operations::by_id(&mut self.transaction, id).await?;
                self.answer_from(operation, true, Some(&action)).await?
            }
            None if is_in_doubt && intent.is_safe_to_repeat() && intent.is_call_of(&action) => {
                self.start(Some(&action)).await?
            }
            None => {
                self.owe(action.id(), Some(&action), is_in_doubt).await?;
                Ruling::Answer(host::from_record(&action).response())
            }
        }))
    }

    /// The named action while it is open, and else the latest that any channel made for this call.
    async fn action_of_call(
        &mut self,
        named: Option<StoredAction>,
        known: Option<&KnownCall>,
    ) -> Result<Option<StoredAction>, Error> {
        let latest = match known.filter(|_| !named.as_ref().is_some_and(StoredAction::is_open)) {
            Some(known) => actions::lock(&mut self.transaction, &known.record_id).await?,
            None => None,
        };
        Ok(latest
            .filter(|action| !action.is_open() || self.intent.is_call_of(action))
            .or(named))
    }

    fn can_serve(&self, action: &StoredAction) -> bool {
        // A grant can last longer than the time of `same_effect`. It must not run once that time has
        // ended if its approver cannot have known of the twin, or if it was refused as a duplicate.
        let is_outdated = action.grant().is_some_and(|grant| {
            let ran_since = |twin: &Twin| {
                twin.state == State::Completed && SystemTime::from(twin.ended) >= grant.at
            };
            self.twins.iter().any(ran_since)
                || action.was_blocked_with(DUPLICATE_OPERATION) && self.allowed().is_none()
        });
        // An action from before the catalog asked for approval cannot stand in for one that waits.
        action.is_open()
            && !is_outdated
            && (action.proposal.needs_approval || !self.intent.needs_grant)
    }

    /// Ends an action whose place another takes, so that only one of them can run.
    async fn supersede(&mut self, action: Option<StoredAction>) -> Result<(), Error> {
        let is_revision = matches!(self.request(), Some(HostRequest::Revise(_)));
        match action.filter(|action| {
            action.is_open()
                || is_revision
                    && Some(action.id()) == self.request().and_then(HostRequest::action_id)
        }) {
            Some(mut action) => {
                actions::append(&mut self.transaction, &mut action, EventKind::Replaced).await
            }
            None => Ok(()),
        }
    }

    /// Stores a new action for the call. `None` if its principal would then have too much waiting.
    async fn propose(
        &mut self,
        previous: Option<StoredAction>,
        replaced: Option<StoredAction>,
        earlier_id: Option<&str>,
    ) -> Result<Option<StoredAction>, Error> {
        let (intent, settings) = (self.intent, &self.layer.shared.settings);
        let (binding, now) = (
            intent.binding.as_ref().ok_or_else(Error::damaged)?,
            Timestamp(self.transaction.now).into(),
        );
        let mut proposal = Proposal::new(
            new_id("act")?,
            intent.caller.clone().into(),
            intent.tool.name().to_owned(),
            now,
        );
        proposal.needs_approval = intent.needs_grant;
        proposal.expires = now
            .checked_add(self.layer.actions_last_for)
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
        proposal.context = intent
            .details
            .task
            .iter()
            .fold(proposal.context, |context, task| {
                context.with_task(task.as_str())
            });
        proposal.context = intent
            .details
            .purpose
            .iter()
            .fold(proposal.context, |context, purpose| {
                context.with_purpose(purpose.as_str())
            });
        proposal.replaces = match (&replaced, previous.as_ref().filter(|_| intent.needs_grant)) {
            (Some(replaced), _) => Some(replaced.id().to_owned()),
            (None, Some(previous)) if previous.outcome().is_some() || previous.is_open() => {
                Some(previous.id().to_owned())
            }
            // An action that never ran passes on what it was a repeat of.
            (None, previous) => previous.and_then(|previous| previous.proposal.replaces.clone()),
        };
        let action = StoredAction {
            origin: if matches!(self.request(), Some(HostRequest::Repeat(_))) {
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
        self.supersede(previous).await?;
        self.supersede(replaced).await?;
        actions::insert(&mut self.transaction, &action, intent.likeness.as_deref()).await?;
        if !intent.needs_grant {
            return Ok(Some(action));
        }
        calls::bind(
            &mut self.transaction,
            &binding.digest,
            action.id(),
            earlier_id,
        )
        .await?;
        let (count, bytes) =
            backlog::pending_of(&mut self.transaction, &action.proposal.principal).await?;
        Ok(
            (count <= settings.max_pending_actions && bytes <= settings.max_pending_bytes)
                .then_some(action),
        )
    }

    /// Answers that the action waits. The action is the record, so the journal gains no row.
    async fn wait(
        &mut self,
        action: StoredAction,
        earlier_id: Option<String>,
    ) -> Result<Ruling, Error> {
        let (layer, intent) = (self.layer, self.intent);
        if self.lacks_link(&action.key_digest)
            && layer.refusal_limit.admits(&intent.caller, Instant::now())
        {
            self.store_link(&action.key_digest, None).await?;
        }
        self.tell_agent(action.id());
        if let Some(digest) = &intent.in_task {
            calls::owe(&mut self.transaction, digest, action.id(), false).await?;
        }
        let mut earlier = None;
        if let Some(id) = earlier_id {
            let operation = operations::by_id(&mut self.transaction, &id).await?;
            let at = operations::time_of(
                &mut self.transaction,
                &id,
                operation.holder,
                &[Kind::Attempt],
            )
            .await?;
            let stored = operations::response(&mut self.transaction, &operation).await?;
            earlier = operation.state.holds_key().then_some(Earlier {
                operation,
                at,
                stored,
            });
        }
        let (shared, waits, caller, id) = (
            layer.shared.clone(),
            layer.waits.clone(),
            intent.caller.clone(),
            action.id().to_owned(),
        );
        let approval = PendingApproval {
            action_id: id.clone(),
            url: layer
                .approval_url
                .as_ref()
                .map(|url_of| url_of(&action.into_action(Vec::new(), &[intent.tool]))),
            earlier: None,
            wait: Arc::new(move || {
                Some(decision(shared.clone(), id.clone(), waits.take(&caller)?).boxed())
            }),
        };
        Ok(Ruling::Answer(
            answer::waiting(approval, earlier, intent.channel.is_some()).await,
        ))
    }

    /// Starts an attempt, under the action's key if the call has an action.
    async fn start(&mut self, action: Option<&StoredAction>) -> Result<Ruling, Error> {
        let intent = self.intent;
        let (key, key_digest) = action.map_or((&*intent.key, &intent.key_digest), |action| {
            (action.key(), &action.key_digest)
        });
        if let Some(agent) = intent.agent() {
            let mut progress = agent.progress();
            // The handler must get the key that each attempt of this action has. And a caller who has
            // left may already have sent the call again, and been told that it never ran.
            progress.earlier_key =
                (intent.tool.takes_key() && key != intent.key).then(|| key.to_owned());
            if progress.earlier_key.is_some() || progress.is_abandoned {
                return Ok(Ruling::AnswerWithoutRecord(Refusal::Unavailable.response()));
            }
        }
        if *key_digest != intent.key_digest {
            self.transaction.lock(&[key_digest]).await?;
        }
        let found = operations::by_key(&mut self.transaction, key_digest).await?;
        let mut operation = found.map_or_else(|| intent.new_operation(action), Ok)?;
        let was_in_doubt = action.is_some_and(|action| action.state() == ActionState::Uncertain);
        let is_same_call = intent.is_call_under(key, &operation);
        if operation.state.holds_key() && !(was_in_doubt && operation.state == State::Uncertain) {
            return Box::pin(self.answer_from(operation, is_same_call, None)).await;
        }
        if self.lacks_link(key_digest) {
            self.store_link(key_digest, None).await?;
        }
        let mut entry = intent.entry(action);
        let allowed = self.allowed().cloned();
        entry.repeat_allowed_by = allowed
            .as_ref()
            .and_then(|twin| Some(twin.allowance.as_ref()?.person.clone()));
        if intent.effect.is_some() || operation.holder > 0 {
            effects::claim(
                &mut self.transaction,
                &operation.id,
                intent.effect.as_ref(),
                allowed.as_ref(),
            )
            .await?;
        }
        let earlier_action = operation.action_id.take().filter(|_| is_same_call);
        operation.action_id = action
            .map(|action| action.id().to_owned())
            .or(earlier_action);
        let bound = intent.binding.as_ref().filter(|_| action.is_some());
        begin_attempt(
            self.layer,
            &mut operation,
            (
                key,
                bound.map_or(&intent.request_digest, |binding| &binding.digest),
            ),
            entry,
        );
        operations::save(&mut self.transaction, &mut operation).await?;
        if let Some(action) = action {
            self.owe(action.id(), Some(action), true).await?;
        }
        let granted = action.filter(|action| action.grant().is_some());
        let grant = granted
            .map(|action| Grant::new(action.id().to_owned(), action.proposal.principal.clone()));
        Ok(Ruling::Run(Box::new(Started {
            operation,
            grant,
            was_in_doubt,
        })))
    }

    /// Gives the call its operation's state or its answer, and records it as one more attempt.
    async fn answer_from(
        &mut self,
        mut operation: Draft,
        is_same_call: bool,
        action: Option<&StoredAction>,
    ) -> Result<Ruling, Error> {
        let (intent, shared) = (self.intent, &self.layer.shared);
        if !operation.state.holds_key() {
            return Err(Error::contended());
        }
        if is_same_call && operation.state == State::Uncertain {
            if self.may_ask && (operation.is_local() || shared.can_reconcile(&operation)) {
                return Ok(Ruling::Ask(operation.inquiry()));
            }
            if intent.is_safe_to_repeat()
                && action.is_some_and(|action| {
                    action.state() == ActionState::Uncertain && intent.is_call_of(action)
                })
            {
                return self.start(action).await;
            }
        }
        let (handling, response) = match is_same_call {
            false => (
                Handling::KeyReused,
                Refusal::KeyReused(operation.state).about(Some(&operation.id), json!({})),
            ),
            true => {
                self.owe(
                    action.map_or(&operation.id, StoredAction::id),
                    action,
                    operation.state.is_unsettled(),
                )
                .await?;
                operation
                    .action_id
                    .iter()
                    .for_each(|id| self.tell_agent(id));
                let handling = match operation.state {
                    State::Running => Handling::InProgress,
                    State::Uncertain if !operation.has_response() => Handling::Held,
                    _ => Handling::Replayed,
                };
                (
                    handling,
                    answer::replay(
                        &operation,
                        operations::response(&mut self.transaction, &operation).await?,
                    ),
                )
            }
        };
        add_attempt(
            &mut operation,
            handling,
            intent.entry(action),
            Some(Answered::of(&response)),
        );
        operations::save(&mut self.transaction, &mut operation).await?;
        Ok(Ruling::Answer(response))
    }

    /// The call gets the outcome of the earlier one, now and whenever its key comes back.
    async fn hold(&mut self, twin: &Twin) -> Result<Ruling, Error> {
        let operation = operations::by_id(&mut self.transaction, &twin.id).await?;
        let target = (operation.key_digest.clone(), operation.fingerprint.clone());
        let ruling = self.answer_from(operation, true, None).await?;
        if self.intent.has_key && matches!(ruling, Ruling::Answer(_)) {
            self.store_link(&target.0, Some(&target.1)).await?;
        }
        Ok(ruling)
    }

    /// Records the call as an attempt of the operation that it duplicates.
    async fn refuse_duplicate(
        &mut self,
        twin: &Twin,
        action: Option<StoredAction>,
    ) -> Result<Ruling, Error> {
        let intent = self.intent;
        let own_id = (twin.principal == intent.caller.principal).then_some(twin.id.as_str());
        let response = Refusal::Duplicate(twin.state).about(own_id, json!({}));
        if let Some(mut granted) = action.filter(|action| action.state() == ActionState::Ready) {
            self.tell_agent(granted.id());
            actions::block(&mut self.transaction, &mut granted, DUPLICATE_OPERATION).await?;
        }
        if self
            .layer
            .refusal_limit
            .admits(&intent.caller, Instant::now())
        {
            let mut operation = operations::by_id(&mut self.transaction, &twin.id).await?;
            add_attempt(
                &mut operation,
                Handling::Duplicate,
                intent.entry(None),
                Some(Answered::of(&response)),
            );
            operations::save(&mut self.transaction, &mut operation).await?;
        }
        Ok(Ruling::Answer(response))
    }

    fn lacks_link(&self, target_digest: &str) -> bool {
        let is_stored =
            |link: &Link| link.target_digest == target_digest && link.target_fingerprint.is_none();
        self.intent.has_key
            && target_digest != self.intent.key_digest
            && !self.link.as_ref().is_some_and(is_stored)
    }

    async fn store_link(
        &mut self,
        target_digest: &str,
        target_fingerprint: Option<&str>,
    ) -> Result<(), Error> {
        let link = Link::new(
            (target_digest, target_fingerprint),
            &self.intent.key,
            &self.intent.request_digest,
        )?;
        links::store(&mut self.transaction, &self.intent.key_digest, link).await
    }

    fn tell_agent(&self, action_id: &str) {
        if let Some(agent) = self.intent.agent() {
            agent.progress().action_id = Some(action_id.to_owned());
        }
    }

    /// Counts the agent's caller as one who waits for the outcome of `record_id`, if that `is_to_come`.
    /// The agent takes the count back once it has given a final outcome, so a caller whose answer is
    /// lost in any way stays counted, and its repeat finds the same record.
    async fn owe(
        &mut self,
        record_id: &str,
        action: Option<&StoredAction>,
        is_to_come: bool,
    ) -> Result<(), Error> {
        let (Some(agent), Some(digest)) = (self.intent.agent(), &self.intent.in_task) else {
            return Ok(());
        };
        let is_models_call = agent.request == HostRequest::Call;
        if is_to_come {
            calls::owe(&mut self.transaction, digest, record_id, is_models_call).await?;
        }
        let callers = match is_models_call {
            true => i64::from(is_to_come) + i64::from(self.is_owed),
            // A host passes on the outcome of an approval. For any other action it need not tell its model.
            false => i64::from(
                !self.is_owed || action.is_some_and(|action| action.proposal.needs_approval),
            ),
        };
        action
            .iter()
            .for_each(|action| self.tell_agent(action.id()));
        let (digest, record_id) = (digest.clone(), record_id.to_owned());
        agent.progress().debt = Some(Debt {
            digest,
            record_id,
            callers,
            is_for_repeat: is_models_call && self.is_owed,
        });
        Ok(())
    }
}

/// Marks the operation as running for one more attempt. `identity` is the key and the digest by which its repeats are known.
fn begin_attempt(
    layer: &LedgerLayer,
    operation: &mut Draft,
    (key, digest): (&str, &str),
    entry: Entry<'_>,
) {
    let name = entry.name.unwrap_or_default();
    add_attempt(operation, Handling::Ran, entry, None);
    let fingerprint = fingerprint(&operation.salt, key, digest);
    operation.start(
        name,
        fingerprint,
        layer.shared.settings.lease,
        layer.local_effects.contains(name),
    );
}

/// `answer` is what the call gets if it does not reach the handler.
pub(super) fn add_attempt(
    operation: &mut Draft,
    handling: Handling,
    mut entry: Entry<'_>,
    answer: Option<Answered>,
) {
    if matches!(
        handling,
        Handling::Replayed | Handling::InProgress | Handling::Held
    ) {
        // The arguments are the same as those of the attempt that ran.
        (entry.details.arguments, entry.details.outside_catalog) = (None, false);
    }
    if let Some(answer) = answer {
        (entry.details, entry.likeness) = (brief(entry.details), None);
        entry.status = Some(answer.status);
        entry.set_code(answer.code);
    }
    entry.verdict = Some(handling.as_str());
    operation.attempts += 1;
    operation.append_to_latest(Kind::Attempt, &entry);
}

/// Ends when a person has decided, or when the database fails. It writes nothing.
async fn decision(shared: Arc<Shared>, action_id: String, _place: Arc<()>) {
    while let Ok(false) = actions::is_decided(&shared.database, &action_id).await {
        tokio::time::sleep(POLL).await;
    }
}
