//! A batch of messages, which only revision 2025-03-26 has.

use std::convert::Infallible;

use axum::http::StatusCode;
use tokio::time::Instant;
use toolroute_model::json::Json;

use super::endpoint::{Endpoint, Reply};
use super::methods::{Framing, Step};
use super::tool_call::ToolCall;
use crate::call::{Identity, ToolResult};
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::{Mirror, RequestHeaders};
use crate::protocol::revision::Revision;

impl Endpoint {
    /// Runs the messages one after another. Together they get the time and the answer's size of one call.
    pub(super) async fn batch(
        &self,
        headers: &RequestHeaders<'_>,
        identity: Identity,
        text: &str,
    ) -> Result<Reply, RpcError> {
        let batch = Json::parse(text).map_err(|_| RpcError::not_json())?;
        let refuse =
            |message: &str| Err(RpcError::invalid_request(StatusCode::BAD_REQUEST, message));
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
            .take(self.batch_size.saturating_add(1))
            .collect();
        if !(1..=self.batch_size).contains(&messages.len()) {
            return refuse(&format!("A batch has 1 to {} messages.", self.batch_size));
        }
        let (mut budget, mut responses) = (self.tools.budget(), Vec::new());
        for message in messages {
            let started = Instant::now();
            let response =
                match self.step(headers, identity.clone(), message.text(), Framing::InBatch) {
                    Step::Done(Reply::One(response)) => response,
                    Step::Done(_) => continue,
                    Step::Run(ToolCall { pending, asked }) => {
                        let answer = self.tools.run_within(pending, budget).await;
                        // Other calls of the batch may have run, which an HTTP refusal would deny.
                        let Ok(response) = self.finish_call(asked, answer, |refusal| {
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
}
