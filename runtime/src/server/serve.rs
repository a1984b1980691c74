//! One HTTP request, from its credential to its reply.

use std::pin::pin;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::request::Parts;

use super::batch::batch;
use super::endpoint::{Endpoint, Reply};
use super::http::{check_media_types, check_origin_and_method, read_body};
use super::methods::{Framing, Step, step};
use super::slow::{McpFuture, Opening, await_answer};
use super::tool_call::ToolCall;
use crate::call::{Answer, Identity, identify, presume};
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::RequestHeaders;

/// This is no `async fn`, whose future would hold and copy `head` twice.
pub(super) fn serve(endpoint: Arc<Endpoint>, mut head: Parts, body: Body) -> McpFuture {
    if let Some(resource) = &endpoint.resource {
        head.extensions.insert(resource.audience());
    }
    let opening = Opening::default();
    let own = Arc::clone(&opening);
    let work = Box::pin(async move {
        let (Ok(reply) | Err(reply)) = exchange(&endpoint, &head, body, &own).await;
        endpoint.respond(reply, head.headers)
    });
    McpFuture {
        work: Some(work),
        opening,
    }
}

/// Where the API's router authenticates each call, the caller is only presumed at first. Such a
/// caller is authenticated before it is shown anything but a call's answer.
async fn exchange(
    endpoint: &Endpoint,
    head: &Parts,
    body: Body,
    opening: &Opening,
) -> Result<Reply, Reply> {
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
                Step::Task(request) => {
                    if is_presumed {
                        identity = Box::pin(authenticate()).await?;
                    }
                    return Ok(Box::pin(request.answer(tools, &identity)).await);
                }
                Step::Run(call) if call.asked.elicitation.shown().is_some() => {
                    return Box::pin(hold(endpoint, (head, identity), call, opening)).await;
                }
                Step::Run(call) => Ok(call.start(endpoint, (head, identity), tools.budget())),
            },
        },
    };
    match started {
        Ok((mut asked, answer)) => {
            let caller = (is_presumed, asked.progress.take());
            let answer = await_answer((tools, head, opening), caller, pin!(answer)).await;
            let response = asked.respond(endpoint, answer, Err);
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
    opening: &Opening,
) -> Result<Reply, Reply> {
    let (tools, trace) = (&endpoint.tools, identity.headers.clone());
    let (request, caller) = (
        (tools, head, opening),
        (identity.is_presumed(), call.asked.progress.clone()),
    );
    let (mut asked, first) = call
        .clone()
        .start(endpoint, (head, identity), tools.budget());
    let mut answer = await_answer(request, caller.clone(), pin!(first)).await;
    if asked.elicitation.wait_for_decision(&mut answer).await {
        // The credential may have been revoked during the wait, so it is checked again.
        answer = match identify(tools, head).await {
            Ok(mut identity) => {
                identity.headers = trace;
                let second;
                (asked, second) = call.start(endpoint, (head, identity), tools.budget());
                await_answer(request, (false, caller.1), pin!(second)).await
            }
            Err(refusal) => {
                await_answer(request, caller, pin!(async { Answer::Refused(refusal) })).await
            }
        };
    }
    let response = asked.respond(endpoint, answer, Err);
    Ok(response.map_or_else(Reply::Refused, Reply::One))
}
