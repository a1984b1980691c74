//! One call while it is decided, and the things that can become of it: it starts, it waits for a
//! person, or it is answered from an earlier operation. `rule` chooses among them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::response::Response;
use futures_util::FutureExt;
use serde_json::json;
use toolroute::__private::codes::DUPLICATE_OPERATION;
use toolroute::__private::ledger::{Cover, Debt, HostRequest, PendingApproval};
use toolroute::agent::ActionState;

use super::answer::{self, Answered, Earlier, Refusal};
use super::describe::brief;

use super::intent::{Intent, cover_of};
use super::settings::LedgerLayer;
use crate::record::action::StoredAction;
use crate::record::audit::Handling;
use crate::record::digest::fingerprint;
use crate::record::effect::Twin;
use crate::record::entry::{Entry, Kind};
use crate::record::finding::Inquiry;
use crate::shared::Shared;
use crate::store::calls::{self};
use crate::store::database::Transaction;
use crate::store::draft::Draft;
use crate::store::links::{self, Link};
use crate::store::{actions, effects, operations};
use crate::{Error, State};

/// How often a waiting call looks for a decision, which another replica may record.
const POLL: Duration = Duration::from_millis(250);

/// An attempt whose start is durable. This call alone holds its lease.
pub(super) struct Started {
    pub operation: Draft,
    pub grant: Option<Cover>,
    /// Whether it repeats an uncertain attempt, so that only a success ends the doubt.
    pub was_in_doubt: bool,
}

pub(super) enum Ruling {
    Run(Box<Started>),
    Answer(Response),
    /// The same, and nothing that the transaction has written is kept.
    AnswerWithoutRecord(Refusal),
    /// The call belongs to an uncertain operation. Ask the API whether it happened, and decide again.
    Ask(Inquiry),
}

/// One call, while it is decided.
pub(super) struct Case<'a> {
    pub layer: &'a LedgerLayer,
    pub intent: &'a Intent,
    pub transaction: Transaction,
    /// The uncertain operation that held up this call, if the API has been asked about it since.
    pub asked: Option<&'a Inquiry>,
    /// The operations that have had the call's effect, or may have.
    pub twins: Vec<Twin>,
    /// Where the caller's key has led so far.
    pub link: Option<Link>,
    /// Whether a caller in the agent's task has not yet been told how this call ended.
    pub is_owed: bool,
    /// The operation of the call's last run, which its action would repeat.
    pub earlier_id: Option<String>,
}

impl Case<'_> {
    pub(super) fn request(&self) -> Option<&HostRequest> {
        self.intent.agent().map(|agent| &agent.request)
    }

    pub(super) fn is_hosts_repeat(&self) -> bool {
        matches!(self.request(), Some(HostRequest::Repeat(_)))
    }

    /// The twin whose repeat a person has allowed.
    pub(super) fn allowed(&self) -> Option<&Twin> {
        self.twins
            .iter()
            .find(|twin| twin.refuses_duplicates && twin.allowance.is_some())
    }

    /// Answers that the action waits. The action is the record, so the journal gains no row.
    pub(super) async fn wait(&mut self, action: StoredAction) -> Result<Ruling, Error> {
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
        if let Some(id) = self.earlier_id.take() {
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
    pub(super) async fn start(&mut self, action: Option<&StoredAction>) -> Result<Ruling, Error> {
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
                return Ok(Ruling::AnswerWithoutRecord(Refusal::Unavailable));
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
        let grant = action.and_then(cover_of);
        Ok(Ruling::Run(Box::new(Started {
            operation,
            grant,
            was_in_doubt,
        })))
    }

    /// Gives the call its operation's state or its answer, and records it as one more attempt.
    pub(super) async fn answer_from(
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
            if self.asked.is_none() && (operation.is_local() || shared.can_reconcile(&operation)) {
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
    pub(super) async fn hold(&mut self, operation: Draft) -> Result<Ruling, Error> {
        let target = (operation.key_digest.clone(), operation.fingerprint.clone());
        let ruling = self.answer_from(operation, true, None).await?;
        if self.intent.has_key && matches!(ruling, Ruling::Answer(_)) {
            self.store_link(&target.0, Some(&target.1)).await?;
        }
        Ok(ruling)
    }

    /// Records the call as an attempt of the operation that it duplicates.
    pub(super) async fn refuse_duplicate(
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

    pub(super) fn tell_agent(&self, action_id: &str) {
        if let Some(agent) = self.intent.agent() {
            agent.progress().action_id = Some(action_id.to_owned());
        }
    }

    /// Counts the agent's caller as one who waits for the outcome of `record_id`, if that `is_to_come`.
    /// The agent takes the count back once it has given a final outcome, so a caller whose answer is
    /// lost in any way stays counted, and its repeat finds the same record.
    pub(super) async fn owe(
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
pub(super) fn begin_attempt(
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
