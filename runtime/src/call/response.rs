//! A REST response to one of the four outcomes. No error status becomes a success here.

use std::string::FromUtf8Error;
use std::time::SystemTime;

use axum::body::Bytes;
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;

use super::answer::{Answer, Content, Media, ToolResult};
use super::guard::Stopped;
use super::metadata::Metadata;
use super::redact::redacted;
use super::refusal::limited_refusal;
use crate::codes::{self, error_code, is_identifier};
use crate::outcome::{Refusals, outcome_of};
use crate::wire::body::{BodyError, ends_with_ignoring_case, is_json, media_type, read_limited};
use crate::{Operation, Outcome, Route, wire};

pub(super) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// What is known of a call when its response arrives.
pub(super) struct Expected {
    pub operation: Operation,
    pub route: Route,
    pub request_id: Option<HeaderValue>,
    pub limit: usize,
}

pub(super) async fn interpret(response: Response, expected: Expected) -> Answer {
    let Expected {
        operation, route, ..
    } = expected;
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
    let wants_credential = match response.status() {
        StatusCode::UNAUTHORIZED => true,
        StatusCode::FORBIDDEN => response.headers().contains_key(header::WWW_AUTHENTICATE),
        _ => false,
    };
    let refusals = if wants_credential {
        Refusals::Trusted
    } else {
        Refusals::Doubted
    };
    let outcome = outcome_of(operation, &response, refusals);
    // An HTTP refusal tells a client that nothing ran, so a handler that says otherwise gets a result.
    if wants_credential && outcome == Outcome::Rejected {
        let redact = |body| redacted(operation, body);
        return Answer::Refused(Box::pin(limited_refusal(response, expected.limit, redact)).await);
    }
    let (head, body) = response.into_parts();
    let mut result = match read_limited(body, expected.limit).await {
        Ok(body) => with_body(operation, outcome, &head, body),
        Err(BodyError::TooLarge) => withheld(
            outcome,
            head.status,
            &format!("is larger than the limit of {} bytes", expected.limit),
        ),
        Err(BodyError::Broken) if outcome == Outcome::Completed => {
            ToolResult::interrupted(operation, "The API's answer was cut short.")
        }
        Err(BodyError::Broken) => withheld(outcome, head.status, "was cut short"),
    };
    result.status = Some(head.status);
    let mut request_id = expected.request_id.as_ref();
    for (name, value) in &head.headers {
        match name.as_str() {
            "x-request-id" => request_id = Some(value),
            "retry-after" => result.retry_after = seconds_to_wait(value),
            "idempotent-replayed" => result.replayed = value == "true",
            _ => {}
        }
    }
    result.request_id = (request_id.and_then(|id| id.to_str().ok()))
        .filter(|id| is_identifier(id))
        .map(str::to_owned);
    Answer::Result(result)
}

fn with_body(operation: Operation, outcome: Outcome, head: &Parts, body: Bytes) -> ToolResult {
    let pointers = &operation.0.definition().redact;
    if body.is_empty() {
        return match outcome {
            Outcome::Completed => ToolResult::new(
                outcome,
                Content::Text(format!(r#"{{"status":{}}}"#, head.status.as_u16())),
            ),
            _ => withheld(outcome, head.status, "is empty"),
        };
    }
    let Some(body) = redacted(operation, body) else {
        return withheld(
            outcome,
            head.status,
            "is not JSON, so it cannot be redacted and is withheld",
        );
    };
    // This reuses the buffer, unless the API still shares it.
    match (outcome, String::from_utf8(body.into())) {
        (Outcome::Completed, Ok(text))
            if !pointers.is_empty() || is_text(&head.headers, text.as_bytes()) =>
        {
            ToolResult::new(outcome, Content::Text(text))
        }
        (Outcome::Completed, text) => {
            let bytes = text.map_or_else(FromUtf8Error::into_bytes, String::into_bytes);
            ToolResult::new(outcome, media(operation, head, bytes))
        }
        (_, Ok(text)) => ToolResult {
            code: error_code(text.as_bytes()),
            ..ToolResult::new(outcome, Content::Text(text))
        },
        (_, Err(_)) => withheld(outcome, head.status, "is not text"),
    }
}

/// A result that speaks of the body in place of carrying it.
fn withheld(outcome: Outcome, status: StatusCode, reason: &str) -> ToolResult {
    let message = format!("The API answered {}. Its body {reason}.", status.as_u16());
    let code = match outcome {
        Outcome::Completed => {
            let text = format!(
                r#"{{"status":{},"bodyOmitted":true,"message":"{message}"}}"#,
                status.as_u16()
            );
            return ToolResult::new(outcome, Content::Text(text));
        }
        // Clients take `operation_failed` on a write for uncertain.
        _ if status.is_client_error() && outcome != Outcome::Uncertain => status
            .canonical_reason()
            .unwrap_or("refused")
            .to_ascii_lowercase()
            .replace([' ', '-'], "_"),
        _ => codes::OPERATION_FAILED.to_owned(),
    };
    ToolResult {
        outcome,
        ..ToolResult::rejected(&code, &message)
    }
}

/// Whether a body that is valid UTF-8 was meant as UTF-8 text.
fn is_text(headers: &HeaderMap, body: &[u8]) -> bool {
    let media_type = media_type(headers);
    if is_json(media_type) {
        return true;
    }
    let header = headers
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
        .to_ascii_lowercase();
    let charset = header
        .split_once("charset=")
        .map(|(_, charset)| charset.trim_start_matches('"'));
    let is_textual = [
        "xml",
        "yaml",
        "toml",
        "json",
        "jsonl",
        "json-seq",
        "javascript",
        "graphql",
        "sql",
        "urlencoded",
    ]
    .iter()
    .any(|end| ends_with_ignoring_case(media_type, end));
    let reads_as_utf8 = charset.is_none_or(|charset| {
        charset.starts_with("utf-8") || body.is_ascii() && !body.contains(&0)
    });
    !header.starts_with("image/")
        && (header.is_empty() || header.starts_with("text/") || is_textual || charset.is_some())
        && reads_as_utf8
}

fn media(operation: Operation, head: &Parts, bytes: Vec<u8>) -> Content {
    let media_type = Some(media_type(&head.headers))
        .filter(|stated| !stated.is_empty())
        .unwrap_or("application/octet-stream")
        .to_ascii_lowercase();
    let metadata = head
        .extensions
        .get::<Metadata>()
        .cloned()
        .unwrap_or_default()
        .with("mimeType", media_type.as_str())
        .with("size", bytes.len());
    Content::Media(
        Media {
            media_type,
            bytes,
            metadata: serde_json::Value::Object(metadata.0).to_string(),
            operation,
        }
        .into(),
    )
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
