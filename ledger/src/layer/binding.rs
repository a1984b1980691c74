//! Decides when two requests are the same call. The digests are stored, so no formula may ever change.
//!
//! A key is compared by [`request_digest`], which any request has. A grant is bound by a
//! [`Binding`], which leaves the key out and has the caller.

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};
use serde_json::{Map, Value, json};
use toolroute::__private::ledger::definition_of;
use toolroute::{Operation, Route};
use toolroute_model::definition::{Encoding, OPERATION_KEY};
use toolroute_model::schema::Place;

use super::describe::without_key;
use super::reading::{Reading, Sent};
use super::routes::Matched;
use crate::Caller;
use crate::record::digest::{call_digest, digest};

/// RFC 2046 allows no longer one.
const MAX_BOUNDARY_BYTES: usize = 70;

/// Who asks, and each value that reaches the handler.
pub(super) struct Binding {
    /// With defaults, and without the operation key or an opaque body.
    pub arguments: String,
    /// All else that is bound, as JSON. See [`Proposal::request`](toolroute::agent::Proposal::request).
    pub request: String,
    pub has_opaque_body: bool,
    pub digest: String,
}

impl Binding {
    pub(super) fn new(
        reading: &Reading,
        caller: &Caller,
        matched: &Matched,
        sent: &Sent,
    ) -> Option<Self> {
        let ((types, definition), read) =
            (definition_of(reading.tool), reading.arguments.as_ref()?);
        let values = read.supplied().iter().map(|(&name, text)| {
            let is_private =
                (definition.supplied.get(name)).is_some_and(|schema| schema.is_private(types));
            let shown = match is_private {
                true => json!({ "digest": digest([text.as_bytes()]) }),
                false => text.as_str().into(),
            };
            (name.to_owned(), shown)
        });
        let mut request = json!({
            "route": format!("{} {}", matched.route.method(), matched.path),
            "path": sent.parameters,
            "values": Map::from_iter(values),
        });
        if read.has_opaque_body() {
            let is_multipart = definition.body_encoding() == Encoding::Multipart;
            request["body"] = opaque_body(&sent.parts, &sent.body, is_multipart);
        }
        let arguments = match reading.tool.takes_key() {
            true => without_key(&reading.canonical),
            false => reading.canonical.clone(),
        };
        let request = request.to_string();
        Some(Self {
            digest: call_digest(caller, reading.tool.name(), &arguments, &request),
            has_opaque_body: read.has_opaque_body(),
            arguments,
            request,
        })
    }
}

/// A multipart body's boundary is random, so it is left out. Every other byte counts.
fn opaque_body(parts: &Parts, body: &[u8], is_multipart: bool) -> Value {
    let lines = |name: HeaderName| {
        let lines = parts.headers.get_all(name).into_iter();
        let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()));
        lines.collect::<Vec<_>>().join(", ")
    };
    let content_type = lines(header::CONTENT_TYPE);
    let boundary = (content_type.strip_prefix("multipart/form-data; boundary="))
        .filter(|boundary| is_multipart && is_plain_boundary(boundary));
    let framed = boundary.map(|_| [b"\r\n", body].concat());
    let (shown_type, pieces) = match boundary.zip(framed.as_deref()) {
        Some((boundary, framed)) => (
            "multipart/form-data",
            split(framed, format!("\r\n--{boundary}").as_bytes()),
        ),
        None => (content_type.as_str(), vec![body]),
    };
    json!({
        "content_type": shown_type,
        "content_encoding": lines(header::CONTENT_ENCODING),
        "bytes": pieces.iter().map(|piece| piece.len()).sum::<usize>(),
        "digest": digest(pieces),
    })
}

/// Whether every parser reads it alike.
fn is_plain_boundary(boundary: &str) -> bool {
    (1..=MAX_BOUNDARY_BYTES).contains(&boundary.len())
        && (boundary.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn split<'a>(mut bytes: &'a [u8], separator: &[u8]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    while let Some(at) = (bytes.windows(separator.len())).position(|window| window == separator) {
        pieces.push(&bytes[..at]);
        bytes = &bytes[at + separator.len()..];
    }
    pieces.push(bytes);
    pieces
}

/// With `compared_as`, the request fits no tool, and is compared byte for byte under that one's name.
pub(super) fn request_digest(
    (reading, compared_as): (&Reading, Option<Operation>),
    route: Route,
    sent: &Sent,
) -> String {
    let name = compared_as.unwrap_or(reading.tool).name();
    let mut texts = vec![
        name.to_owned(),
        route.path().split(['{', '}']).step_by(2).collect(),
    ];
    // The path can hold ids that are no arguments.
    texts.extend(sent.parameters.iter().map(|(_, value)| value.clone()));
    let read = reading.valid().filter(|_| compared_as.is_none());
    match read {
        Some(read) => {
            texts.push(reading.canonical.clone());
            texts.extend(
                read.supplied()
                    .iter()
                    .map(|(name, text)| format!("{name}={text}")),
            );
        }
        None => {
            texts.push(sent.parts.uri.to_string());
            texts.extend(declared_headers(reading.tool, &sent.parts.headers));
        }
    }
    let pieces = match read.is_none_or(|read| read.has_opaque_body()) {
        true => without_boundary(&sent.parts.headers, &sent.body),
        false => Vec::new(),
    };
    digest(texts.iter().map(String::as_bytes).chain(pieces))
}

/// Each line that was sent of the headers that carry `tool`'s values, the key aside.
fn declared_headers(tool: Operation, headers: &HeaderMap) -> impl Iterator<Item = String> {
    let values = definition_of(tool).1.values();
    let declared = values
        .filter(|(name, schema)| schema.place == Some(Place::Header) && *name != OPERATION_KEY);
    declared.flat_map(|(name, schema)| {
        let lines = headers.get_all(schema.wire_name(name)).into_iter();
        lines.map(move |line| format!("{name}={}", line.as_bytes().escape_ascii()))
    })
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
