//! The first half of a call: find the tool, validate the arguments, and map them to a request.
//! Nothing of the API runs here.

use axum::http::Extensions;
use toolroute_model::json::Json;
use toolroute_model::validate::Violation;

use super::answer::{Answer, ToolResult};
use super::identity::Identity;
use super::invocation::{CallContext, Channel, Invocation};
use super::limits::Limits;
use super::map::{Ready, map};
use super::resolved::Resolved;
use super::span::CallSpan;
use super::tools::Tools;

/// Larger arguments are checked on a thread of their own, where they hold up no other request.
const LARGE_ARGUMENTS: usize = 16 << 10;

pub(crate) struct Call<'a> {
    pub(crate) name: &'a str,
    /// Absent and null both mean no arguments.
    pub(crate) arguments: Option<Json<'a>>,
    pub(crate) channel: Channel,
    pub(crate) context: CallContext,
}

/// A call that has not run yet. It borrows nothing, so the caller's copy of the arguments can be freed first.
pub(crate) struct Pending {
    pub(super) span: CallSpan,
    pub(super) stage: Stage,
    /// Whether it came through a call tool, which publishes no schema of the operation's output.
    pub(super) is_indirect: bool,
}

/// Each stage is boxed, or every future on the way to the router would hold and copy it.
pub(super) enum Stage {
    Refused(Box<Answer>),
    /// The view has answered by itself, as it does a search.
    Answered(Box<Answer>),
    Large(Box<Large>),
    Ready(Box<Ready>),
}

/// A call whose arguments are still to be checked.
pub(super) struct Large {
    pub identity: Identity,
    invocation: Invocation,
    arguments: String,
}

impl Pending {
    /// A call of `tool` that the view has answered. Running it records its span.
    pub(crate) fn answered(
        tool: &'static str,
        answer: Box<Answer>,
        identity: &Identity,
        channel: Channel,
    ) -> Self {
        let (_, scope) = identity.caller.kind();
        Self {
            span: CallSpan::open(Some(tool), channel, scope),
            stage: Stage::Answered(answer),
            is_indirect: false,
        }
    }

    /// `None` if no one is recording spans.
    pub(crate) fn span(&self) -> Option<&tracing::Span> {
        self.span.get()
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(&self.stage, Stage::Refused(answer) if matches!(**answer, Answer::UnknownTool))
    }

    #[cfg(feature = "agent")]
    pub(crate) fn is_refused(&self) -> bool {
        matches!(self.stage, Stage::Refused(_))
    }

    /// The extensions of the REST request, unless the call is refused.
    #[cfg_attr(not(any(feature = "agent", feature = "testing")), allow(dead_code))]
    pub(crate) fn extensions_mut(&mut self) -> Option<&mut Extensions> {
        match &mut self.stage {
            Stage::Refused(_) | Stage::Answered(_) => None,
            Stage::Large(large) => Some(&mut large.identity.extensions),
            Stage::Ready(ready) => Some(ready.request.extensions_mut()),
        }
    }
}

impl Tools {
    /// Checks a call and maps it to a request, here and now. The name is an operation's own, in any view.
    #[cfg(any(feature = "agent", feature = "testing"))]
    pub(crate) fn prepare(&self, identity: Identity, call: Call<'_>) -> Pending {
        self.prepare_up_to(usize::MAX, identity, call)
    }

    /// Like `prepare`, for a call from the network. The name is that of a listed tool, and large
    /// arguments are checked later, by [`Self::run`].
    pub(crate) fn accept(&self, identity: Identity, call: Call<'_>) -> Pending {
        match self.resolve(call.name, call.arguments, &*identity.caller, call.channel) {
            Resolved::Unchanged => self.prepare_up_to(LARGE_ARGUMENTS, identity, call),
            Resolved::Unwrapped {
                operation,
                arguments,
            } => {
                let inner = Call {
                    name: operation.name(),
                    arguments: Some(arguments),
                    ..call
                };
                Pending {
                    is_indirect: true,
                    ..self.prepare_up_to(LARGE_ARGUMENTS, identity, inner)
                }
            }
            Resolved::Answered { tool, answer } => {
                Pending::answered(tool, answer, &identity, call.channel)
            }
        }
    }

    fn prepare_up_to(&self, bytes: usize, identity: Identity, call: Call<'_>) -> Pending {
        let Call {
            name,
            arguments,
            channel,
            context,
        } = call;
        let found = self.find(name, &*identity.caller);
        let (_, scope) = identity.caller.kind();
        let span = CallSpan::open(found.map(|(operation, _)| operation.name()), channel, scope);
        let stage = match found {
            None => Stage::Refused(Answer::UnknownTool.into()),
            Some((operation, Err(denial))) => {
                let message = format!(
                    "This key's scope, `{scope}`, cannot call `{}`.",
                    operation.name()
                );
                Stage::Refused(Answer::Result(ToolResult::rejected(denial.code(), &message)).into())
            }
            Some((operation, Ok(route))) => {
                let invocation = Invocation {
                    operation,
                    route,
                    channel,
                    context,
                };
                let arguments =
                    (arguments.filter(|json| !json.is_null())).unwrap_or(Json::EMPTY_OBJECT);
                if arguments.text().len() > bytes {
                    let arguments = arguments.text().to_owned();
                    Stage::Large(
                        Large {
                            identity,
                            invocation,
                            arguments,
                        }
                        .into(),
                    )
                } else {
                    match map(&self.shared().limits, identity, invocation, arguments) {
                        Ok(ready) => Stage::Ready(ready),
                        Err(violations) => Stage::Refused(Answer::Invalid(violations).into()),
                    }
                }
            }
        };
        Pending {
            span,
            stage,
            is_indirect: false,
        }
    }
}

impl Large {
    pub fn map(self, limits: &Limits) -> Result<Box<Ready>, Vec<Violation>> {
        map(
            limits,
            self.identity,
            self.invocation,
            Json::assume(&self.arguments),
        )
    }
}
