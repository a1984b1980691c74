//! The first half of a call: find the tool, validate the arguments, and map them to a request.
//! Nothing of the API runs here.

use toolroute_model::json::Json;
use toolroute_model::validate::Violation;

use super::answer::{Answer, ToolResult};
use super::identity::Identity;
use super::invocation::{CallContext, Channel, Invocation};
use super::limits::Limits;
use super::map::{Ready, map};
use super::span::CallSpan;
use super::tools::Tools;
use crate::Operation;

/// Larger arguments are checked on a thread of their own, where they hold up no other request.
const LARGE_ARGUMENTS: usize = 16 << 10;

pub(crate) struct Call<'a> {
    pub(crate) tool: Tool<'a>,
    /// Absent and null both mean no arguments.
    pub(crate) arguments: Option<Json<'a>>,
    pub(crate) channel: Channel,
    pub(crate) context: CallContext,
}

#[derive(Clone, Copy)]
pub(crate) enum Tool<'a> {
    /// A name from the view's list, as a model gives it.
    Listed(&'a str),
    /// An operation of the view, whether or not the view lists it.
    #[cfg_attr(not(any(feature = "agent", feature = "testing")), expect(dead_code))]
    Operation(Operation),
}

/// A call that has not run yet. It borrows nothing, so the caller's copy of the arguments can be freed first.
pub(super) struct Pending {
    pub span: CallSpan,
    pub stage: Stage,
    /// Whether it came through a call tool, which publishes no schema of the operation's output.
    pub is_indirect: bool,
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
    arguments: String,
    is_from_model: bool,
}

pub(super) fn prepare(tools: &Tools, identity: Identity, call: Call<'_>) -> Pending {
    let (channel, (_, scope)) = (call.channel, identity.caller.kind());
    let (name, arguments, is_indirect) = match call.tool {
        Tool::Operation(operation) => (operation.name(), call.arguments, false),
        #[cfg(not(feature = "search"))]
        Tool::Listed(name) => (name, call.arguments, false),
        #[cfg(feature = "search")]
        Tool::Listed(name) => {
            use super::search::{Resolved, resolve};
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
                        is_indirect: false,
                    };
                }
            }
        }
    };
    let found = tools.find(name, &*identity.caller);
    let span = CallSpan::open(found.map(|(operation, _)| operation.name()), channel, scope);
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
            let arguments =
                (arguments.filter(|json| !json.is_null())).unwrap_or(Json::EMPTY_OBJECT);
            let is_from_model = tools.is_for_models() || channel == Channel::Agent;
            if arguments.text().len() > LARGE_ARGUMENTS {
                let arguments = arguments.text().to_owned();
                Stage::Large(Box::new(Large {
                    identity,
                    invocation,
                    arguments,
                    is_from_model,
                }))
            } else {
                match map(
                    (&tools.shared().limits, is_from_model),
                    identity,
                    invocation,
                    arguments,
                ) {
                    Ok(ready) => Stage::Ready(ready),
                    Err(violations) => Stage::Refused(Answer::Invalid(violations).into()),
                }
            }
        }
    };
    Pending {
        span,
        stage,
        is_indirect,
    }
}

impl Large {
    pub fn map(self, limits: &Limits) -> Result<Box<Ready>, Vec<Violation>> {
        let arguments = Json::assume(&self.arguments);
        map(
            (limits, self.is_from_model),
            self.identity,
            self.invocation,
            arguments,
        )
    }
}
