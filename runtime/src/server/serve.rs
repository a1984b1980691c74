//! One HTTP request, from its credential to its reply.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::request::Parts;
use axum::response::Response;

use super::endpoint::{Endpoint, Reply};
use super::http::check_media_types;
use super::methods::{Framing, Step};
use super::tool_call::ToolCall;
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::RequestHeaders;

impl Endpoint {
    pub(super) async fn serve(
        self: Arc<Self>,
        head: Parts,
        body: Body,
    ) -> Result<Response, Infallible> {
        let (Ok(reply) | Err(reply)) = self.exchange(&head, body).await;
        Ok(self.respond(reply))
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
                Ok(text) => self.step(&headers, identity, text, Framing::Alone),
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
}
