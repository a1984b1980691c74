//! The first half of a call: find the tool, validate the arguments, and map them to a request.
//! Nothing of the API runs here.

use toolroute_model::job::{WAIT, wait_schema};
use toolroute_model::json::Json;
use toolroute_model::validate::Violation;

use super::identity::Identity;
use super::include::take_argument;
use super::invocation::{CallContext, Channel, Invocation, Role};
use super::map::{Ready, map};
use super::progress::Progress;
use super::result::answer::{Answer, ToolResult};
use super::span::CallSpan;
use super::tools::{Origin, Tools};
use crate::Operation;

/// Larger arguments are checked on a thread of their own, where they hold up no other request.
const LARGE_ARGUMENTS: usize = 16 << 10;

pub(crate) struct Call<'a> {
    pub(crate) tool: Tool<'a>,
    pub(crate) role: Role,
    /// Absent and null both mean no arguments.
    pub(crate) arguments: Option<Json<'a>>,
    pub(crate) channel: Channel,
    pub(crate) context: CallContext,
}

#[derive(Clone, Copy)]
pub(crate) enum Tool<'a> {
    /// A name from the view's list, as a model gives it.
    Listed(&'a str),
    /// An operation itself, even where a search stands in its place in the list.
    Operation(Operation),
}

/// A call that has not run yet. It borrows nothing, so the caller's copy of the arguments can be freed first.
pub(super) struct Pending {
    pub span: CallSpan,
    pub stage: Stage,
    pub following: Option<Box<Following>>,
    /// Whether it came through a call tool, which publishes no schema of the operation's output.
    pub is_indirect: bool,
}

/// What is needed to follow a job once the call has been answered.
pub(super) struct Following {
    pub origin: Origin,
    pub progress: Progress,
    /// The tool that starts the job, or its status.
    pub called: Operation,
    pub start: Operation,
    /// The arguments of `called`.
    pub arguments: String,
}

/// Each stage is boxed, or every future on the way to the router would hold and copy it.
pub(super) enum Stage {
    Refused(Box<Answer>),
    /// The view has answered by itself, as it does a search.
    #[cfg(feature = "search")]
    Answered(Box<Answer>),
    Large(Box<Large>),
    Ready(Box<Ready>),
}

/// A call whose arguments are still to be checked.
pub(super) struct Large {
    pub identity: Identity,
    invocation: Invocation,
    pub role: Role,
    arguments: String,
}

pub(super) fn prepare(tools: &Tools, identity: Identity, call: Call<'_>) -> Pending {
    let (channel, (_, scope)) = (call.channel, identity.caller.kind());
    let (name, arguments, is_indirect) = match call.tool {
        Tool::Operation(operation) => (operation.name(), call.arguments, false),
        #[cfg(not(feature = "search"))]
        Tool::Listed(name) => (name, call.arguments, false),
        #[cfg(feature = "search")]
        Tool::Listed(name) => {
            use super::resolve::{Resolved, resolve};
            match resolve(tools, name, call.arguments, &*identity.caller, channel) {
                Resolved::Unchanged => (name, call.arguments, false),
                Resolved::Unwrapped {
                    operation,
                    arguments,
                } => (operation.name(), Some(arguments), true),
                Resolved::Answered { tool, answer } => {
                    return Pending {
                        span: CallSpan::open(Some(tool), channel, scope),
                        stage: Stage::Answered(answer),
                        following: None,
                        is_indirect: false,
                    };
                }
            }
        }
    };
    let found = match call.role {
        Role::Step => tools.find_in_catalog(name, &*identity.caller),
        _ => tools.find(name, &*identity.caller),
    };
    let span = CallSpan::open(found.map(|(operation, _)| operation.name()), channel, scope);
    let mut following = None;
    let stage = match found {
        None => Stage::Refused(Answer::UnknownTool(toolroute_model::words::clip(name)).into()),
        Some((_, Err(denial))) => {
            let message = format!("This key's scope, `{scope}`, cannot call `{name}`.");
            Stage::Refused(Answer::Result(ToolResult::rejected(denial.code(), &message)).into())
        }
        Some((operation, Ok(route))) => {
            let invocation = Invocation {
                operation,
                route,
                channel,
                context: call.context,
            };
            let mut arguments =
                (arguments.filter(|json| !json.is_null())).unwrap_or(Json::EMPTY_OBJECT);
            let (definition, without_wait) = (operation.0.definition(), &mut String::new());
            let mut checked = Ok(());
            if call.role == Role::Whole
                && (definition.job.is_some() || !definition.waits_for.is_empty())
            {
                checked = to_follow(tools, &identity, &invocation, arguments, without_wait)
                    .map(|found| following = found);
                arguments = Json::assume(without_wait);
            }
            let role = following.as_ref().map_or(call.role, |_| Role::Status);
            let mapped = checked.and_then(|()| match arguments.text().len() > LARGE_ARGUMENTS {
                true => {
                    let arguments = arguments.text().to_owned();
                    Ok(Stage::Large(Box::new(Large {
                        identity,
                        invocation,
                        role,
                        arguments,
                    })))
                }
                false => map(tools, identity, (invocation, role), arguments).map(Stage::Ready),
            });
            mapped.unwrap_or_else(|violations| Stage::Refused(Answer::Invalid(violations).into()))
        }
    };
    Pending {
        span,
        stage,
        following,
        is_indirect,
    }
}

/// The job that this call starts, or that it waits for. `sent` is given the arguments without `wait`.
fn to_follow(
    tools: &Tools,
    identity: &Identity,
    invocation: &Invocation,
    arguments: Json<'_>,
    sent: &mut String,
) -> Result<Option<Box<Following>>, Vec<Violation>> {
    let (called, jobs) = (
        invocation.operation,
        &invocation.operation.0.definition().waits_for,
    );
    arguments.text().clone_into(sent);
    let mut start = called.0.definition().job.as_ref().map(|_| called);
    if let Some(schema) = wait_schema(jobs)
        && let Some((wait, rest)) = take_argument(arguments, WAIT, (called.0.types(), &schema))?
    {
        let name = wait
            .as_str()
            .or((wait.text() == "true").then(|| jobs[0].as_str().into()));
        let waited_for = name.and_then(|name| tools.find_in_catalog(&name, &*identity.caller));
        (start, *sent) = (waited_for.map(|(start, _)| start), rest);
    }
    Ok(start.map(|start| {
        Box::new(Following {
            origin: Origin::of(tools, identity, invocation.channel, &invocation.context),
            progress: identity.extensions.get().cloned().unwrap_or_default(),
            called,
            start,
            arguments: sent.clone(),
        })
    }))
}

impl Large {
    pub fn map(self, tools: &Tools) -> Result<Box<Ready>, Vec<Violation>> {
        map(
            tools,
            self.identity,
            (self.invocation, self.role),
            Json::assume(&self.arguments),
        )
    }
}
