//! What a grant is bound to: who asks, and each value that reaches the handler.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{HeaderName, header};
use serde_json::{Map, Value, json};
use toolroute::__private::{RestArguments, definition_of};
use toolroute::agent::Proposal;
use toolroute::{Idempotency, Operation};
use toolroute_model::definition::Encoding;

use super::describe::without_key;
use super::routes::Matched;
use crate::Caller;
use crate::digest::digest;

/// RFC 2046 allows no longer one.
const MAX_BOUNDARY_BYTES: usize = 70;

pub(super) struct Binding {
    pub operation: Operation,
    /// With defaults, and without the operation key.
    pub arguments: String,
    /// All else that is bound, as JSON. See [`Proposal::request`].
    pub request: String,
    pub digest: String,
}

impl Binding {
    pub(super) async fn new(
        (operation, arguments): (Operation, &RestArguments),
        caller: &Caller,
        matched: &Matched,
        parts: &mut Parts,
        body: &[u8],
    ) -> Self {
        let (_, definition) = definition_of(operation);
        let parameters = RawPathParams::from_request_parts(parts, &()).await.ok();
        let path: Vec<_> = parameters.iter().flatten().collect();
        let values = arguments.supplied().iter().map(|(&name, text)| {
            let is_private = (definition.supplied.get(name)).is_some_and(|schema| schema.private);
            let shown = match is_private {
                true => json!({ "digest": digest([text.as_bytes()]) }),
                false => text.as_str().into(),
            };
            (name.to_owned(), shown)
        });
        let mut request = json!({
            "route": format!("{} {}", matched.route.method(), matched.path),
            "path": path,
            "values": Map::from_iter(values),
        });
        if arguments.has_opaque_body() {
            let is_multipart = definition.body_encoding() == Encoding::Multipart;
            request["body"] = opaque_body(parts, body, is_multipart);
        }
        let arguments = match operation.idempotency() {
            Idempotency::Key => without_key(&arguments.canonical()),
            _ => arguments.canonical(),
        };
        let (request, name) = (request.to_string(), operation.name());
        let (tenant, principal) = (caller.tenant(), caller.principal());
        let texts = ["binding", tenant, principal, name, &arguments, &request];
        Self {
            digest: digest(texts.map(str::as_bytes)),
            operation,
            arguments,
            request,
        }
    }

    /// Whether `proposal` is this very call. The table that leads to it can be edited, and it cannot.
    pub(super) fn is_of(&self, proposal: &Proposal, caller: &Caller) -> bool {
        proposal.principal == caller.clone().into()
            && proposal.operation == self.operation.name()
            && proposal.arguments.as_ref() == Some(&self.arguments)
            && proposal.request.as_ref() == Some(&self.request)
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
