//! Calls in flight: their number, their time, their panics, and their end after a client leaves.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::sync::Notify;
use tracing::Instrument;

use super::Answer;
use crate::generated::serving::Boxed;

pub(super) struct Flights {
    running: AtomicUsize,
    limit: usize,
    idle: Notify,
}

/// Counts as a running call until it is dropped.
pub(super) struct Flight(Arc<Flights>);

impl Flights {
    pub fn new(limit: usize) -> Self {
        Self {
            running: AtomicUsize::new(0),
            limit,
            idle: Notify::new(),
        }
    }

    pub fn admit(self: &Arc<Self>) -> Option<Flight> {
        let admitted = self
            .running
            .fetch_update(Ordering::AcqRel, Ordering::Acquire, |running| {
                (running < self.limit).then_some(running + 1)
            });
        admitted.ok().map(|_| Flight(Arc::clone(self)))
    }

    pub async fn drain(&self) {
        loop {
            // Made before the check, so that a call which ends between the two is not missed.
            let idle = self.idle.notified();
            if self.running.load(Ordering::Acquire) == 0 {
                return;
            }
            idle.await;
        }
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        if self.0.running.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.0.idle.notify_waiters();
        }
    }
}

pub(crate) enum Interruption {
    Panicked,
    TimedOut,
}

/// Runs the API's code, whose panic or delay must cost only this call.
pub(crate) async fn contain<F: Future + Unpin>(
    time: Duration,
    work: &mut F,
) -> Result<F::Output, Interruption> {
    let mut caught = poll_fn(|context| {
        match catch_unwind(AssertUnwindSafe(|| Pin::new(&mut *work).poll(context))) {
            Ok(poll) => poll.map(Ok),
            Err(_) => Poll::Ready(Err(Interruption::Panicked)),
        }
    });
    // Work that never waits needs no timer.
    match poll_fn(|context| Poll::Ready(Pin::new(&mut caught).poll(context))).await {
        Poll::Ready(output) => output,
        Poll::Pending => pin!(tokio::time::timeout(time, caught))
            .await
            .unwrap_or(Err(Interruption::TimedOut)),
    }
}

/// A call that moves to a task of its own if it is dropped unfinished.
///
/// hyper drops a request's future when its client leaves, which would stop a
/// write at any `await`. Until then the call runs in place, and needs no task.
pub(super) struct Unstoppable {
    call: Option<Boxed<Answer>>,
    span: tracing::Span,
}

impl Unstoppable {
    pub fn new(call: impl Future<Output = Answer> + Send + 'static, span: tracing::Span) -> Self {
        Self {
            call: Some(Box::pin(call)),
            span,
        }
    }
}

impl Future for Unstoppable {
    type Output = Answer;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Answer> {
        // Taken out, so that a call which finishes or panics is never polled again.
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

impl Drop for Unstoppable {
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
            runtime.spawn(finish.instrument(self.span.clone()));
        }
    }
}
