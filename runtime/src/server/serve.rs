//! One HTTP request, from its credential to its reply.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::request::Parts;
use axum::response::Response;

use super::approval::Elicitation;
use super::endpoint::{Endpoint, Reply};
use super::http::check_media_types;
use super::methods::{Framing, Step};
use super::tool_call::ToolCall;
use crate::generated::serving::Boxed;
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::RequestHeaders;

impl Endpoint {
    /// This is no `async fn`, whose future would hold and copy `head` twice.
    pub(super) fn serve(
        self: Arc<Self>,
        mut head: Parts,
        body: Body,
    ) -> Boxed<Result<Response, Infallible>> {
        if let Some(resource) = &self.resource {
            head.extensions.insert(resource.audience());
        }
        Box::pin(async move {
            let (Ok(reply) | Err(reply)) = self.exchange(&head, body).await;
            Ok(self.respond(reply, head.headers))
        })
    }

    /// Where the API's router authenticates each call, the caller is only presumed at first. A
    /// presumed caller may see the router's answer, and is authenticated before seeing anything else.
    async fn exchange(&self, head: &Parts, body: Body) -> Result<Reply, Reply> {
        let headers = RequestHeaders::read(&head.headers);
        self.check_origin_and_method(head, &headers)?;
        let announced = (body.size_hint().upper()).and_then(|bytes| usize::try_from(bytes).ok());
        let identity = match self
            .tools
            .presume(head, announced.unwrap_or(self.request_bytes))
        {
            Some(presumed) => presumed,
            None => self.tools.identify(head).await.map_err(Reply::Refused)?,
        };
        let is_presumed = identity.is_presumed();
        let body = match check_media_types(head, &headers) {
            Ok(()) => self.read_body(body).await,
            Err(error) => Err(error),
        };
        let step = match body {
            Err(error) => Step::Done(error.into()),
            Ok(body) => match std::str::from_utf8(&body) {
                Err(_) => Step::Done(RpcError::not_json().into()),
                Ok(text) if text.trim_ascii_start().starts_with('[') => {
                    let identity = match is_presumed {
                        true => self.tools.identify(head).await.map_err(Reply::Refused)?,
                        false => identity,
                    };
                    return Ok(Box::pin(self.batch(&headers, identity, text)).await?);
                }
                Ok(text) => match self.step(&headers, identity, text, Framing::Alone) {
                    Step::Run(call) if matches!(call.asked.elicitation, Elicitation::Retry(_)) => {
                        return Box::pin(self.hold(head, &headers, text, call, is_presumed)).await;
                    }
                    step => step,
                },
            },
        };
        let (reply, is_safe_for_strangers) = match step {
            Step::Done(reply) => (reply, false),
            Step::Run(ToolCall { pending, asked }) => {
                let answer = self.tools.run(pending).await;
                let is_safe = answer.is_safe_for_strangers();
                let response = self.finish_call(asked, answer, Err);
                (response.map_or_else(Reply::Refused, Reply::One), is_safe)
            }
        };
        if is_presumed && !is_safe_for_strangers {
            self.tools.identify(head).await.map_err(Reply::Refused)?;
        }
        Ok(reply)
    }

    /// Runs a retry that may have to wait for a person. Between its two runs it is not in flight.
    async fn hold(
        &self,
        head: &Parts,
        headers: &RequestHeaders<'_>,
        text: &str,
        ToolCall { pending, asked }: ToolCall,
        is_presumed: bool,
    ) -> Result<Reply, Reply> {
        let mut answer = self.tools.run(pending).await;
        if is_presumed && !answer.is_safe_for_strangers() {
            self.tools.identify(head).await.map_err(Reply::Refused)?;
        }
        // The credential may have been revoked during the wait, so it is checked again.
        if asked.elicitation.wait_for_decision(&answer).await {
            let identity = self.tools.identify(head).await.map_err(Reply::Refused)?;
            if let Step::Run(again) = self.step(headers, identity, text, Framing::Alone) {
                answer = self.tools.run(again.pending).await;
            }
        }
        let response = self.finish_call(asked, answer, Err);
        Ok(response.map_or_else(Reply::Refused, Reply::One))
    }
}
