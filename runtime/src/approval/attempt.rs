//! Makes one attempt at an action, and records what its caller was told.
//!
//! `Started` is appended to the very history that admitted the attempt, before anything is sent.
//! So of two callers, or of a caller and a revision, only one goes ahead.

use std::time::{Duration, SystemTime};

use tokio::sync::oneshot;

use super::action::{Action, ActionState};
use super::admit::{Block, admit};
use super::event::{Event, EventKind};
use super::log::ActionLog;
use super::principal::Grant;
use super::runner::{ActionAnswer, ActionRunner};
use crate::Outcome;
use crate::call::{Pending, ToolResult};
use crate::codes::is_identifier;

/// Keeps a deadline representable, whatever the time limit of a call.
const MAX_ATTEMPT_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// What led to an attempt.
#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    /// A call of the tool. `is_owed` says that it repeats one that got no final outcome.
    Call { is_owed: bool },
    /// The host has just proposed the action in place of another.
    Replacement,
    /// The host resumes the action, perhaps with its own copy of the arguments. Only this request
    /// can have an effect under a grant.
    Resume(Option<&'a str>),
}

/// `None` if the action changed after it was read, so that nothing was done.
type Attempted = Result<Option<ActionAnswer>, ToolResult>;

impl ActionRunner {
    /// Sends the action `id` if it may be sent. `expected` is the host's own copy of the arguments.
    pub(crate) async fn resume(
        &self,
        id: &str,
        expected: Option<&str>,
    ) -> Result<ActionAnswer, ToolResult> {
        let action = self.log()?.find(id).await?;
        self.attempt(action, Request::Resume(expected)).await
    }

    pub(super) async fn attempt(
        &self,
        mut action: Action,
        request: Request<'_>,
    ) -> Result<ActionAnswer, ToolResult> {
        let log = self.log()?;
        loop {
            let failure = match self.try_attempt(log, action.clone(), request).await {
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => match log.read(action.id()).await {
                    Ok(changed) => {
                        action = changed;
                        continue;
                    }
                    Err(failure) => failure,
                },
                Err(failure) => failure,
            };
            // The answer names the action, so that it keeps any doubt about an earlier attempt.
            return Ok(ActionAnswer::About(action, failure));
        }
    }

    async fn try_attempt(
        &self,
        log: &ActionLog,
        action: Action,
        request: Request<'_>,
    ) -> Attempted {
        let proposal = action.proposal();
        let expected = match request {
            Request::Resume(expected) => expected,
            // Sending a completed action again only fetches its stored answer.
            _ if !proposal.needs_approval || action.state() == ActionState::Completed => None,
            _ if action.is_unused() => return Ok(Some(ActionAnswer::Waiting(action))),
            _ => return turn_down(log, Block::of(&action), action, request).await,
        };
        let (operation, arguments) =
            match admit(&action, self.callable(&proposal.operation), expected) {
                Ok(admitted) => admitted,
                Err(block) => return turn_down(log, block, action, request).await,
            };
        let key = proposal.operation_key.as_deref();
        let mut pending = self.prepare(operation.name(), arguments, key, &proposal.context);
        if let Some(extensions) = pending.extensions_mut().filter(|_| proposal.needs_approval) {
            extensions.insert(Grant {
                action_id: proposal.id.clone(),
                principal: proposal.principal.clone(),
            });
        }

        // The attempt has its own task, so that its end is recorded even if the host stops waiting.
        let (sender, receiver) = oneshot::channel();
        let (runner, copy) = (self.clone(), action.clone());
        let request = match request {
            Request::Call { is_owed } => Request::Call { is_owed },
            Request::Replacement | Request::Resume(_) => Request::Resume(None),
        };
        tokio::spawn(async move {
            let attempted = (runner.send(copy, pending, request, || sender.is_closed())).await;
            let _ = sender.send(attempted);
        });
        receiver.await.unwrap_or_else(|_| {
            let result = ToolResult::interrupted(operation, "The attempt was cut short.");
            Ok(Some(ActionAnswer::About(action, result)))
        })
    }

    async fn send(
        &self,
        mut action: Action,
        pending: Pending,
        request: Request<'_>,
        caller_has_left: impl Fn() -> bool,
    ) -> Attempted {
        let log = self.log()?;
        let deadline = SystemTime::now() + self.tools.call_time().min(MAX_ATTEMPT_TIME);
        if !(log.append(&mut action, EventKind::Started { deadline })).await? {
            return Ok(None);
        }
        let result = self.run(pending).await;
        let ended = EventKind::Ended {
            outcome: result.outcome,
            code: result.code.clone().filter(|code| is_identifier(code)),
            replayed: result.replayed,
        };

        let mut ended_action = action.clone();
        (ended_action.events).push(Event::new(SystemTime::now(), ended.clone()));

        // What the caller learns is recorded before the end. Then no one finds the action ended with
        // this caller uncounted, and the end does not count as an answer to someone else.
        match request {
            // A caller that left will not hear this result, and may well send its call again.
            _ if caller_has_left() => drop(log.record_deferral(&mut action).await),
            Request::Call { is_owed } if will_call_again(&ended_action, &result, is_owed) => {
                drop(log.record_deferral(&mut action).await);
            }
            Request::Call { is_owed: true } => log.record_answer(&mut action).await,
            _ => {}
        }
        // If the end cannot be recorded, the stored action turns uncertain. The result is still true.
        if log.record(&mut action, ended).await.is_err() {
            action = ended_action;
        }
        Ok(Some(ActionAnswer::About(action, result)))
    }
}

/// Answers from the action's record, and sends nothing.
async fn turn_down(
    log: &ActionLog,
    block: Block,
    mut action: Action,
    request: Request<'_>,
) -> Attempted {
    let result = block.result();
    let is_current = match request {
        // If this cannot be recorded, the caller must not be told to send its call again.
        Request::Call { .. } if action.is_in_doubt() => log.append_deferral(&mut action).await?,
        Request::Call { is_owed: true } if is_final(&action, &result) => {
            log.record_answer(&mut action).await;
            true
        }
        Request::Call { .. } => true,
        _ => (log.append_block(&mut action, block).await).unwrap_or(true),
    };
    Ok(is_current.then_some(ActionAnswer::About(action, result)))
}

/// Whether a caller that gets `result` from its own attempt must be expected back.
fn will_call_again(action: &Action, result: &ToolResult, is_owed: bool) -> bool {
    // A failure such as a rate limit invites a retry, which runs under the same key. That retry must
    // not use up an answer that a duplicate is waiting for.
    let may_retry = action.is_open() && !result.replayed;
    let has_duplicates = action.unanswered_callers() > usize::from(is_owed);
    !is_final(action, result) || may_retry && has_duplicates
}

/// Whether `result` tells its caller how the action ended.
fn is_final(action: &Action, result: &ToolResult) -> bool {
    matches!(
        (action.state(), result.outcome),
        (ActionState::Completed, Outcome::Completed) | (ActionState::Failed, Outcome::Failed)
    )
}
