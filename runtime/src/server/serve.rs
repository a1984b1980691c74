//! One HTTP request, from its credential to its reply.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::request::Parts;
use axum::response::Response;

use super::batch::batch;
use super::endpoint::{Endpoint, Reply};
use super::http::{check_media_types, check_origin_and_method, read_body};
use super::methods::{Framing, Step, step};
use super::tool_call::ToolCall;
use crate::call::{Identity, identify, presume};
use crate::generated::serving::Boxed;
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::RequestHeaders;

/// This is no `async fn`, whose future would hold and copy `head` twice.
pub(super) fn serve(
    endpoint: Arc<Endpoint>,
    mut head: Parts,
    body: Body,
) -> Boxed<Result<Response, Infallible>> {
    if let Some(resource) = &endpoint.resource {
        head.extensions.insert(resource.audience());
    }
    Box::pin(async move {
        let (Ok(reply) | Err(reply)) = exchange(&endpoint, &head, body).await;
        Ok(endpoint.respond(reply, head.headers))
    })
}

/// Where the API's router authenticates each call, the caller is only presumed at first. Such a
/// caller is authenticated before it is shown anything but a call's answer.
async fn exchange(endpoint: &Endpoint, head: &Parts, body: Body) -> Result<Reply, Reply> {
    let (tools, headers) = (&endpoint.tools, RequestHeaders::read(&head.headers));
    let authenticate = async || identify(tools, head).await.map_err(Reply::Refused);
    check_origin_and_method(endpoint, head, &headers)?;
    let announced = (body.size_hint().upper()).and_then(|bytes| usize::try_from(bytes).ok());
    let mut identity = match presume(tools, head, announced.unwrap_or(endpoint.request_bytes)) {
        Some(presumed) => presumed,
        None => authenticate().await?,
    };
    let is_presumed = identity.is_presumed();
    let body = match check_media_types(head, &headers) {
        Ok(()) => read_body(endpoint, body).await,
        Err(error) => Err(error),
    };
    let started = match body {
        Err(error) => Err(error.into()),
        Ok(body) => match std::str::from_utf8(&body) {
            Err(_) => Err(RpcError::not_json().into()),
            Ok(text) if text.trim_ascii_start().starts_with('[') => {
                if is_presumed {
                    identity = Box::pin(authenticate()).await?;
                }
                return Ok(Box::pin(batch(endpoint, &headers, (head, identity), text)).await?);
            }
            Ok(text) => match step(endpoint, &headers, &mut identity, text, Framing::Alone) {
                Step::Done(reply) => Err(reply),
                Step::Run(call) if call.asked.elicitation.shown().is_some() => {
                    return Box::pin(hold(endpoint, (head, identity), call)).await;
                }
                Step::Run(call) => Ok(call.start(endpoint, (head, identity), tools.budget())),
            },
        },
    };
    match started {
        Ok((asked, answer)) => {
            let response = asked.respond(endpoint, answer.await, Err);
            Ok(response.map_or_else(Reply::Refused, Reply::One))
        }
        Err(reply) if is_presumed => Box::pin(authenticate()).await.map(|_| reply),
        Err(reply) => Ok(reply),
    }
}

/// Runs a retry that may have to wait for a person. Between its two runs it is not in flight.
async fn hold(
    endpoint: &Endpoint,
    (head, identity): (&Parts, Identity),
    call: ToolCall<'_>,
) -> Result<Reply, Reply> {
    let (tools, trace) = (&endpoint.tools, identity.headers.clone());
    let (mut asked, first) = call
        .clone()
        .start(endpoint, (head, identity), tools.budget());
    let mut answer = first.await;
    if asked.elicitation.wait_for_decision(&mut answer).await {
        // The credential may have been revoked during the wait, so it is checked again.
        let mut identity = identify(tools, head).await.map_err(Reply::Refused)?;
        identity.headers = trace;
        let second;
        (asked, second) = call.start(endpoint, (head, identity), tools.budget());
        answer = second.await;
    }
    let response = asked.respond(endpoint, answer, Err);
    Ok(response.map_or_else(Reply::Refused, Reply::One))
}
