//! Reads a body, and stops at a limit.

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderMap, HeaderValue, header};
use http_body_util::BodyExt;

pub(crate) enum BodyError {
    TooLarge,
    Broken,
}

/// A body of one chunk is not copied, and one of many is copied once.
pub(crate) async fn read_limited(mut body: Body, limit: usize) -> Result<Bytes, BodyError> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > limit {
        return Err(BodyError::TooLarge);
    }
    let (mut first, mut whole) = (Bytes::new(), Vec::new());
    while !body.is_end_stream() {
        let Some(frame) = body.frame().await else {
            break;
        };
        let chunk = frame
            .map_err(|_| BodyError::Broken)?
            .into_data()
            .unwrap_or_default();
        if first.len() + whole.len() + chunk.len() > limit {
            return Err(BodyError::TooLarge);
        }
        if first.is_empty() && whole.is_empty() && !chunk.is_empty() {
            first = chunk;
            continue;
        }
        whole.reserve(announced.saturating_sub(whole.len()));
        whole.extend_from_slice(&std::mem::take(&mut first));
        whole.extend_from_slice(&chunk);
        take_turns().await;
    }
    Ok(if whole.is_empty() {
        first
    } else {
        whole.into()
    })
}

/// A body that is always ready must not keep a timeout from firing, or other tasks from running.
#[allow(deprecated, reason = "tokio has `task::coop` only since 1.44")]
pub(crate) async fn take_turns() {
    tokio::task::consume_budget().await;
}

/// The `Content-Type` without its parameters; empty if there is none.
pub(crate) fn media_type(headers: &HeaderMap) -> &str {
    media_type_in(headers.get(header::CONTENT_TYPE))
}

pub(crate) fn media_type_in(content_type: Option<&HeaderValue>) -> &str {
    // The usual type needs no parsing.
    if content_type.is_some_and(|value| value == "application/json") {
        return "application/json";
    }
    let text = content_type.and_then(|value| value.to_str().ok());
    (text.unwrap_or_default().split(';').next()).map_or("", str::trim_ascii)
}

pub(crate) fn ends_with_ignoring_case(text: &str, suffix: &str) -> bool {
    text.len()
        .checked_sub(suffix.len())
        .is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}

pub(crate) fn is_json(media_type: &str) -> bool {
    media_type == "application/json"
        || media_type.eq_ignore_ascii_case("application/json")
        || ends_with_ignoring_case(media_type, "+json")
}
