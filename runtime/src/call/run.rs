//! The one way into a call, and its second half: it takes a place among those in flight, and runs
//! through the router.

use std::pin::pin;
use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::http::request::Parts;
use tokio::time::Instant;
use tower::Service;
use tracing::{Instrument, Span};

use super::answer::{Answer, ToolResult};
use super::contain::{Interruption, Unstoppable, contain};
use super::content::Wanted;
use super::guard::needs_guard;
use super::identify::identify;
use super::identity::Identity;
use super::in_flight::Slot;
use super::limits::Budget;
use super::map::Ready;
use super::prepare::{Call, Large, Pending, Stage, prepare};
use super::refusal::uniform_unauthorized;
use super::response::{Expected, interpret};
use super::tools::Tools;

const NO_ROOM: &str = "The server is running too many calls.";

/// Makes a call, for any channel. Gives its span, if anyone records one, and its answer.
///
/// `source` is the request that `identity` came from. A caller whose credential nobody has checked
/// yet is shown only what the API's router answered, so a stranger learns nothing of the catalog.
/// The future does not borrow the arguments.
pub(crate) fn call<'s>(
    tools: &'s Tools,
    (source, identity): (&'s Parts, Identity),
    call: Call<'_>,
    mut budget: Budget,
) -> (Option<Span>, impl Future<Output = Answer> + use<'s>) {
    let is_presumed = identity.is_presumed();
    let Pending {
        span,
        stage,
        is_indirect,
    } = prepare(tools, identity, call);
    let handle = span.get().cloned();
    let answer = async move {
        let admitted = match stage {
            Stage::Refused(answer) => Err(*answer),
            _ if budget.is_spent => Err(overloaded(
                "Earlier calls of this batch used up its time or its size.",
            )),
            #[cfg(feature = "search")]
            Stage::Answered(answer) => Err(*answer),
            Stage::Large(large) => Box::pin(check_large(tools, large, &mut budget)).await,
            Stage::Ready(ready) => match tools.shared().in_flight.admit(ready.request.headers()) {
                Some(slot) => Ok((ready, slot)),
                None => Err(overloaded(NO_ROOM)),
            },
        };
        let mut answer = match (admitted, span.get()) {
            (Err(answer), _) => answer,
            (Ok((ready, slot)), None) => send(tools, ready, slot, budget, None).await,
            (Ok((ready, slot)), Some(span)) => {
                (send(tools, ready, slot, budget, Some(span)).instrument(span.clone())).await
            }
        };
        if is_indirect && let Answer::Result(result) = &mut answer {
            result.structure = None;
        }
        span.close(&answer);
        if is_presumed
            && !answer.is_safe_for_strangers()
            && let Err(refusal) = Box::pin(identify(tools, source)).await
        {
            return Answer::Refused(refusal);
        }
        answer
    };
    (handle, answer)
}

/// Validates and maps on a blocking thread. That counts as in flight, and draws on the call's time.
async fn check_large(
    tools: &Tools,
    large: Box<Large>,
    budget: &mut Budget,
) -> Result<(Box<Ready>, Slot), Answer> {
    let (shared, started) = (tools.shared(), Instant::now());
    let slot =
        (shared.in_flight.admit(&large.identity.headers)).ok_or_else(|| overloaded(NO_ROOM))?;
    let limits = shared.limits;
    let checking = async {
        let turn = Arc::clone(&shared.in_flight.large_checks)
            .acquire_owned()
            .await;
        // The thread cannot be stopped, so it keeps the slot and the turn until it ends.
        let check = move || (large.map(&limits), slot, drop(turn));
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
    ready: Box<Ready>,
    slot: Slot,
    budget: Budget,
    span: Option<&Span>,
) -> Answer {
    let (shared, operation) = (tools.shared(), ready.operation);
    let router = match needs_guard(ready.route, ready.request.extensions()) {
        true => &shared.guarded_router,
        false => &shared.router,
    };
    let call = through_router(
        router.clone(),
        ready,
        slot,
        budget.response_bytes,
        tools.result_budget(operation.0.definition().max_result_bytes),
        tools.is_for_models(),
    );
    let ended = if operation.is_read() {
        contain(budget.time, pin!(call)).await
    } else {
        contain(budget.time, Unstoppable::new(Box::pin(call), span)).await
    };
    let cause = match ended {
        Ok(Answer::Refused(refusal))
            if refusal.status() == StatusCode::UNAUTHORIZED
                && tools.authenticating_path().is_some() =>
        {
            return Answer::Refused(uniform_unauthorized());
        }
        Ok(answer) => return answer,
        Err(Interruption::Panicked) => "The server failed while it ran the call.",
        Err(Interruption::TimedOut) => {
            tracing::warn!(
                tool = operation.name(),
                is_still_running = !operation.is_read(),
                "a handler outlived its call's time; give what it waits for a timeout of its own"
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
    _slot: Slot,
    limit: usize,
    result_bytes: Option<usize>,
    is_for_models: bool,
) -> Answer {
    let wanted = Wanted {
        included: ready.included,
        result_bytes,
        is_for_models,
    };
    let expected = Expected::new(
        ready.operation,
        ready.route,
        wanted,
        ready.request.headers(),
        limit,
    );
    let _standing = ready.standing;
    let Ok(response) = router.call(ready.request).await;
    interpret(response, &expected).await
}

fn overloaded(cause: &str) -> Answer {
    Answer::Result(ToolResult::overloaded(cause))
}
