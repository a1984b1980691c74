//! A REST response to one of the four outcomes. No error status becomes a success here.

use std::time::SystemTime;

use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;

use toolroute_model::json::{Json, ObjectWriter, quote};

use super::answer::{Answer, Content, ToolResult};
use super::budget::fit;
use super::content::{Wanted, shown_refusal, with_body, withheld};
use super::guard::Stopped;
use super::ledger::{Author, EARLIER_RESULT, Receipt};
use super::noted_headers::{is_noted, note_headers};
use super::refusal::limited_refusal;
use crate::codes::is_identifier;
use crate::outcome::{Refusals, outcome_of};
use crate::wire::body::{BodyError, read_limited};
use crate::{Operation, Outcome, Route, wire};

/// What is known of a call when its response arrives.
pub(super) struct Expected {
    operation: Operation,
    route: Route,
    wanted: Wanted,
    limit: usize,
    request_id: Option<HeaderValue>,
    host: Option<HeaderValue>,
}

impl Expected {
    /// `sent` is the request's headers, and `limit` the most bytes of its response to read.
    pub fn new(
        operation: Operation,
        route: Route,
        wanted: Wanted,
        sent: &HeaderMap,
        limit: usize,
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
            limit,
            request_id,
            host,
        }
    }
}

pub(super) async fn interpret(response: Response, expected: &Expected) -> Answer {
    let (operation, route) = (expected.operation, expected.route);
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
        return Answer::Refused(Box::pin(limited_refusal(response, expected.limit, redact)).await);
    }
    let (head, body) = response.into_parts();
    let mut result = match read_limited(body, expected.limit).await {
        Ok(body) => with_body(operation, outcome, &head, body, &expected.wanted),
        Err(BodyError::TooLarge) => withheld(
            operation,
            outcome,
            head.status,
            &format!("is larger than the limit of {} bytes", expected.limit),
        ),
        Err(BodyError::Broken) if outcome == Outcome::Completed => {
            ToolResult::interrupted(operation, "The API's answer was cut short.")
        }
        Err(BodyError::Broken) => withheld(operation, outcome, head.status, "was cut short"),
    };
    read_head(&mut result, &head, expected);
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
    // The ledger's own words stay whole.
    if receipt.is_none_or(|receipt| receipt.author == Author::Api) {
        fit(result, operation, &expected.wanted);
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
