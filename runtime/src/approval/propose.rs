//! Turns a call into an action, and one action into another that replaces it.

use std::time::{SystemTime, UNIX_EPOCH};

use toolroute_model::json::Json;

use super::action::{Action, ActionState};
use super::admit::Block;
use super::arguments::{self, new_uuid};
use super::attempt::Request;
use super::event::EventKind;
use super::log::store_failure;
use super::proposal::Proposal;
use super::runner::{ActionAnswer, ActionRunner};
use crate::call::include::{Included, split_include};
use crate::call::resolved::Resolved;
use crate::call::{Pending, ToolResult};
use crate::{CallContext, Operation};

/// How a new action relates to the one that it replaces.
#[derive(Clone, Copy)]
pub(crate) enum Replacement<'a> {
    /// It has these arguments instead. The old action must have had no effect.
    Revision(&'a str),
    /// It has the same arguments and a new key, whatever became of the old action.
    Repeat,
}

impl ActionRunner {
    /// Serves a call. A plain read just runs. Any other call becomes an action, or finds the action
    /// that it repeats, and runs unless it needs approval.
    pub(crate) async fn call(
        &self,
        tool: &str,
        arguments: &str,
        context: CallContext,
    ) -> Result<ActionAnswer, ToolResult> {
        let stated = arguments::parse(arguments)?;
        let caller = &*self.identity.caller;
        let (tool, arguments) = match self.tools.resolve(tool, Some(stated), caller, self.channel) {
            Resolved::Unchanged => (tool, stated),
            Resolved::Unwrapped {
                operation,
                arguments,
            } => (operation.name(), arguments),
            Resolved::Answered { tool, answer } => {
                let pending = Pending::answered(tool, answer, &self.identity, self.channel);
                return Ok(ActionAnswer::Unrecorded(self.run(pending).await));
            }
        };
        let recorded = (self.callable(tool))
            .filter(|operation| operation.needs_approval() || !operation.is_read());
        let Some((operation, log)) = recorded.zip(self.log.as_ref()) else {
            let pending = self.prepare(tool, arguments, None, &context);
            return Ok(ActionAnswer::Unrecorded(self.run(pending).await));
        };
        let proposal = self.draft(operation, arguments, context).await?;
        let action = log.open(proposal).await?;
        let is_owed = action.unanswered_callers() > 0;
        // The action does not keep `include`, which is only about this caller's answer.
        let mut runner = self.clone();
        if let Ok(Some(split)) = split_include(operation, arguments) {
            runner.identity.extensions.insert(Included(split.included));
        }
        runner.attempt(action, Request::Call { is_owed }).await
    }

    /// Proposes a new action in place of the action `id`.
    pub(crate) async fn replace(
        &self,
        id: &str,
        replacement: Replacement<'_>,
    ) -> Result<ActionAnswer, ToolResult> {
        let log = self.log()?;
        loop {
            let mut old = log.find(id).await?;
            let (operation, arguments) = match self.replacing_call(&old, replacement) {
                Ok(call) => call,
                Err(block) => {
                    let _ = log.append_block(&mut old, block).await;
                    return Ok(ActionAnswer::About(old, block.result()));
                }
            };
            let (arguments, context) = (arguments::parse(arguments)?, &old.proposal().context);
            let mut proposal = self.draft(operation, arguments, context.clone()).await?;
            proposal.replaces = Some(id.to_owned());
            // The old action ends first, so that a crash in between cannot leave both able to run.
            let must_end = matches!(replacement, Replacement::Revision(_)) || old.is_open();
            if must_end && !log.append(&mut old, EventKind::Replaced).await? {
                continue;
            }
            let new = log.open(proposal).await?;
            return self.attempt(new, Request::Replacement).await;
        }
    }

    /// The operation and the arguments of the action that is to replace `old`.
    fn replacing_call<'a>(
        &self,
        old: &'a Action,
        replacement: Replacement<'a>,
    ) -> Result<(Operation, &'a str), Block> {
        let revised = match replacement {
            Replacement::Repeat => None,
            Replacement::Revision(_) if old.is_in_doubt() => return Err(Block::of(old)),
            Replacement::Revision(_) if old.state() == ActionState::Completed => {
                return Err(Block::CompletedBeforeRevision);
            }
            Replacement::Revision(_) if old.is_replaced() => return Err(Block::Replaced),
            Replacement::Revision(arguments) => Some(arguments),
        };
        let operation = self.callable(&old.proposal().operation);
        let (operation, stored) =
            (operation.zip(old.proposal().arguments.as_deref())).ok_or(Block::Unavailable)?;
        Ok((operation, revised.unwrap_or(stored)))
    }

    /// Checks all that can be checked without the API, so that no one is asked to approve a faulty call.
    async fn draft(
        &self,
        operation: Operation,
        arguments: Json<'_>,
        context: CallContext,
    ) -> Result<Proposal, ToolResult> {
        let (log, name) = (self.log()?, operation.name());
        let uuid = || new_uuid().map_err(|error| store_failure(error.to_string().into()));
        let key = operation.takes_key().then(uuid);
        let key = key.transpose()?;
        let exact = arguments::exact(operation, arguments, key.as_deref())?;
        let dry_run = self.prepare(name, Json::assume(&exact), key.as_deref(), &context);
        if dry_run.is_refused() {
            return Err(self.run(dry_run).await);
        }
        let now = SystemTime::now();
        let micros = (now.duration_since(UNIX_EPOCH).unwrap_or_default()).as_micros();
        let id = format!("act_{micros:014x}{}", uuid()?.replace('-', ""));
        Ok(Proposal {
            needs_approval: (operation.0.definition()).needs_approval_for(Json::assume(&exact)),
            scope: log.scope.clone(),
            arguments: Some(exact),
            operation_key: key,
            context,
            ..Proposal::new(id, log.principal.clone(), name.to_owned(), now)
        })
    }
}
