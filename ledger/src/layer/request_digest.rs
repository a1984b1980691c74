//! Decides when two requests are the same call.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use toolroute::__private::RestArguments;
use toolroute::{Operation, Route};

use crate::digest::digest;

/// A digest of all that tells one call from another. Stored fingerprints are made from it, so it may never change.
pub(super) async fn request_digest(
    operation: Operation,
    route: Route,
    arguments: Option<&RestArguments>,
    parts: &mut Parts,
    body: &[u8],
) -> String {
    // The path can hold ids that are no arguments.
    let parameters = RawPathParams::from_request_parts(parts, &()).await.ok();
    let mut texts = vec![
        operation.name().to_owned(),
        route.path().split(['{', '}']).step_by(2).collect(),
    ];
    texts.extend(
        parameters
            .iter()
            .flatten()
            .map(|(_, value)| value.to_owned()),
    );
    let mut pieces = Vec::new();
    match arguments {
        Some(arguments) => {
            texts.push(arguments.canonical());
            texts.extend(
                arguments
                    .supplied()
                    .iter()
                    .map(|(name, text)| format!("{name}={text}")),
            );
            if arguments.has_opaque_body() {
                pieces = without_boundary(&parts.headers, body);
            }
        }
        None => {
            texts.push(parts.uri.to_string());
            pieces = without_boundary(&parts.headers, body);
        }
    }
    digest(texts.iter().map(String::as_bytes).chain(pieces))
}

/// The pieces between a multipart body's boundaries, which are random. Any other body is one piece.
fn without_boundary<'a>(headers: &HeaderMap, body: &'a [u8]) -> Vec<&'a [u8]> {
    let content_type = headers
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok());
    let boundary = content_type
        .unwrap_or_default()
        .split(';')
        .skip(1)
        .find_map(|parameter| {
            let (name, value) = parameter.trim().split_once('=')?;
            name.eq_ignore_ascii_case("boundary")
                .then(|| format!("--{}", value.trim_matches('"')))
        });
    let Some(boundary) = boundary else {
        return vec![body];
    };
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        if line.starts_with(boundary.as_bytes()) {
            pieces.push(&body[start..at]);
            start = at + boundary.len();
        }
        at += line.len();
    }
    pieces.push(&body[start..]);
    pieces
}
