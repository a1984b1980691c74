//! One attempt at an action.
//!
//! `Started` is appended to the very history that admitted the attempt, before
//! anything is sent. Of two callers, or of a caller and a revision, one wins.

use std::time::{Duration, SystemTime};

use toolroute_model::json::Json;

use super::propose::Step;
use super::reply::result_of;
use super::{Action, ActionState, Books, Event, EventKind, Grant, Reply, Session, arguments};
use crate::call::{Pending, ToolResult};
use crate::{Idempotency, Operation, Outcome};

/// Past this many events, attempts that are turned down are no longer recorded.
const MAX_EVENTS_WITH_BLOCKS: usize = 200;

/// Keeps a deadline representable, whatever the time limit of a call.
const MAX_ATTEMPT_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Why the agent sends nothing.
#[derive(Clone, Copy)]
pub(super) enum Block {
    Pending,
    Refused,
    Expired,
    Replaced,
    Changed,
    Unavailable,
    Foreign,
    OtherScope,
    Running,
    Uncertain,
    Completed,
    Failed,
}

impl Block {
    pub(super) fn result(self) -> ToolResult {
        let (code, message) = match self {
            Self::Pending => ("approval_required", "No person has granted this action."),
            Self::Refused => ("approval_refused", "A person refused this action."),
            Self::Expired => ("grant_expired", "This action has expired."),
            Self::Replaced => ("action_replaced", "Another proposal replaced this action."),
            Self::Changed => (
                "arguments_changed",
                "These are not the arguments that were proposed. They need a new proposal.",
            ),
            Self::Unavailable => (
                "action_unavailable",
                "This action's tool is no longer offered, or its arguments have been deleted.",
            ),
            Self::Foreign => ("wrong_principal", "Another principal proposed this action."),
            Self::OtherScope => ("wrong_scope", "This action was proposed in another scope."),
            Self::Running => ("operation_in_progress", "This action is running."),
            Self::Uncertain => ("operation_uncertain", "This action may have taken effect."),
            Self::Completed => ("action_completed", "This action has already completed."),
            Self::Failed => ("action_failed", "This action has already run, and failed."),
        };
        let outcome = match self {
            Self::Running | Self::Uncertain => Outcome::Uncertain,
            _ => Outcome::Rejected,
        };
        ToolResult {
            outcome,
            ..ToolResult::rejected(code, message)
        }
    }
}

impl Session {
    /// Runs a granted action with this session's credential, which must have the proposal's principal and scope.
    ///
    /// Until the grant expires, it can be called again: a retry goes out under
    /// the same operation key. A write without one is not repeated after an effect that may exist.
    pub async fn resume(&self, action_id: &str) -> Reply {
        (self.resume_own(action_id, None).await).unwrap_or_else(|reply| reply)
    }

    /// As [`resume`](Self::resume), for a host that keeps its own copy of the
    /// call: rejected unless the action has these arguments.
    pub async fn resume_with(&self, action_id: &str, arguments: &str) -> Reply {
        (self.resume_own(action_id, Some(arguments)).await).unwrap_or_else(|reply| reply)
    }

    async fn resume_own(&self, id: &str, expected: Option<&str>) -> Step<Reply> {
        let (books, action) = self.own(id).await?;
        self.attempt(books, action, expected).await
    }

    /// This principal's action, in this scope. Another looks like none, and its history shows the try.
    pub(super) async fn own(&self, id: &str) -> Step<(&Books, Action)> {
        let books = self.books.as_ref().ok_or_else(not_found)?;
        let action = books.get(id).await?;
        let proposal = action.proposal();
        let block = if proposal.principal != books.principal {
            Block::Foreign
        } else if proposal.scope != books.scope {
            Block::OtherScope
        } else {
            return Ok((books, action));
        };
        let _ = books.block(action, block).await;
        Err(not_found())
    }

    pub(super) async fn attempt(
        &self,
        books: &Books,
        mut action: Action,
        expected: Option<&str>,
    ) -> Step<Reply> {
        loop {
            let (operation, pending) = match self.admit(&action, expected) {
                Ok(admitted) => admitted,
                Err(block) => return Ok(books.block(action, block).await),
            };
            let deadline = SystemTime::now() + self.tools.call_time().min(MAX_ATTEMPT_TIME);
            let (session, own_books, mut read) = (self.clone(), books.clone(), action.clone());
            // In a task of its own, so that a host which stops waiting leaves no start without an end.
            let task = tokio::spawn(async move {
                let started = EventKind::Started { deadline };
                Ok(match own_books.append(&mut read, started).await? {
                    true => Some(session.send(&own_books, read, pending).await),
                    false => None,
                })
            });
            match task.await {
                Ok(Ok(Some(reply)) | Err(reply)) => return Ok(reply),
                Ok(Ok(None)) => action = books.get(action.id()).await?,
                Err(_) => {
                    let result = ToolResult::interrupted(operation, "The attempt was cut short.");
                    return Ok(Reply::about(action, &result));
                }
            }
        }
    }

    fn admit(
        &self,
        action: &Action,
        expected: Option<&str>,
    ) -> Result<(Operation, Pending), Block> {
        let proposal = action.proposal();
        let operation = (self.callable(&proposal.operation)).ok_or(Block::Unavailable)?;
        let key = proposal.operation_key.as_deref();
        let is_safe_to_repeat =
            operation.is_read() || operation.idempotency() == Idempotency::Natural;
        let can_replay = key.is_some() && !action.has_lapsed();
        match action.state() {
            _ if operation.needs_approval() && !proposal.needs_approval => Err(Block::Pending),
            ActionState::Ready => Ok(()),
            ActionState::Uncertain | ActionState::Completed | ActionState::Failed if can_replay => {
                Ok(())
            }
            ActionState::Uncertain if is_safe_to_repeat && !action.has_lapsed() => Ok(()),
            ActionState::Pending => Err(Block::Pending),
            ActionState::Running => Err(Block::Running),
            ActionState::Uncertain => Err(Block::Uncertain),
            ActionState::Completed => Err(Block::Completed),
            ActionState::Failed => Err(Block::Failed),
            ActionState::Refused => Err(Block::Refused),
            ActionState::Expired => Err(Block::Expired),
            ActionState::Replaced => Err(Block::Replaced),
        }?;
        let stored = proposal.arguments.as_deref().ok_or(Block::Unavailable)?;
        let approved = Json::assume(stored);
        // The stored ones too: a later catalog may fill in a default that no one saw.
        for text in std::iter::once(stored).chain(expected) {
            let exact = (arguments::parse(text))
                .and_then(|json| arguments::exact(operation, json, key))
                .map_err(|_| Block::Changed)?;
            if Json::assume(&exact).canonical() != approved.canonical() {
                return Err(Block::Changed);
            }
        }
        let mut pending = self.prepare(operation.name(), approved, key, &proposal.context);
        if let Some(extensions) = pending.extensions_mut().filter(|_| proposal.needs_approval) {
            extensions.insert(Grant {
                action_id: proposal.id.clone(),
                principal: proposal.principal.clone(),
            });
        }
        Ok((operation, pending))
    }

    async fn send(&self, books: &Books, mut action: Action, pending: Pending) -> Reply {
        let result = result_of(self.tools.run(pending).await);
        let ended = EventKind::Ended {
            outcome: result.outcome,
            // Prose in place of a code may quote an argument.
            code: (result.code.clone())
                .filter(|code| code.bytes().all(|byte| byte.is_ascii_graphic())),
            replayed: result.replayed,
        };
        // If the end is not recorded, the action turns uncertain. The answer is still true.
        if books.record(&mut action, ended.clone()).await.is_err() {
            action.events.push(Event::new(SystemTime::now(), ended));
        }
        Reply::about(action, &result)
    }
}

fn not_found() -> Reply {
    let result = ToolResult::rejected("not_found", "There is no such action.");
    Reply::from_result(result)
}

impl Books {
    async fn get(&self, id: &str) -> Step<Action> {
        let found = self.store.get(id).await.map_err(Reply::unavailable)?;
        found.ok_or_else(not_found)
    }

    /// `false` if the action has moved on since it was read.
    pub(super) async fn append(&self, action: &mut Action, kind: EventKind) -> Step<bool> {
        let event = Event::new(SystemTime::now(), kind);
        let appended = (self.store.append(action, &event).await).map_err(Reply::unavailable)?;
        action.events.extend(appended.then_some(event));
        Ok(appended)
    }

    /// Appends a fact that holds whatever else has happened.
    async fn record(&self, action: &mut Action, kind: EventKind) -> Step<()> {
        while !self.append(action, kind.clone()).await? {
            *action = self.get(action.id()).await?;
        }
        Ok(())
    }

    pub(super) async fn block(&self, mut action: Action, block: Block) -> Reply {
        let result = block.result();
        // A host that polls adds one event, not one for each try.
        let blocked = EventKind::Blocked {
            code: result.code.clone().unwrap_or_default(),
        };
        let is_news = (action.events.last()).is_none_or(|last| last.kind != blocked);
        if is_news && action.events.len() < MAX_EVENTS_WITH_BLOCKS {
            let _ = self.record(&mut action, blocked).await;
        }
        Reply::about(action, &result)
    }
}
