//! The checks on the HTTP request itself: its origin, its method, its media types and its size.

use std::pin::pin;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};

use super::endpoint::Endpoint;
use crate::call::{Interruption, contain};
use crate::protocol::error::RpcError;
use crate::protocol::request_headers::RequestHeaders;
use crate::wire::body::{BodyError, media_type_in, read_limited};

pub(super) fn check_origin_and_method(
    endpoint: &Endpoint,
    head: &Parts,
    headers: &RequestHeaders<'_>,
) -> Result<(), RpcError> {
    // Under DNS rebinding a hostile origin equals `Host`, so only a list can tell them apart.
    let is_allowed = |origin: &[u8]| {
        (endpoint.origins.iter()).any(|allowed| allowed.as_bytes().eq_ignore_ascii_case(origin))
    };
    let origins = || head.headers.get_all(header::ORIGIN).into_iter();
    if headers.has_origin && !origins().all(|origin| is_allowed(origin.as_bytes())) {
        let message = "This origin is not allowed. The server lists the origins that it admits with `Mcp::allow_origin`.";
        return Err(RpcError::invalid_request(StatusCode::FORBIDDEN, message));
    }
    if head.method != Method::POST {
        let message = "This MCP endpoint is stateless, and takes only POST.";
        return Err(RpcError::invalid_request(
            StatusCode::METHOD_NOT_ALLOWED,
            message,
        ));
    }
    Ok(())
}

pub(super) async fn read_message(
    endpoint: &Endpoint,
    (head, headers): (&Parts, &RequestHeaders<'_>),
    body: Body,
) -> Result<Bytes, RpcError> {
    check_media_types(head, headers)?;
    let reading = pin!(read_limited(body, endpoint.request_bytes));
    let (status, message) = match contain(endpoint.request_time, reading).await {
        Ok(Ok(body)) => return Ok(body),
        Ok(Err(BodyError::TooLarge)) => (
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("The body is larger than {} bytes.", endpoint.request_bytes),
        ),
        Ok(Err(BodyError::Broken)) | Err(Interruption::Panicked) => (
            StatusCode::BAD_REQUEST,
            "The body was cut short.".to_owned(),
        ),
        Err(Interruption::TimedOut) => (
            StatusCode::REQUEST_TIMEOUT,
            "The body did not arrive in time.".to_owned(),
        ),
    };
    Err(RpcError::invalid_request(status, message))
}

fn check_media_types(head: &Parts, headers: &RequestHeaders<'_>) -> Result<(), RpcError> {
    if !media_type_in(headers.content_type).eq_ignore_ascii_case("application/json") {
        let message = "Send `Content-Type: application/json`.";
        return Err(RpcError::invalid_request(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            message,
        ));
    }
    // What nearly every client sends needs no parsing.
    if headers
        .accept
        .is_none_or(|line| line.as_bytes().starts_with(b"application/json,"))
    {
        return Ok(());
    }
    let lines = head.headers.get_all(header::ACCEPT).into_iter();
    if !(lines.flat_map(|line| line.to_str().unwrap_or_default().split(',')))
        .any(|range| admits(range, &["application/json", "application/*", "*/*"]))
    {
        let message = "This endpoint answers in `application/json`; accept it.";
        return Err(RpcError::invalid_request(
            StatusCode::NOT_ACCEPTABLE,
            message,
        ));
    }
    Ok(())
}

/// A program that accepts `*/*`, as curl does, may still read only JSON. So the type must be named.
pub(super) fn accepts_events(head: &Parts) -> bool {
    let lines = head.headers.get_all(header::ACCEPT).into_iter();
    (lines.flat_map(|line| line.to_str().unwrap_or_default().split(',')))
        .any(|range| admits(range, &["text/event-stream"]))
}

fn admits(range: &str, wanted: &[&str]) -> bool {
    let mut parts = range.split(';').map(str::trim_ascii);
    let media_range = parts.next().unwrap_or_default();
    wanted
        .iter()
        .any(|wanted| wanted.eq_ignore_ascii_case(media_range))
        && parts
            .filter_map(|part| part.strip_prefix("q="))
            .all(|quality| quality.parse() != Ok(0.0))
}
