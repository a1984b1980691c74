//! Runs the API's code so that a panic or a delay costs only one call, and no write is cut off halfway.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::time::Sleep;
use tracing::{Instrument, Span};

use super::result::answer::Answer;
use crate::generated::serving::Boxed;

pub(crate) enum Interruption {
    Panicked,
    TimedOut,
}

/// Waits for `work`, for at most `time`.
pub(crate) fn contain<F: Future + Unpin>(
    time: Duration,
    mut work: F,
) -> impl Future<Output = Result<F::Output, Interruption>> {
    // Work that never waits needs no timer.
    let mut timer: Option<Pin<Box<Sleep>>> = None;
    poll_fn(move |context| {
        match catch_unwind(AssertUnwindSafe(|| Pin::new(&mut work).poll(context))) {
            Err(_) => Poll::Ready(Err(Interruption::Panicked)),
            Ok(Poll::Ready(output)) => Poll::Ready(Ok(output)),
            Ok(Poll::Pending) => {
                let timer = timer.get_or_insert_with(|| Box::pin(tokio::time::sleep(time)));
                // The work may have used up the task's turn, and the timer must still be able to fire.
                let mut timer = tokio::task::unconstrained(timer);
                Pin::new(&mut timer)
                    .poll(context)
                    .map(|()| Err(Interruption::TimedOut))
            }
        }
    })
}

/// A call that moves to a task of its own if it is dropped unfinished.
///
/// hyper drops a request's future when its client leaves, which would stop a
/// write at any `await`. Until then the call runs in place, and needs no task.
pub(super) struct Unstoppable<'a> {
    call: Option<Boxed<Answer>>,
    span: Option<&'a Span>,
}

impl<'a> Unstoppable<'a> {
    pub fn new(call: Boxed<Answer>, span: Option<&'a Span>) -> Self {
        Self {
            call: Some(call),
            span,
        }
    }
}

impl Future for Unstoppable<'_> {
    type Output = Answer;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Answer> {
        // The call is taken out, so that one which finishes or panics is never polled again.
        let Some(mut call) = self.call.take() else {
            return Poll::Pending;
        };
        let poll = call.as_mut().poll(context);
        if poll.is_pending() {
            self.call = Some(call);
        }
        poll
    }
}

impl Drop for Unstoppable<'_> {
    fn drop(&mut self) {
        let Some(call) = self.call.take() else { return };
        let finish = async move {
            let outcome = call.await.outcome();
            tracing::info!(
                toolroute.outcome = outcome.as_str(),
                "a tool call finished after its caller stopped waiting"
            );
        };
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(finish.instrument(self.span.cloned().unwrap_or_else(Span::none)));
        }
    }
}
