//! An HTTP request to the messages in it: origin, method, credential, media types, size, batches.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use toolroute_model::json::Json;

use super::Endpoint;
use super::message::not_json;
use super::methods::Step;
use super::reply::{Pieces, Reply, RpcError};
use crate::call::{Identity, Interruption, contain};
use crate::protocol::headers;
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::INVALID_REQUEST;
use crate::wire::body::{BodyError, media_type, read_limited};

fn refuse(status: StatusCode, message: impl Into<String>) -> Reply {
    RpcError::new(INVALID_REQUEST, message)
        .status(status)
        .reply(None)
}

impl Endpoint {
    pub(super) async fn serve(
        self: Arc<Self>,
        head: Parts,
        body: Body,
    ) -> Result<Response, Infallible> {
        let (Ok(reply) | Err(reply)) = self.exchange(&head, body).await;
        let mut response = reply.into_response();
        if let Some(resource) = &self.resource {
            resource.complete_challenge(&mut response);
        }
        Ok(response)
    }

    async fn exchange(&self, head: &Parts, body: Body) -> Result<Reply, Reply> {
        self.admit(head)?;
        let identity = self
            .tools
            .identify(head)
            .await
            .map_err(|refusal| Reply::Http(refusal.into()))?;
        check_media_types(&head.headers)?;
        let body = self.read(body).await?;
        let text = std::str::from_utf8(&body).map_err(|_| not_json().reply(None))?;
        if text.trim_ascii_start().starts_with('[') {
            return Box::pin(self.batch(&head.headers, &identity, text)).await;
        }
        let step = self.step(&head.headers, identity, text, false);
        // The call has its own copy of what it needs.
        drop(body);
        Ok(match step {
            Step::Done(reply) => reply,
            Step::Run(call) => self.finish(call, false).await,
        })
    }

    fn admit(&self, head: &Parts) -> Result<(), Reply> {
        // A list, because under DNS rebinding a hostile origin equals `Host`.
        let is_allowed = |origin: &[u8]| {
            self.origins
                .iter()
                .any(|allowed| allowed.as_bytes().eq_ignore_ascii_case(origin))
        };
        if !head
            .headers
            .get_all(header::ORIGIN)
            .iter()
            .all(|origin| is_allowed(origin.as_bytes()))
        {
            return Err(refuse(StatusCode::FORBIDDEN, "This origin is not allowed."));
        }
        if head.method != Method::POST {
            let reply = refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "This MCP endpoint is stateless, and takes only POST.",
            );
            return Err(Reply::Http(
                ([(header::ALLOW, "POST")], reply).into_response().into(),
            ));
        }
        Ok(())
    }

    async fn read(&self, body: Body) -> Result<Bytes, Reply> {
        match contain(
            self.request_time,
            &mut pin!(read_limited(body, self.request_bytes)),
        )
        .await
        {
            Ok(Ok(body)) => Ok(body),
            Ok(Err(BodyError::TooLarge)) => Err(refuse(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("The body is larger than {} bytes.", self.request_bytes),
            )),
            Ok(Err(BodyError::Broken)) | Err(Interruption::Panicked) => {
                Err(refuse(StatusCode::BAD_REQUEST, "The body was cut short."))
            }
            Err(Interruption::TimedOut) => Err(refuse(
                StatusCode::REQUEST_TIMEOUT,
                "The body did not arrive in time.",
            )),
        }
    }

    /// Runs the messages one after another, so that a batch counts as one call in flight.
    async fn batch(
        &self,
        headers: &HeaderMap,
        identity: &Identity,
        text: &str,
    ) -> Result<Reply, Reply> {
        let batch = Json::parse(text).map_err(|_| not_json().reply(None))?;
        if headers
            .get(headers::VERSION)
            .is_some_and(|version| version != Revision::March2025.as_str())
        {
            return Err(refuse(
                StatusCode::BAD_REQUEST,
                "Only revision 2025-03-26 has batches.",
            ));
        }
        if batch.items().next().is_none() || batch.items().nth(self.batch_size).is_some() {
            return Err(refuse(
                StatusCode::BAD_REQUEST,
                format!("A batch has 1 to {} messages.", self.batch_size),
            ));
        }
        let mut out = Vec::new();
        for message in batch.items() {
            let reply = match self.step(headers, identity.clone(), message.text(), true) {
                Step::Done(reply) => reply,
                Step::Run(call) => self.finish(call, true).await,
            };
            if let Reply::Json(_, Pieces(pieces)) = reply {
                out.push(if out.is_empty() { b'[' } else { b',' });
                pieces.iter().for_each(|piece| out.extend_from_slice(piece));
            }
        }
        Ok(match out.is_empty() {
            true => Reply::Accepted,
            false => Reply::Json(
                StatusCode::OK,
                Pieces([out.into(), Bytes::from_static(b"]"), Bytes::new()]),
            ),
        })
    }
}

fn check_media_types(headers: &HeaderMap) -> Result<(), Reply> {
    if !media_type(headers).eq_ignore_ascii_case("application/json") {
        return Err(refuse(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "Send `Content-Type: application/json`.",
        ));
    }
    // What nearly every client sends needs no parsing.
    if headers
        .get(header::ACCEPT)
        .is_some_and(|line| line.as_bytes().starts_with(b"application/json,"))
    {
        return Ok(());
    }
    let mut ranges = headers
        .get_all(header::ACCEPT)
        .iter()
        .flat_map(|line| line.to_str().unwrap_or_default().split(','))
        .peekable();
    if ranges.peek().is_some() && !ranges.any(admits_json) {
        return Err(refuse(
            StatusCode::NOT_ACCEPTABLE,
            "This endpoint answers in `application/json`; accept it.",
        ));
    }
    Ok(())
}

fn admits_json(range: &str) -> bool {
    let mut parts = range.split(';').map(str::trim_ascii);
    let media_range = parts.next().unwrap_or_default();
    ["application/json", "application/*", "*/*"]
        .iter()
        .any(|own| own.eq_ignore_ascii_case(media_range))
        && parts
            .filter_map(|part| part.strip_prefix("q="))
            .all(|quality| quality.parse() != Ok(0.0))
}
