//! From a model's call to an action. Nothing here uses a grant.

use std::time::{SystemTime, UNIX_EPOCH};

use toolroute_model::json::Json;

use super::arguments::{self, new_uuid};
use super::reply::result_of;
use super::resume::Block;
use super::{Action, ActionState, Books, EventKind, Proposal, Reply, Session};
use crate::call::ToolResult;
use crate::{CallContext, Idempotency, Operation};

/// As for MCP.
const MAX_CONTEXT_BYTES: usize = 4096;

/// An error is an early reply.
pub(super) type Step<T> = Result<T, Reply>;

impl Session {
    /// Serves a model's tool call. `arguments` is the JSON text that the model wrote.
    ///
    /// With `approval: required`, nothing runs: the reply has an action and no
    /// report. A call with the same task, tool and arguments as one of this
    /// principal's waiting or uncertain actions is that action.
    pub async fn call(&self, tool: &str, arguments: &str, context: &CallContext) -> Reply {
        let called = async {
            let arguments = arguments::parse(arguments).map_err(Reply::from_result)?;
            let context = stated(context)?;
            let recorded = (self.callable(tool))
                .filter(|operation| operation.needs_approval() || !operation.is_read());
            let Some((operation, books)) = recorded.zip(self.books.as_ref()) else {
                let answer = self
                    .tools
                    .run(self.prepare(tool, arguments, None, &context));
                return Ok(Reply::from_result(result_of(answer.await)));
            };
            let proposal = self.draft(books, operation, arguments, context).await?;
            self.open(books, proposal).await
        };
        called.await.unwrap_or_else(|reply| reply)
    }

    /// Proposes an action again with other arguments. The new one points to
    /// the old, which can no longer be granted or run.
    ///
    /// An action that may have taken effect, or has a revision already, cannot be revised.
    pub async fn revise(&self, action_id: &str, arguments: &str) -> Reply {
        (self.replace(action_id, Some(arguments)).await).unwrap_or_else(|reply| reply)
    }

    /// Proposes an action again under a new operation key, even an uncertain
    /// one, so **its effect may happen twice**. It needs its own approval.
    ///
    /// This is the host's decision. Never offer it to a model.
    pub async fn repeat(&self, action_id: &str) -> Reply {
        (self.replace(action_id, None).await).unwrap_or_else(|reply| reply)
    }

    async fn replace(&self, id: &str, revised: Option<&str>) -> Step<Reply> {
        loop {
            let (books, mut old) = self.own(id).await?;
            let block = match old.state() {
                ActionState::Running | ActionState::Uncertain => Some(Block::Uncertain),
                ActionState::Completed => Some(Block::Completed),
                _ => old.is_replaced().then_some(Block::Replaced),
            };
            if let Some(block) = block.filter(|_| revised.is_some()) {
                return Ok(books.block(old, block).await);
            }
            let (Some(operation), Some(before)) = (
                self.callable(&old.proposal().operation),
                old.proposal().arguments.as_deref(),
            ) else {
                return Ok(books.block(old, Block::Unavailable).await);
            };
            let arguments =
                arguments::parse(revised.unwrap_or(before)).map_err(Reply::from_result)?;
            let context = old.proposal().context.clone();
            let mut proposal = self.draft(books, operation, arguments, context).await?;
            proposal.replaces = Some(id.to_owned());
            // Retired first, so that a crash in between cannot leave both alive.
            let needs_retiring = revised.is_some() || old.is_open();
            if !needs_retiring || books.append(&mut old, EventKind::Replaced).await? {
                return self.open(books, proposal).await;
            }
        }
    }

    /// The operation of this name, if this scope may call it.
    pub(super) fn callable(&self, name: &str) -> Option<Operation> {
        let (operation, target) = self.tools.find(name, &*self.identity.caller)?;
        target.is_ok().then_some(operation)
    }

    /// Checks all that can be checked without the API, so that no one is asked to approve a faulty call.
    async fn draft(
        &self,
        books: &Books,
        operation: Operation,
        arguments: Json<'_>,
        context: CallContext,
    ) -> Step<Proposal> {
        let uuid = || new_uuid().map_err(|error| Reply::unavailable(error.to_string().into()));
        let key = (operation.idempotency() == Idempotency::Key).then(uuid);
        let key = key.transpose()?;
        let exact =
            arguments::exact(operation, arguments, key.as_deref()).map_err(Reply::from_result)?;
        let name = operation.name();
        let trial = self.prepare(name, Json::assume(&exact), key.as_deref(), &context);
        if trial.is_refused() {
            return Err(Reply::from_result(result_of(self.tools.run(trial).await)));
        }
        let now = SystemTime::now();
        let micros = now
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_micros();
        let id = format!("act_{micros:014x}{}", uuid()?.replace('-', ""));
        let principal = books.principal.clone();
        Ok(Proposal {
            scope: books.scope.clone(),
            arguments: Some(exact),
            operation_key: key,
            context,
            needs_approval: operation.needs_approval(),
            ..Proposal::new(id, principal, name.to_owned(), now)
        })
    }

    /// Stores the proposal unless it is an open action already, and runs what needs no approval.
    async fn open(&self, books: &Books, mut proposal: Proposal) -> Step<Reply> {
        let action = loop {
            let latest = books.store.latest(&proposal).await;
            match latest.map_err(Reply::unavailable)? {
                Some(same) if is_same_action(&same, &proposal) => break same,
                Some(mut earlier) => {
                    // Or a retry of that one and this new one could both have the effect.
                    let can_retry = earlier.state() == ActionState::Failed && earlier.is_open();
                    if can_retry && !books.append(&mut earlier, EventKind::Replaced).await? {
                        continue;
                    }
                    proposal.ordinal = earlier.proposal().ordinal.saturating_add(1);
                }
                None => {}
            }
            if (books.store.insert(&proposal).await).map_err(Reply::unavailable)? {
                break Action::new(proposal, Vec::new());
            }
        };
        match action.state() {
            _ if !action.proposal().needs_approval => self.attempt(books, action, None).await,
            ActionState::Running => Ok(Reply::about(action, &Block::Running.result())),
            ActionState::Uncertain => Ok(Reply::about(action, &Block::Uncertain.result())),
            _ => Ok(Reply::waiting(action)),
        }
    }
}

fn is_same_action(stored: &Action, proposal: &Proposal) -> bool {
    // An unused action from before the catalog asked for approval cannot stand in for one that waits.
    let waits_alike = stored.proposal().needs_approval == proposal.needs_approval;
    proposal.replaces.as_deref() != Some(stored.id())
        && (stored.is_in_doubt() || stored.is_unused() && waits_alike)
}

/// The task and the purpose. In this channel, no one states their own authorization.
fn stated(context: &CallContext) -> Step<CallContext> {
    let is_long = |text: Option<&str>| text.is_some_and(|text| text.len() > MAX_CONTEXT_BYTES);
    if is_long(context.task()) || is_long(context.purpose()) {
        let message = format!("A task or a purpose has at most {MAX_CONTEXT_BYTES} bytes.");
        let result = ToolResult::rejected("invalid_context", &message);
        return Err(Reply::from_result(result));
    }
    let mut stated = CallContext::default();
    if let Some(task) = context.task() {
        stated = stated.with_task(task);
    }
    if let Some(purpose) = context.purpose() {
        stated = stated.with_purpose(purpose);
    }
    Ok(stated)
}
