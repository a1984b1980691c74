//! Runs one caller's calls, with or without an action, for any channel.

use std::collections::BTreeSet;

use toolroute_model::json::{Json, quote};

use super::action::Action;
use super::arguments;
use super::log::{ActionLog, not_found};
use crate::call::{Answer, Call, Identity, Pending, ToolResult};
use crate::codes::UNKNOWN_TOOL;
use crate::{CallContext, Channel, Operation, Tools};

/// Runs an authenticated caller's calls, and records those that write or need approval as actions.
#[derive(Clone)]
pub(crate) struct ActionRunner {
    pub(crate) tools: Tools,
    pub(crate) identity: Identity,
    pub(crate) channel: Channel,
    /// Without a log, each call runs as it comes.
    pub(crate) log: Option<ActionLog>,
}

/// What came of a call, or of a request about an action.
pub(crate) enum ActionAnswer {
    /// The call has no action: it only reads, or it was refused before it was recorded.
    Unrecorded(ToolResult),
    /// The action waits for a person, or to be resumed.
    Waiting(Action),
    /// The action was sent, or the result says why it was not.
    About(Action, ToolResult),
}

impl ActionRunner {
    pub(super) fn log(&self) -> Result<&ActionLog, ToolResult> {
        self.log.as_ref().ok_or_else(not_found)
    }

    /// The operation of this name, if the caller's scope may call it.
    pub(super) fn callable(&self, name: &str) -> Option<Operation> {
        let (operation, target) = self.tools.find(name, &*self.identity.caller)?;
        target.is_ok().then_some(operation)
    }

    pub(super) fn prepare(
        &self,
        name: &str,
        arguments: Json<'_>,
        key: Option<&str>,
        context: &CallContext,
    ) -> Pending {
        let arguments = arguments::with_key(arguments, key);
        let call = Call {
            name,
            arguments: Some(Json::assume(&arguments)),
            channel: self.channel,
            context: context.clone(),
        };
        self.tools.prepare(self.identity.clone(), call)
    }

    pub(super) async fn run(&self, pending: Pending) -> ToolResult {
        match self.tools.run(pending).await {
            Answer::Result(result) => result,
            Answer::Refused(response) => ToolResult::refused(response.status()),
            Answer::UnknownTool => ToolResult::rejected(UNKNOWN_TOOL, "There is no such tool."),
            Answer::Invalid(violations) => ToolResult::invalid(&violations),
        }
    }
}

/// The scope's name and its ids, in the order of their names, as a JSON array. It is stored, so its
/// form may never change.
pub(crate) fn scope_of(tools: &Tools, identity: &Identity) -> String {
    let (caller, (_, name)) = (&identity.caller, identity.caller.kind());
    let ids = BTreeSet::from_iter(tools.catalog().scopes.get(name).into_iter().flatten());
    let parts = std::iter::once(name).chain(ids.iter().filter_map(|id| caller.id(id)));
    format!("[{}]", parts.map(quote).collect::<Vec<_>>().join(","))
}
