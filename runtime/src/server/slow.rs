//! Answers a call that takes long over SSE, so that its connection stays alive and can carry progress.

use std::convert::Infallible;
use std::pin::{Pin, pin};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::{Either, select};
use futures_util::{StreamExt, stream};
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::http::accepts_events;
use crate::Tools;
use crate::call::{Answer, ToolResult, contain, identify};
use crate::generated::serving::Boxed;
use crate::protocol::progress::{PROGRESS_PAUSE, ProgressRequest};

/// A call that ends within this time is answered as JSON.
const QUICK: Duration = Duration::from_secs(2);
/// An httpx client, which users give the Python SDK to set a token, waits five seconds for each read.
const LONGEST_SILENCE: Duration = Duration::from_secs(3);
const KEEP_ALIVE: &str = ":\n\n";

/// Set by the work on a request when its response is to begin, with what the client asked of progress.
pub(super) type Opening = Arc<OnceLock<Option<Box<ProgressRequest>>>>;

/// Waits for a call's answer, and opens the stream if that takes long.
pub(super) async fn await_answer(
    (tools, head, opening): (&Tools, &Parts, &Opening),
    (is_presumed, progress): (bool, Option<Box<ProgressRequest>>),
    mut answer: impl Future<Output = Answer> + Unpin,
) -> Answer {
    let answer = 'answered: {
        if let Ok(answer) = contain(QUICK, &mut answer).await {
            break 'answered answer;
        }
        // Once a stream has begun, no 401 can be sent. So it begins only for an authenticated caller.
        let open = async {
            if accepts_events(head) && (!is_presumed || identify(tools, head).await.is_ok()) {
                opening.get_or_init(|| progress);
            }
        };
        Box::pin(async {
            match select(answer, pin!(open)).await {
                Either::Left((answer, _)) => answer,
                Either::Right(((), answer)) => answer.await,
            }
        })
        .await
    };
    match answer {
        Answer::Refused(refusal) if opening.get().is_some() => {
            Answer::Result(ToolResult::refused(refusal.status()))
        }
        answer => answer,
    }
}

/// The response of [`Mcp`](crate::Mcp) to one request. You need not name it.
pub struct McpFuture {
    pub(super) work: Option<Boxed<Response>>,
    pub(super) opening: Opening,
}

impl Future for McpFuture {
    type Output = Result<Response, Infallible>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Some(mut work) = self.work.take() else {
            return Poll::Pending;
        };
        match (work.as_mut().poll(context), self.opening.get()) {
            (Poll::Ready(response), _) => Poll::Ready(Ok(response)),
            (Poll::Pending, Some(progress)) => Poll::Ready(Ok(as_events(work, progress.clone()))),
            (Poll::Pending, None) => {
                self.work = Some(work);
                Poll::Pending
            }
        }
    }
}

impl std::fmt::Debug for McpFuture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("McpFuture").finish_non_exhaustive()
    }
}

/// The work has a task of its own, or a client that stops reading would halt a handler midway.
struct Running {
    work: JoinHandle<Response>,
    progress: Option<Box<ProgressRequest>>,
}

/// A client that leaves ends a read and a wait. A write runs on, as it does without a stream.
impl Drop for Running {
    fn drop(&mut self) {
        self.work.abort();
    }
}

fn as_events(work: Boxed<Response>, progress: Option<Box<ProgressRequest>>) -> Response {
    let running = Running {
        work: tokio::spawn(work.in_current_span()),
        progress,
    };
    let events = stream::unfold(Some(running), async |running| next_events(running?).await);
    let events = stream::iter([Bytes::from(KEEP_ALIVE)])
        .chain(events)
        .map(Ok::<_, Infallible>);
    let headers = [
        (header::CONTENT_TYPE.as_str(), "text/event-stream"),
        (header::CACHE_CONTROL.as_str(), "no-cache"),
        // nginx would otherwise hold the events back.
        ("x-accel-buffering", "no"),
    ];
    (headers, Body::from_stream(events)).into_response()
}

/// What to send next, and the work if it has not ended.
async fn next_events(mut running: Running) -> Option<(Bytes, Option<Running>)> {
    let pause = running
        .progress
        .as_ref()
        .map_or(LONGEST_SILENCE, |_| PROGRESS_PAUSE);
    let (since, mut events) = (Instant::now(), Vec::new());
    loop {
        let ended = timeout(pause, pin!(&mut running.work)).await;
        if let Some(notification) = running
            .progress
            .as_deref()
            .and_then(ProgressRequest::next_notification)
        {
            add_event(&mut events, notification.as_bytes());
        }
        if let Ok(response) = ended {
            let message = axum::body::to_bytes(response.ok()?.into_body(), usize::MAX).await;
            add_event(&mut events, &message.ok()?);
            return Some((events.into(), None));
        }
        if !events.is_empty() {
            return Some((events.into(), Some(running)));
        }
        if since.elapsed() >= LONGEST_SILENCE {
            return Some((KEEP_ALIVE.into(), Some(running)));
        }
    }
}

/// JSON has line breaks only between its tokens, and an event's data may have none.
fn add_event(events: &mut Vec<u8>, json: &[u8]) {
    events.extend(b"event: message\ndata: ");
    events.extend(json.iter().filter(|byte| !matches!(byte, b'\r' | b'\n')));
    events.extend(b"\n\n");
}
