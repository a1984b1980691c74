//! One HTTP request, from its credential to its reply.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::request::Parts;
use futures_util::future::BoxFuture;

use super::batch::batch;
use super::endpoint::{Endpoint, Reply};
use super::http::{check_origin_and_method, read_message};
use super::methods::{Framing, Step, step};
use super::slow::{McpFuture, Opening, await_answer};
use super::tool_call::{Asked, ToolCall};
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
    check_origin_and_method(endpoint, head, &headers)?;
    let announced = (body.size_hint().upper()).and_then(|bytes| usize::try_from(bytes).ok());
    let identity = match presume(tools, head, announced.unwrap_or(endpoint.request_bytes)) {
        Some(presumed) => presumed,
        None => identify(tools, head).await.map_err(Reply::Refused)?,
    };
    let is_presumed = identity.is_presumed();
    // The message is freed before a call runs.
    let (mut asked, answer) = {
        let body = read_message(endpoint, (head, &headers), body).await;
        match begin(
            endpoint,
            &headers,
            (head, identity),
            body.as_deref(),
            opening,
        ) {
            Begun::Call(asked, answer) => (asked, answer),
            Begun::Other(reply) => return reply.await,
        }
    };
    let caller = (is_presumed, asked.progress.take());
    let answer = await_answer((tools, head, opening), caller, answer).await;
    let response = asked.respond(endpoint, answer, Err);
    Ok(response.map_or_else(Reply::Refused, Reply::One))
}

/// All but a plain call is boxed, so that the future of every request stays small.
enum Begun<'m, F> {
    Call(Asked, F),
    Other(BoxFuture<'m, Result<Reply, Reply>>),
}

fn begin<'s: 'm, 'm>(
    endpoint: &'s Endpoint,
    headers: &'m RequestHeaders<'_>,
    (head, mut identity): (&'s Parts, Identity),
    message: Result<&'m [u8], &RpcError>,
    opening: &'m Opening,
) -> Begun<'m, impl Future<Output = Answer> + Unpin + use<'s>> {
    let tools = &endpoint.tools;
    let authenticated = async move |identity: Identity| match identity.is_presumed() {
        true => identify(tools, head).await.map_err(Reply::Refused),
        false => Ok(identity),
    };
    let text = (message.map_err(RpcError::clone))
        .and_then(|bytes| str::from_utf8(bytes).map_err(|_| RpcError::not_json()));
    let step = match text {
        Err(error) => Step::Done(error.into()),
        Ok(text) if text.trim_ascii_start().starts_with('[') => {
            return Begun::Other(Box::pin(async move {
                let identity = authenticated(identity).await?;
                Ok(batch(endpoint, headers, (head, identity), text).await?)
            }));
        }
        Ok(text) => step(endpoint, headers, &mut identity, text, Framing::Alone),
    };
    Begun::Other(match step {
        Step::Done(reply) => Box::pin(async move { authenticated(identity).await.map(|_| reply) }),
        Step::Task(request) => Box::pin(async move {
            let identity = authenticated(identity).await?;
            Ok(request.answer(tools, &identity).await)
        }),
        Step::Run(call) if call.asked.elicitation.shown().is_some() => {
            Box::pin(hold(endpoint, (head, identity), call, opening))
        }
        Step::Run(call) => {
            let (asked, answer) = call.start(endpoint, (head, identity), tools.budget());
            return Begun::Call(asked, answer);
        }
    })
}

/// Runs a retry that may have to wait for a person. Between its two runs it is not in flight.
async fn hold(
    endpoint: &Endpoint,
    (head, identity): (&Parts, Identity),
    call: ToolCall<'_>,
    opening: &Opening,
) -> Result<Reply, Reply> {
    let (tools, trace) = (&endpoint.tools, identity.headers.clone());
    let is_presumed = identity.is_presumed();
    let (mut asked, first) = call
        .clone()
        .start(endpoint, (head, identity), tools.budget());
    let progress = asked.progress.take();
    let both_runs = Box::pin(async {
        let mut answer = first.await;
        if !asked.elicitation.wait_for_decision(&mut answer).await {
            return answer;
        }
        // The credential may have been revoked during the wait, so it is checked again.
        match identify(tools, head).await {
            Ok(mut identity) => {
                identity.headers = trace;
                let second;
                (asked, second) = call.start(endpoint, (head, identity), tools.budget());
                second.await
            }
            Err(refusal) => Answer::Refused(refusal),
        }
    });
    let answer = await_answer((tools, head, opening), (is_presumed, progress), both_runs).await;
    let response = asked.respond(endpoint, answer, Err);
    Ok(response.map_or_else(Reply::Refused, Reply::One))
}
