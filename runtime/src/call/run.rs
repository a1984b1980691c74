//! One call: scope, validate, map, guard, dispatch.

use std::pin::pin;

use axum::extract::Request;
use axum::http::Extensions;
use toolroute_model::json::{Json, nests_deeper_than};
use toolroute_model::validate::{DEFAULT_GROWTH_BYTES, Violation, size_limit, validate_within};
use tower::Service;
use tracing::Instrument;

use super::flight::{self, Flight, Interruption, Unstoppable};
use super::response::{Exchange, REQUEST_ID, interpret};
use super::span::CallSpan;
use super::{Answer, Identity, ToolResult, Tools};
use crate::generated::catalog::Target;
use crate::{CallContext, Channel, Invocation, Operation, Route, wire};

pub(crate) struct Call<'a> {
    pub(crate) name: &'a str,
    /// Absent and null both mean no arguments.
    pub(crate) arguments: Option<Json<'a>>,
    pub(crate) channel: Channel,
    pub(crate) context: CallContext,
}

/// A call that is refused, or ready to run. It borrows nothing, so the
/// caller's copy of the arguments can be freed first.
pub(crate) struct Pending {
    span: CallSpan,
    /// Boxed, or each future on the way to the router would hold and copy the request.
    pub(super) ready: Result<Box<(Request, Exchange)>, Answer>,
}

impl Pending {
    pub(crate) fn span(&self) -> &tracing::Span {
        &self.span.span
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.ready, Err(Answer::UnknownTool))
    }

    #[cfg(feature = "agent")]
    pub(crate) fn is_refused(&self) -> bool {
        self.ready.is_err()
    }

    /// The extensions of the REST request, unless the call is refused.
    #[cfg_attr(not(feature = "testing"), allow(dead_code))]
    pub(crate) fn extensions_mut(&mut self) -> Option<&mut Extensions> {
        self.ready
            .as_mut()
            .ok()
            .map(|ready| ready.0.extensions_mut())
    }
}

impl Tools {
    /// Checks a call and maps it to a request. Nothing of the API runs.
    pub(crate) fn prepare(&self, identity: Identity, call: Call<'_>) -> Pending {
        let found = self.find(call.name, &*identity.caller);
        let scope = identity.caller.kind().1;
        let span = CallSpan::open(found.map(|(operation, _)| operation), call.channel, scope);
        let ready = match found {
            None => Err(Answer::UnknownTool),
            Some((operation, Target::Deny(code))) => {
                let message = format!(
                    "This key's scope, `{scope}`, cannot call `{}`.",
                    operation.name()
                );
                Err(Answer::Result(ToolResult::rejected(code, &message)))
            }
            Some((operation, Target::Route(route))) => self
                .request(identity, call, operation, Route(operation.0.mapping(route)))
                .map_err(Answer::Invalid),
        };
        Pending { span, ready }
    }

    fn request(
        &self,
        identity: Identity,
        call: Call<'_>,
        operation: Operation,
        route: Route,
    ) -> Result<Box<(Request, Exchange)>, Vec<Violation>> {
        let Identity {
            caller,
            mut headers,
            mut extensions,
        } = identity;
        let (entry, limits) = (operation.0, &self.0.shared.limits);
        let arguments = call
            .arguments
            .filter(|json| !json.is_null())
            .unwrap_or(Json::EMPTY_OBJECT);
        if nests_deeper_than(arguments.text().as_bytes(), limits.nesting) {
            return Err(vec![Violation::new(
                "",
                format!("nests deeper than {} levels", limits.nesting),
            )]);
        }
        let limit = size_limit(arguments.text().len(), DEFAULT_GROWTH_BYTES);
        let arguments =
            validate_within(entry.types(), &entry.definition().input, arguments, limit)?;
        let (uri, body) = wire::write::write(
            entry,
            route.0,
            Json::assume(&arguments),
            &*caller,
            &mut headers,
            limit,
        )?;
        let exchange = Exchange {
            operation,
            route,
            request_id: headers.get(REQUEST_ID).cloned(),
            limit: limits.response_bytes,
        };
        extensions.insert(Invocation {
            operation,
            route,
            channel: call.channel,
            context: call.context,
        });
        let mut request = Request::new(body);
        *request.method_mut() = route.method();
        *request.uri_mut() = uri;
        *request.headers_mut() = headers;
        *request.extensions_mut() = extensions;
        Ok(Box::new((request, exchange)))
    }

    pub(crate) async fn run(&self, Pending { span, ready }: Pending) -> Answer {
        let answer = match ready.map(|ready| (ready, self.0.shared.flights.admit())) {
            Err(answer) => answer,
            Ok((_, None)) => Answer::Result(ToolResult::overloaded()),
            Ok((ready, Some(flight))) => {
                self.dispatch(ready, flight, &span.span)
                    .instrument(span.span.clone())
                    .await
            }
        };
        span.close(&answer);
        answer
    }

    async fn dispatch(
        &self,
        ready: Box<(Request, Exchange)>,
        flight: Flight,
        span: &tracing::Span,
    ) -> Answer {
        let (operation, time) = (ready.1.operation, self.0.shared.limits.call_time);
        let mut router = self.0.shared.router.clone();
        let call = async move {
            let _flight = flight;
            let Ok(response) = router.call(ready.0).await;
            interpret(response, ready.1).await
        };
        let ended = if operation.is_read() {
            flight::contain(time, &mut pin!(call)).await
        } else {
            flight::contain(time, &mut Unstoppable::new(call, span.clone())).await
        };
        ended.unwrap_or_else(|interruption| {
            let cause = match interruption {
                Interruption::Panicked => "The server failed while it ran the call.",
                Interruption::TimedOut => "The call did not finish in time.",
            };
            Answer::Result(ToolResult::interrupted(operation, cause))
        })
    }
}
