//! The second half of a call: it takes a place among those in flight, and runs through the router.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use tokio::time::Instant;
use toolroute_model::json::Json;
use tower::Service;
use tracing::{Instrument, Span};

use super::contain::{Interruption, Unstoppable, contain};
use super::guard::needs_guard;
use super::in_flight::Slot;
use super::invocation::Role;
use super::limits::Budget;
use super::map::Ready;
use super::prepare::{Call, Large, Pending, Stage, Tool, prepare};
use super::result::answer::{Answer, ToolResult};
use super::result::content::Wanted;
use super::result::refusal::uniform_unauthorized;
use super::result::response::{Expected, interpret};
use super::tools::{Origin, Tools};
use crate::Operation;

const NO_ROOM: &str = "The server is running too many calls.";

pub(super) async fn run(
    tools: &Tools,
    stage: Stage,
    mut budget: Budget,
    span: Option<&Span>,
) -> Answer {
    let admitted = match stage {
        Stage::Refused(answer) => Err(*answer),
        _ if budget.is_spent => Err(overloaded(
            "Earlier calls of this batch used up its time or its size.",
        )),
        #[cfg(feature = "search")]
        Stage::Answered(answer) => Err(*answer),
        Stage::Large(large) => Box::pin(check_large(tools, large, &mut budget)).await,
        Stage::Ready(ready) => {
            admit(tools, ready.role, ready.request.headers()).map(|slot| (ready, slot))
        }
    };
    match (admitted, span) {
        (Err(answer), _) => answer,
        (Ok((ready, slot)), None) => send(tools, ready, slot, budget, None).await,
        (Ok((ready, slot)), Some(span)) => {
            (send(tools, ready, slot, budget, Some(span)).instrument(span.clone())).await
        }
    }
}

/// Makes a further call for a caller whose own call has reached the API.
pub(super) async fn call_again(
    origin: Origin,
    (operation, role): (Operation, Role),
    arguments: &str,
    budget: Budget,
) -> Answer {
    let Origin {
        tools,
        identity,
        channel,
        context,
    } = origin;
    let call = Call {
        tool: Tool::Operation(operation),
        role,
        arguments: Some(Json::assume(arguments)),
        channel,
        context,
    };
    let Pending { span, stage, .. } = prepare(&tools, identity, call);
    let answer = run(&tools, stage, budget, span.get()).await;
    span.close(&answer);
    answer
}

/// A step is always admitted. Its tool has a place, and a refusal would leave that half done.
#[expect(clippy::result_large_err, reason = "the answer is returned at once")]
fn admit(tools: &Tools, role: Role, headers: &HeaderMap) -> Result<Slot, Answer> {
    let in_flight = &tools.shared().in_flight;
    match role {
        Role::Step => Ok(in_flight.add()),
        _ => in_flight.admit(headers).ok_or_else(|| overloaded(NO_ROOM)),
    }
}

/// Validates and maps on a blocking thread. That counts as in flight, and draws on the call's time.
async fn check_large(
    tools: &Tools,
    large: Box<Large>,
    budget: &mut Budget,
) -> Result<(Box<Ready>, Slot), Answer> {
    let (shared, started) = (tools.shared(), Instant::now());
    let slot = admit(tools, large.role, &large.identity.headers)?;
    let tools = tools.clone();
    let checking = async {
        let turn = Arc::clone(&shared.in_flight.large_checks)
            .acquire_owned()
            .await;
        // The thread cannot be stopped, so it keeps the slot and the turn until it ends.
        let check = move || (large.map(&tools), slot, drop(turn));
        tokio::task::spawn_blocking(check).await
    };
    let Ok(Ok((mapped, slot, ()))) = tokio::time::timeout(budget.time, checking).await else {
        return Err(overloaded(
            "The server could not check the arguments in time.",
        ));
    };
    budget.spend(started.elapsed(), 0);
    Ok((mapped.map_err(Answer::Invalid)?, slot))
}

async fn send(
    tools: &Tools,
    mut ready: Box<Ready>,
    slot: Slot,
    mut budget: Budget,
    span: Option<&Span>,
) -> Answer {
    let (shared, operation) = (tools.shared(), ready.operation);
    let router = match needs_guard(ready.route, ready.request.extensions()) {
        true => &shared.guarded_router,
        false => &shared.router,
    };
    let timeout = operation.0.definition().timeout_seconds;
    budget.time = (timeout.map_or(budget.time, Duration::from_secs)).min(budget.wait);
    let wanted = Wanted {
        included: std::mem::take(&mut ready.included),
        is_kept: matches!(ready.role, Role::Status | Role::Step),
        ..tools.wanted(operation)
    };
    let expected = Expected::new(
        operation,
        ready.route,
        wanted,
        ready.request.headers(),
        budget,
    );
    // Boxed, or each future on the way here would hold and copy it.
    let call = Box::pin(through_router(router.clone(), ready, slot, expected));
    let ended = if operation.is_read() {
        contain(budget.time, call).await
    } else {
        contain(budget.time, Unstoppable::new(call, span)).await
    };
    let cause = match ended {
        Ok(Answer::Refused(refusal))
            if refusal.status() == StatusCode::UNAUTHORIZED
                && tools.authenticating_path().is_some() =>
        {
            return Answer::Refused(uniform_unauthorized(refusal.headers()));
        }
        Ok(answer) => return answer,
        Err(Interruption::Panicked) => "The server failed while it ran the call.",
        Err(Interruption::TimedOut) => {
            tracing::warn!(
                tool = operation.name(),
                is_still_running = !operation.is_read(),
                "a handler outlived its call's time; give what it waits for a timeout of its own, or its tool a longer `timeout`"
            );
            "The call did not finish in time."
        }
    };
    Answer::Result(ToolResult::interrupted(operation, cause))
}

/// The slot and the caller's standing are held until the API's answer has been read.
async fn through_router(
    mut router: Router,
    ready: Box<Ready>,
    slot: Slot,
    expected: Expected,
) -> Answer {
    let _standing = ready.standing;
    let Ok(mut response) = router.call(ready.request).await;
    if let Some(steps) = ready.steps {
        steps.end(&mut response);
    }
    interpret(response, &expected, slot).await
}

fn overloaded(cause: &str) -> Answer {
    Answer::Result(ToolResult::overloaded(cause))
}
