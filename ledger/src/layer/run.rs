//! Runs the handler under a lease, and works out how it ended.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{Method, header};
use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use tokio::sync::oneshot;
use toolroute::__private::ledger::{Refusals, Steps, is_stream, outcome_of, redacted};
use toolroute::Outcome;
use toolroute::agent::Grant;
use tracing::Instrument;

use super::answer::{Refusal, identified, label, receipt};
use super::attempt::{Attached, Attempt, Commit};
use super::case::Started;
use super::describe::aside;
use super::ending::Ending;
use super::intent::Intent;
use super::outlet::Outlet;
use super::routes::is_write;
use super::settings::LedgerLayer;
use crate::record::audit::{Conclusion, Evidence};
use crate::record::entry::{Details, Entry};
use crate::record::response::{StoredResponse, buffer};
use crate::record::scrub::Private;
use crate::shared::Shared;
use crate::store::{local, operations};

const HANDLER_PANICKED: &str = "handler_panicked";
const RESPONSE_BROKEN: &str = "response_broken";

/// The rest of the router, for one request.
pub(super) type Next = Box<dyn FnOnce(Request) -> BoxFuture<'static, Response> + Send>;

pub(super) async fn run(
    layer: &LedgerLayer,
    intent: &Intent,
    started: Started,
    (mut request, next): (Request, Next),
    outlet: &mut Outlet,
) -> Response {
    let (shared, tool, is_local) = (&layer.shared, intent.tool, started.operation.is_local());
    let attempt = Attempt::new(
        shared.clone(),
        &started.operation,
        tool,
        intent.caller.clone(),
    );
    request.extensions_mut().insert(attempt.clone());
    if let Some(cover) = started.grant.as_ref().or(intent.cover.as_ref()) {
        let grant = Grant::new(cover.action_id.clone(), intent.caller.clone().into());
        request.extensions_mut().insert(grant);
    }
    let id = attempt.operation_id();
    if let Some(steps) = request.extensions().get::<Arc<Steps>>() {
        // A call that is only recorded is a new operation each time, so its own key says more.
        steps.run_as((!intent.is_only_recorded).then_some(id), started.grant);
    }
    // Renewal runs in a task of its own, so that a handler that blocks its thread keeps its lease.
    let (_running, ended) = oneshot::channel::<()>();
    tokio::spawn(renew(shared.clone(), attempt.clone(), ended).in_current_span());

    let expected = shared.batches.expect_result();
    let handled = AssertUnwindSafe(handle(request, next, layer.stored_bytes))
        .catch_unwind()
        .await;
    drop(expected);
    let is_success =
        |response: &_| outcome_of(tool, response, Refusals::Trusted) == Outcome::Completed;
    let handled = match handled.unwrap_or(Err(HANDLER_PANICKED)) {
        Ok((response, Rest::Read(body))) => Ok((response, body)),
        Ok((response, Rest::Streaming)) if is_write(tool) && is_success(&response) => {
            let finishing = finish_stream(response, id, outlet, shared.settings.lease);
            (AssertUnwindSafe(finishing).catch_unwind().await).unwrap_or(Err(HANDLER_PANICKED))
        }
        Ok((response, Rest::Streaming)) => Ok((response, None)),
        Err(code) => Err(code),
    };

    let attached = std::mem::take(&mut *attempt.attached());
    let (commit, mut entry) = (attached.commit, Entry::default());
    let (outcome, response, body) = match handled {
        Ok((response, body)) if commit != Commit::Stopped => (
            outcome(layer, intent, &attached, &response),
            Some(response),
            body,
        ),
        ended => {
            entry.code = Some(ended.err().unwrap_or("attempt_stopped").to_owned());
            (Outcome::Uncertain, None, None)
        }
    };
    if is_local && outcome == Outcome::Completed && commit == Commit::NotTried {
        distrust(shared, tool.name()).await;
    }
    let safe = body.clone().and_then(|body| redacted(tool, body));
    let (private, shown) = (intent.private.clone(), safe.clone());
    let described = aside(private.is_large(), move || {
        describe_result(&private, attached, outcome, shown)
    });
    let code;
    (entry.details, code) = described.await.unwrap_or_default();
    let stored = (response.as_ref()).map(|response| {
        StoredResponse::new(
            Some(tool),
            response.headers(),
            if layer.stores_redacted { body } else { safe },
        )
    });
    if let Some(response) = &response {
        entry.set_code(code);
        entry.status = Some(response.status());
        entry.response = stored
            .as_ref()
            .filter(|_| outcome != Outcome::Rejected && !intent.is_only_recorded);
    }
    entry.verdict = Some(outcome.as_str());

    let ending = Ending {
        attempt: started.operation.holder,
        outcome,
        entry: &entry,
        was_stopped: commit == Commit::Stopped,
        was_in_doubt: started.was_in_doubt,
    };
    // The caller must not be told a result that a repeat would not get. Without a record, the lease runs out.
    match (ending.record(shared, started.operation).await, response) {
        (true, Some(response)) => label(response, outcome, receipt(Some(id))),
        _ => Refusal::Interrupted.about(Some(id), json!({})),
    }
}

/// What is known of a response's body.
enum Rest {
    /// The handler's work is done. This is the body, if it can be stored.
    Read(Option<Bytes>),
    /// It is a stream that has outgrown what can be stored, and the work may still fail.
    Streaming,
}

/// An error is the journal's code for why there is no response.
async fn handle(
    request: Request,
    next: Next,
    limit: usize,
) -> Result<(Response, Rest), &'static str> {
    let is_head = request.method() == Method::HEAD;
    let steps = request.extensions().get::<Arc<Steps>>().cloned();
    let mut response = next(request).await;
    steps.inspect(|steps| steps.end(&mut response));
    let (head, body) = response.into_parts();
    let has_length =
        body.size_hint().exact().is_some() || head.headers.contains_key(header::CONTENT_LENGTH);
    let (whole, body) = buffer(body, limit).await.map_err(|_| RESPONSE_BROKEN)?;
    let rest = match body {
        None if !has_length && is_stream(&head.headers) => Rest::Streaming,
        // A handler may leave out the body for HEAD, and a later GET must not take that for the result.
        body => Rest::Read(body.filter(|body| !(is_head && body.is_empty()))),
    };
    Ok((Response::from_parts(head, whole), rest))
}

/// A write has ended only when its stream has, so the caller reads that while the attempt still runs.
async fn finish_stream(
    response: Response,
    id: &str,
    outlet: &mut Outlet,
    patience: Duration,
) -> Result<(Response, Option<Bytes>), &'static str> {
    let (head, body) = response.into_parts();
    let sent = identified(Response::from_parts(head.clone(), body), receipt(Some(id)));
    match outlet.stream(sent, patience).await {
        true => Ok((Response::from_parts(head, Body::empty()), None)),
        false => Err(RESPONSE_BROKEN),
    }
}

/// What the audit shows of a result, and the code of its error.
fn describe_result(
    private: &Private,
    attached: Attached,
    outcome: Outcome,
    body: Option<Bytes>,
) -> (Details, Option<String>) {
    let scrubber = private.scrubber();
    let evidence = |(label, json): (String, Vec<u8>)| Evidence {
        label: scrubber.statement(&label),
        content: scrubber.body(&json),
    };
    // A refusal is never replayed, and may hold a URL at which to obtain authorization.
    let shown = body
        .as_ref()
        .filter(|body| !body.is_empty() && outcome != Outcome::Rejected);
    let details = Details {
        reference: attached
            .reference
            .map(|reference| scrubber.statement(&reference)),
        evidence: attached.evidence.into_iter().map(evidence).collect(),
        response: shown.map(|body| scrubber.body(body)),
        ..Details::default()
    };
    (
        details,
        body.filter(|_| outcome != Outcome::Completed)
            .and_then(|body| scrubber.error_code(&body)),
    )
}

/// A rejection frees the key, so a status alone earns it only if nothing suggests that the handler acted.
fn outcome(
    layer: &LedgerLayer,
    intent: &Intent,
    attached: &Attached,
    response: &Response,
) -> Outcome {
    // To record a call must not change what its caller is told.
    let (refusals, must_state) = match intent.is_only_recorded {
        true => (Refusals::judging_by(response), false),
        false => (Refusals::Trusted, layer.requires_stated_rejection),
    };
    let is_trusted = response.extensions().get() == Some(&Outcome::Rejected)
        || !must_state && attached.is_empty();
    let outcome = match outcome_of(intent.tool, response, refusals) {
        Outcome::Rejected if is_trusted => Outcome::Rejected,
        Outcome::Rejected if !is_write(intent.tool) => Outcome::Failed,
        Outcome::Rejected => {
            tracing::warn!(
                tool = intent.tool.name(),
                status = response.status().as_u16(),
                "a handler refused a call without saying that nothing ran, so its operation is uncertain. \
                 If nothing ran, add `toolroute::Outcome::Rejected` to that response, or refuse the call in `authorize`"
            );
            Outcome::Uncertain
        }
        outcome => outcome,
    };
    match (outcome, attached.commit) {
        (Outcome::Completed, Commit::Done(_)) => outcome,
        // The handler's error cannot undo its commit, and its success cannot confirm one.
        (_, Commit::Sent(Conclusion::Happened) | Commit::Done(Conclusion::Happened)) => {
            Outcome::Uncertain
        }
        _ => outcome,
    }
}

async fn distrust(shared: &Shared, tool: &str) {
    match local::distrust(&shared.database, tool).await {
        Ok(false) => {}
        Ok(true) => tracing::warn!(
            tool,
            "a handler in `local_effects` succeeded without `Attempt::commit`, so a missing commit no longer shows that nothing happened. \
             Once it always commits, delete the tool's row from `toolroute_nonlocal_tools`"
        ),
        Err(error) => {
            tracing::error!(%error, tool, "a success without `Attempt::commit` could not be recorded")
        }
    }
}

async fn renew(shared: Arc<Shared>, attempt: Attempt, mut ended: oneshot::Receiver<()>) {
    let (id, lease) = (attempt.operation_id(), shared.settings.lease);
    while tokio::time::timeout(lease / 3, &mut ended).await.is_err() {
        if let Err(error) =
            operations::renew(&shared.database, id, attempt.number().cast_signed(), lease).await
        {
            tracing::warn!(%error, operation_id = id, "a lease could not be renewed");
        }
    }
}
