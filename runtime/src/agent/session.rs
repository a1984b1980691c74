//! What a host does for one customer: pass on a model's calls, and resume or replace their actions.
//!
//! Each is an ordinary tool call. The ledger's layer finds its action, and decides whether it runs.

use std::collections::BTreeSet;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use axum::BoxError;
use serde_json::Value;
use toolroute_model::json::{Json, quote};
use toolroute_model::validate::Violation;

use super::action::Action;
use super::definitions::{Format, definitions};
use super::reply::Reply;
use crate::call::ledger::{AgentCall, Debt, Errand, HostRequest, Progress};
use crate::call::{Answer, Call, Content, Identity, Tool, ToolResult, call};
use crate::handlers::samples::Sampler;
use crate::{CallContext, Channel, Outcome, Tools, codes};

/// The same limit as for a call over MCP.
const MAX_CONTEXT_BYTES: usize = 4096;

/// The answer of an [`ActionStore`].
pub type StoreFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T, BoxError>> + Send + 'a>>;

/// What the agent asks of the ledger outside a call. Only `toolroute_ledger::Ledger` implements it.
#[diagnostic::on_unimplemented(
    message = "the agent keeps its actions in a `toolroute_ledger::Ledger`"
)]
pub trait ActionStore: Send + Sync + 'static {
    /// The action with this id, whoever proposed it.
    fn read<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<Action>>;

    /// Records that a caller has been told a final outcome.
    fn settle<'a>(&'a self, debt: &'a Debt) -> StoreFuture<'a, ()>;
}

/// The agent, with one customer's credential, from [`Agent::session`](crate::agent::Agent::session).
///
/// The credential is held in memory only, and the API checks it again on every call.
/// See the [module's example](crate::agent).
#[derive(Clone)]
pub struct Session {
    pub(super) tools: Tools,
    pub(super) identity: Identity,
    pub(super) actions: Option<Arc<dyn ActionStore>>,
}

impl Session {
    /// The tools of this customer's scope, as the array to send as a request's `tools`.
    /// None has an `operation_key`: the agent makes it.
    pub fn definitions(&self, format: Format) -> Value {
        definitions(&self.tools, &*self.identity.caller, format)
    }

    /// Serves a model's tool call. `arguments` is the JSON text that the model wrote.
    ///
    /// While the call waits for a person, the reply has an action and no report. Within one task,
    /// the same call stays the same action until each caller that was put off has its final outcome.
    pub async fn call(&self, tool: &str, arguments: &str, context: &CallContext) -> Reply {
        let sent = match task_and_purpose(context) {
            Ok(context) => {
                (self.send(
                    HostRequest::Call,
                    None,
                    Tool::Listed(tool),
                    arguments,
                    context,
                ))
                .await
            }
            Err(refusal) => Err(refusal),
        };
        match sent {
            Ok((result, progress)) => self.reply(result, progress, None).await,
            Err(refusal) => Reply::ended(None, refusal),
        }
    }

    /// Runs a granted action with this session's credential, which must have the proposal's principal.
    ///
    /// It can be called again: an action runs once, and then answers with its recorded outcome.
    pub async fn resume(&self, action_id: &str) -> Reply {
        self.request(HostRequest::Resume(action_id.into()), None)
            .await
    }

    /// As [`resume`](Self::resume), for a host that keeps its own copy of the
    /// call: rejected unless the action has these arguments.
    pub async fn resume_with(&self, action_id: &str, arguments: &str) -> Reply {
        self.request(HostRequest::ResumeWith(action_id.into()), Some(arguments))
            .await
    }

    /// Proposes an action again with other arguments. The new one points to
    /// the old, which can no longer be granted or run.
    ///
    /// An action that may have taken effect, or has a revision already, cannot be revised.
    pub async fn revise(&self, action_id: &str, arguments: &str) -> Reply {
        self.request(HostRequest::Revise(action_id.into()), Some(arguments))
            .await
    }

    /// Proposes an action again under a new operation key, even an uncertain
    /// one, so **its effect may happen twice**. It needs its own approval.
    ///
    /// This is the host's decision. Never offer it to a model.
    pub async fn repeat(&self, action_id: &str) -> Reply {
        self.request(HostRequest::Repeat(action_id.into()), None)
            .await
    }

    /// Only the layer knows who the caller is. Until it has said that the action is theirs, they are shown nothing of it.
    async fn request(&self, request: HostRequest, arguments: Option<&str>) -> Reply {
        let not_found = || ToolResult::rejected("not_found", "There is no such action.");
        let action = match self.read(request.action_id()).await {
            Ok(Some(action)) => action,
            Ok(None) => return Reply::ended(None, not_found()),
            Err(failure) => return Reply::ended(None, failure),
        };
        let proposal = action.proposal();
        let Some((tool, Ok(_))) = self.tools.find(&proposal.operation, &*self.identity.caller)
        else {
            return Reply::ended(None, not_found());
        };
        // Without its arguments an action cannot run, but a call with any others still learns how it ended.
        let made_up =
            || Sampler::new(tool.0.types(), false).value(&tool.0.definition().input, 0, 0);
        let stored = (proposal.arguments.clone()).or_else(|| {
            Some(Json::assume(&made_up()?).without_members(|name| name.is_text("operation_key")))
        });
        let arguments = arguments.or(stored.as_deref()).unwrap_or_default();
        let resumed = matches!(request, HostRequest::Resume(_) | HostRequest::ResumeWith(_))
            .then(|| action.id());
        let key = resumed.and(proposal.operation_key.clone());
        let sent = self.send(
            request,
            key,
            Tool::Operation(tool),
            arguments,
            proposal.context.clone(),
        );
        let mut result = match sent.await {
            Ok((result, progress)) if progress.is_owner => {
                return self.reply(result, progress, resumed).await;
            }
            Ok((result, _)) | Err(result) => result,
        };
        if result.receipt.is_some() && result.code.as_deref() == Some("not_found") {
            return Reply::ended(None, not_found());
        }
        if result.status.is_some() {
            let message = "The API refused the call before the ledger saw it.";
            let code = result.code.as_deref().unwrap_or("refused");
            (result.content, result.structure, result.note) =
                (Content::problem(code, message), None, None);
        }
        Reply::unattributed(result, action.is_in_doubt())
    }

    async fn send(
        &self,
        request: HostRequest,
        mut key: Option<String>,
        tool: Tool<'_>,
        arguments: &str,
        context: CallContext,
    ) -> Result<(ToolResult, Progress), ToolResult> {
        let (arguments, (source, ())) =
            (parse(arguments)?, axum::http::Request::new(()).into_parts());
        loop {
            let key_to_send = key.take().map_or_else(new_key, Ok)?;
            let errand =
                Abandoning(AgentCall::new(request.clone(), key_to_send, self.scope()).into());
            let mut identity = self.identity.clone();
            identity
                .extensions
                .insert(Errand::Agent(Arc::clone(&errand.0)));
            let wanted = Call {
                tool,
                role: crate::call::Role::Whole,
                arguments: Some(arguments),
                channel: Channel::Agent,
                context: context.clone(),
            };
            let (_, answer) = call(
                &self.tools,
                (&source, identity),
                wanted,
                self.tools.budget(),
            );
            let result = match answer.await {
                Answer::Result(result) => result,
                Answer::Refused(response) => ToolResult::refused(response.status()),
                Answer::UnknownTool(_) => {
                    ToolResult::rejected(codes::UNKNOWN_TOOL, "There is no such tool.")
                }
                Answer::Invalid(violations) => ToolResult::invalid(&violations),
            };
            let mut progress = errand.take();
            key = progress.earlier_key.take();
            if key.is_none() {
                return Ok((result, progress));
            }
        }
    }

    /// `resumed` is the action that the host asked to run.
    async fn reply(
        &self,
        mut result: ToolResult,
        progress: Progress,
        resumed: Option<&str>,
    ) -> Reply {
        let action = self
            .read(progress.action_id.as_deref())
            .await
            .ok()
            .flatten();
        let approval = result
            .receipt
            .as_ref()
            .and_then(|receipt| receipt.approval.as_ref());
        if approval.is_some_and(|approval| Some(&*approval.action_id) != resumed) {
            return Reply::waiting(action, result.earlier.take().map(|earlier| *earlier));
        }
        let is_final = result.receipt.is_some()
            && matches!(result.outcome, Outcome::Completed | Outcome::Failed);
        // If this is not recorded, the next such call gets this outcome too, marked as a replay.
        if let Some((debt, actions)) = progress
            .debt
            .filter(|_| is_final)
            .zip(self.actions.as_ref())
            && let Err(error) = actions.settle(&debt).await
        {
            tracing::warn!(%error, "the ledger could not record that a call was answered");
        }
        Reply::ended(action, result)
    }

    async fn read(&self, id: Option<&str>) -> Result<Option<Action>, ToolResult> {
        let Some((id, actions)) = id.zip(self.actions.as_ref()) else {
            return Ok(None);
        };
        actions.read(id).await.map_err(|error| {
            tracing::error!(%error, "an action could not be read");
            unavailable()
        })
    }

    /// The scope's name and its ids, in the order of their names.
    fn scope(&self) -> String {
        let (caller, (_, name)) = (&self.identity.caller, self.identity.caller.kind());
        let ids = BTreeSet::from_iter(self.tools.catalog().scopes.get(name).into_iter().flatten());
        let parts = std::iter::once(name).chain(ids.iter().filter_map(|id| caller.id(id)));
        format!("[{}]", parts.map(quote).collect::<Vec<_>>().join(","))
    }
}

/// Tells the layer when the caller stops waiting, also if the host drops the future.
struct Abandoning(Arc<AgentCall>);

impl Abandoning {
    fn take(&self) -> Progress {
        let mut progress = self.0.progress();
        let left = Progress {
            is_abandoned: true,
            arguments: std::mem::take(&mut progress.arguments),
            ..Progress::default()
        };
        std::mem::replace(&mut progress, left)
    }
}

impl Drop for Abandoning {
    fn drop(&mut self) {
        self.0.progress().is_abandoned = true;
    }
}

fn unavailable() -> ToolResult {
    let message = "The action could not be recorded or read, so this attempt did not run.";
    ToolResult {
        retry_after: Some(1),
        ..ToolResult::rejected(codes::LEDGER_UNAVAILABLE, message)
    }
}

#[expect(clippy::result_large_err, reason = "the result is returned at once")]
fn new_key() -> Result<String, ToolResult> {
    crate::random::uuid().map_err(|_| unavailable())
}

/// Providers write a call without arguments as nothing, as null or as `{}`.
#[expect(clippy::result_large_err, reason = "the result is returned at once")]
fn parse(text: &str) -> Result<Json<'_>, ToolResult> {
    match Json::parse(text) {
        _ if text.trim_ascii().is_empty() => Ok(Json::EMPTY_OBJECT),
        Ok(json) => Ok(json),
        Err(error) => Err(ToolResult::invalid(&[Violation::new(
            "",
            format!("is not JSON: {error}"),
        )])),
    }
}

/// Drops a stated authorization, because in this channel only a person's grant counts.
#[expect(clippy::result_large_err, reason = "the result is returned at once")]
fn task_and_purpose(context: &CallContext) -> Result<CallContext, ToolResult> {
    let is_long = |text: Option<&str>| text.is_some_and(|text| text.len() > MAX_CONTEXT_BYTES);
    if is_long(context.task()) || is_long(context.purpose()) {
        let message = format!("A task or a purpose has at most {MAX_CONTEXT_BYTES} bytes.");
        return Err(ToolResult::rejected("invalid_context", &message));
    }
    let kept = (context.task().into_iter()).fold(CallContext::default(), CallContext::with_task);
    Ok((context.purpose().into_iter()).fold(kept, CallContext::with_purpose))
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}
