//! A batch of messages, which only revision 2025-03-26 has.

use std::convert::Infallible;

use axum::http::StatusCode;
use axum::http::request::Parts;
use tokio::time::Instant;
use toolroute_model::json::Json;

use super::endpoint::{Endpoint, Reply};
use super::methods::{Framing, Step, step};
use crate::call::{Identity, ToolResult};
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::{Mirror, RequestHeaders};
use crate::protocol::revision::Revision;

/// Runs the messages one after another. Together they get the time and the answer's size of one call.
pub(super) async fn batch(
    endpoint: &Endpoint,
    headers: &RequestHeaders<'_>,
    (source, identity): (&Parts, Identity),
    text: &str,
) -> Result<Reply, RpcError> {
    let batch = Json::parse(text).map_err(|_| RpcError::not_json())?;
    let refuse = |message: &str| Err(RpcError::invalid_request(StatusCode::BAD_REQUEST, message));
    if ![
        Mirror::Absent,
        Mirror::Stated(Revision::March2025.as_str().as_bytes()),
    ]
    .contains(&headers.version)
    {
        return refuse("Only revision 2025-03-26 has batches.");
    }
    let messages: Vec<_> = batch
        .items()
        .take(endpoint.batch_size.saturating_add(1))
        .collect();
    if !(1..=endpoint.batch_size).contains(&messages.len()) {
        return refuse(&format!(
            "A batch has 1 to {} messages.",
            endpoint.batch_size
        ));
    }
    let (mut budget, mut responses) = (endpoint.tools.budget(), Vec::new());
    for message in messages {
        let started = Instant::now();
        let mut identity = identity.clone();
        let response = match step(
            endpoint,
            headers,
            &mut identity,
            message.text(),
            Framing::InBatch,
        ) {
            Step::Done(Reply::One(response)) => response,
            Step::Done(_) => continue,
            Step::Run(call) => {
                let (asked, answer) = call.start(endpoint, (source, identity), budget);
                // Other calls of the batch may have run, which an HTTP refusal would deny.
                let Ok(response) = asked.respond(endpoint, answer.await, |refusal| {
                    Ok::<_, Infallible>(ToolResult::refused(refusal.status()))
                });
                response
            }
        };
        budget.spend(started.elapsed(), response.content_bytes());
        responses.push(response);
        // Calls that never wait would otherwise keep the thread from other requests.
        tokio::task::yield_now().await;
    }
    Ok(if responses.is_empty() {
        Reply::Accepted
    } else {
        Reply::Batch(responses)
    })
}
