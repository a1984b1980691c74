//! A REST response to one of the four outcomes. No error status becomes a success here.

use std::time::{Duration, SystemTime};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use tokio::time::Instant;

use toolroute_model::json::{Json, ObjectWriter, quote};

use super::answer::{Answer, Content, ToolResult};
use super::budget::fit;
use super::content::{Wanted, shown_refusal, with_body, withheld};
use super::gaps::count;
use super::noted_headers::{is_noted, note_headers};
use super::redact::redacted;
use super::refusal::limited_refusal;
use super::stream::{self, Framing};
use crate::call::guard::Stopped;
use crate::call::in_flight::Slot;
use crate::call::ledger::{EARLIER_RESULT, Receipt};
use crate::call::limits::Budget;
use crate::codes::is_identifier;
use crate::outcome::{Refusals, outcome_of};
use crate::wire::body::{BodyError, read_limited};
use crate::{Operation, Outcome, Route, wire};

/// A call's time may be `Duration::MAX`, which no clock can add.
const LONGEST_STREAM: Duration = Duration::from_secs(365 * 24 * 3600);

/// What is known of a call when its response arrives.
pub(in crate::call) struct Expected {
    operation: Operation,
    route: Route,
    wanted: Wanted,
    budget: Budget,
    sent_at: Instant,
    request_id: Option<HeaderValue>,
    host: Option<HeaderValue>,
}

impl Expected {
    /// `sent` is the request's headers.
    pub fn new(
        operation: Operation,
        route: Route,
        wanted: Wanted,
        sent: &HeaderMap,
        budget: Budget,
    ) -> Self {
        let (mut request_id, mut host) = (None, None);
        for (name, value) in sent {
            match name.as_str() {
                "x-request-id" => request_id = Some(value.clone()),
                "host" => host = Some(value.clone()),
                _ => {}
            }
        }
        Self {
            operation,
            route,
            wanted,
            budget,
            sent_at: Instant::now(),
            request_id,
            host,
        }
    }
}

pub(in crate::call) async fn interpret(
    response: Response,
    expected: &Expected,
    slot: Slot,
) -> Answer {
    let (operation, route, limit) = (
        expected.operation,
        expected.route,
        expected.budget.response_bytes,
    );
    if let Some(stopped) = response.extensions().get::<Stopped>() {
        let is_rehearsal = stopped
            .matched
            .as_ref()
            .is_some_and(|matched| route.0.route.is_mounted_as(matched.as_str()));
        return match is_rehearsal {
            true => Answer::Result(ToolResult::rejected(
                "rehearsed",
                "The call reached its route, and stopped there.",
            )),
            false => Answer::Invalid(wire::path::moved(operation.0, route.0)),
        };
    }
    let refusals = Refusals::judging_by(&response);
    let outcome = outcome_of(operation, &response, refusals);
    // An HTTP refusal tells a client that nothing ran, so a handler that says otherwise gets a result.
    if refusals == Refusals::Trusted && outcome == Outcome::Rejected {
        let redact = |body| shown_refusal(operation, body);
        return Answer::Refused(Box::pin(limited_refusal(response, limit, redact)).await);
    }
    let (head, body) = response.into_parts();
    let definition = operation.0.definition();
    // A whole body that nothing shapes is passed on as it is, whatever its type.
    let may_be_stream = body.size_hint().exact().is_none()
        || definition.output.is_some()
        || !definition.redact.is_empty();
    if outcome == Outcome::Completed
        && may_be_stream
        && let Some(framing) = Framing::of(&head.headers)
    {
        let result = Box::pin(from_stream(&head, (body, framing), expected, slot)).await;
        return finish(result, &head, expected);
    }
    let result = match read_limited(body, limit).await {
        Ok(body) => with_source(&head, body, outcome, expected),
        Err(BodyError::TooLarge) => withheld(
            operation,
            outcome,
            head.status,
            &format!("is larger than the limit of {limit} bytes"),
        ),
        Err(BodyError::Broken) if outcome == Outcome::Completed => {
            ToolResult::interrupted(operation, "The API's answer was cut short.")
        }
        Err(BodyError::Broken) => withheld(operation, outcome, head.status, "was cut short"),
    };
    finish(result, &head, expected)
}

fn with_source(head: &Parts, body: Bytes, outcome: Outcome, expected: &Expected) -> ToolResult {
    let Expected {
        operation, wanted, ..
    } = expected;
    let kept = wanted
        .is_kept
        .then(|| redacted(*operation, body.clone()))
        .flatten();
    let mut result = with_body(*operation, outcome, head, body, wanted);
    result.source = kept.map(|body| (head.headers.clone(), body).into());
    result
}

async fn from_stream(
    head: &Parts,
    stream: (Body, Framing),
    expected: &Expected,
    slot: Slot,
) -> ToolResult {
    let Expected {
        operation,
        wanted,
        budget,
        sent_at,
        ..
    } = expected;
    let limits = (
        budget.response_bytes,
        *sent_at + budget.time.min(LONGEST_STREAM),
    );
    let (body, stop) = stream::read(stream, (*operation, wanted), limits, slot).await;
    let mut result = with_source(head, body, Outcome::Completed, expected);
    if let Some(stop) = stop {
        count(*operation, "stopped");
        result.note_mut().advise(stop.advice());
        // A write has not been seen to end. And a handler could not tell half of a stream from the whole.
        if !operation.is_read() {
            (result.outcome, result.structure) = (Outcome::Uncertain, None);
        }
        result.source = None;
    }
    result
}

fn finish(mut result: ToolResult, head: &Parts, expected: &Expected) -> Answer {
    read_head(&mut result, head, expected);
    if !expected.wanted.is_kept {
        fit(&mut result, expected.operation, &expected.wanted);
    }
    Answer::Result(result)
}

/// Adds what the status and the headers say, for `_meta` and for the note.
fn read_head(result: &mut ToolResult, head: &Parts, expected: &Expected) {
    let operation = expected.operation;
    let identifier = |value: &HeaderValue| {
        Some(
            value
                .to_str()
                .ok()
                .filter(|text| is_identifier(text))?
                .to_owned(),
        )
    };
    let (mut request_id, mut has_noted_header) = (expected.request_id.as_ref(), false);
    result.status = Some(head.status);
    result.note_if_uncertain(operation);
    for (name, value) in &head.headers {
        match name.as_str() {
            "x-request-id" => request_id = Some(value),
            "retry-after" => result.retry_after = seconds_to_wait(value),
            // By convention, an API that honours its own keys marks a replay so.
            "idempotent-replayed" => result.replayed = value == "true",
            _ => {}
        }
        has_noted_header |= is_noted(operation, name);
    }
    result.request_id = request_id.and_then(identifier);
    let receipt = head.extensions.get::<Receipt>();
    if let Some(receipt) = receipt {
        read_receipt(result, receipt, expected);
    }
    if result.replayed {
        result
            .note_mut()
            .advise("This is the answer of the earlier call. Nothing ran now.");
    }
    if head.status == StatusCode::ACCEPTED && result.outcome == Outcome::Completed {
        result
            .note_mut()
            .advise("The API accepted the work, which may not be finished yet.");
    }
    if let Some(seconds) = result.retry_after {
        result.note_mut().retry_after = Some(seconds);
    }
    if has_noted_header {
        note_headers(
            result.note_mut(),
            operation,
            &head.headers,
            expected.host.as_ref(),
        );
    }
    if head.status.is_redirection() && head.headers.contains_key(header::LOCATION) {
        result
            .note_mut()
            .advise("The API answered with a redirect, which was not followed.");
    }
}

fn read_receipt(result: &mut ToolResult, receipt: &Receipt, expected: &Expected) {
    result.replayed |= receipt.is_replay;
    result.receipt = Some(receipt.clone().into());
    if result.outcome == Outcome::Uncertain {
        result
            .note_mut()
            .operation_id
            .clone_from(&receipt.operation_id);
    }
    let Some(approval) = &receipt.approval else {
        return;
    };
    result.note_mut().await_approval(approval);
    let Some((head, body)) = approval
        .earlier
        .as_deref()
        .cloned()
        .map(axum::http::Response::into_parts)
    else {
        return;
    };
    let outcome = head.extensions.get().copied().unwrap_or(Outcome::Uncertain);
    let mut earlier = with_body(expected.operation, outcome, &head, body, &expected.wanted);
    read_head(&mut earlier, &head, expected);
    fit(&mut earlier, expected.operation, &expected.wanted);
    if let Content::Text(refusal) = &mut result.content {
        let shown = match &earlier.content {
            Content::Text(text) if Json::parse(text).is_ok() => text.clone(),
            Content::Text(text) => quote(text),
            Content::Media(media) => media.metadata.clone(),
        };
        let mut object = ObjectWriter::reopen(refusal);
        object.member(EARLIER_RESULT, &shown);
        if let Some(note) = earlier.note_json() {
            object.member("earlier_note", &note);
        }
        *refusal = object.finish();
    }
    result.earlier = Some(earlier.into());
}

/// `Retry-After` is a number of seconds or a date.
fn seconds_to_wait(retry_after: &HeaderValue) -> Option<u64> {
    let text = retry_after.to_str().ok()?;
    let until = |date: SystemTime| {
        date.duration_since(SystemTime::now())
            .map_or(0, |wait| wait.as_secs() + 1)
    };
    text.parse()
        .ok()
        .or_else(|| httpdate::parse_http_date(text).ok().map(until))
}
