//! What a host does for one customer: pass on a model's calls, and resume or replace their actions.

use std::fmt;

use super::reply::Reply;
use crate::CallContext;
use crate::approval::{ActionAnswer, ActionRunner, Replacement};
use crate::call::ToolResult;

/// The same limit as for a call over MCP.
const MAX_CONTEXT_BYTES: usize = 4096;

/// The agent, with one customer's credential, from [`Agent::session`](crate::agent::Agent::session).
///
/// The credential is held in memory only, and the API checks it again on every call.
/// See the [module's example](crate::agent).
#[derive(Clone)]
pub struct Session {
    pub(super) runner: ActionRunner,
}

impl Session {
    /// Serves a model's tool call. `arguments` is the JSON text that the model wrote.
    ///
    /// With `approval: required`, nothing runs: the reply has an action and no report.
    ///
    /// A call with the same task, tool and arguments as an earlier one of this principal is the
    /// same action, while that waits, runs or is uncertain. If a caller was told to try again, or
    /// that the outcome is uncertain, it also stays so until a repeat has got the final outcome.
    pub async fn call(&self, tool: &str, arguments: &str, context: &CallContext) -> Reply {
        reply(match task_and_purpose(context) {
            Ok(context) => self.runner.call(tool, arguments, context).await,
            Err(refusal) => Err(refusal),
        })
    }

    /// Runs a granted action with this session's credential, which must have the proposal's principal and scope.
    ///
    /// Until the grant expires, it can be called again: a retry goes out under the same operation
    /// key. A write without a key is not repeated after an effect that may exist. An action that
    /// has ended, and can no longer be sent, answers with its recorded outcome.
    pub async fn resume(&self, action_id: &str) -> Reply {
        reply(self.runner.resume(action_id, None).await)
    }

    /// As [`resume`](Self::resume), for a host that keeps its own copy of the
    /// call: rejected unless the action has these arguments.
    pub async fn resume_with(&self, action_id: &str, arguments: &str) -> Reply {
        reply(self.runner.resume(action_id, Some(arguments)).await)
    }

    /// Proposes an action again with other arguments. The new one points to
    /// the old, which can no longer be granted or run.
    ///
    /// An action that may have taken effect, or has a revision already, cannot be revised.
    pub async fn revise(&self, action_id: &str, arguments: &str) -> Reply {
        let revision = Replacement::Revision(arguments);
        reply(self.runner.replace(action_id, revision).await)
    }

    /// Proposes an action again under a new operation key, even an uncertain
    /// one, so **its effect may happen twice**. It needs its own approval.
    ///
    /// This is the host's decision. Never offer it to a model.
    pub async fn repeat(&self, action_id: &str) -> Reply {
        reply(self.runner.replace(action_id, Replacement::Repeat).await)
    }
}

fn reply(answer: Result<ActionAnswer, ToolResult>) -> Reply {
    Reply::new(answer.unwrap_or_else(ActionAnswer::Unrecorded))
}

/// Drops a stated authorization, because in this channel only a person's grant counts.
fn task_and_purpose(context: &CallContext) -> Result<CallContext, ToolResult> {
    let is_long = |text: Option<&str>| text.is_some_and(|text| text.len() > MAX_CONTEXT_BYTES);
    if is_long(context.task()) || is_long(context.purpose()) {
        let message = format!("A task or a purpose has at most {MAX_CONTEXT_BYTES} bytes.");
        return Err(ToolResult::rejected("invalid_context", &message));
    }
    let mut kept = CallContext::default();
    if let Some(task) = context.task() {
        kept = kept.with_task(task);
    }
    if let Some(purpose) = context.purpose() {
        kept = kept.with_purpose(purpose);
    }
    Ok(kept)
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}
