//! Reads from a request what is recorded before it runs.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use serde_json::Value;
use toolroute::__private::{RestArguments, read_arguments};
use toolroute::agent::Grant;
use toolroute::{CallContext, Invocation, Operation, Route};
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::Json;

use super::Refusal;
use super::routes::{Matched, key_header};
use crate::digest::{digest, key_digest, random, task_digest};
use crate::scrub::Private;
use crate::store::{Details, NewOperation};
use crate::{Caller, Error};

/// A longer task, purpose or statement of authorization is cut.
const MAX_STATEMENT_BYTES: usize = 4096;

pub(super) struct Intent {
    pub operation: Operation,
    pub caller: Caller,
    pub channel: &'static str,
    pub is_granted: bool,
    /// The caller's, or a random one beside a `key_fault`.
    pub key: String,
    pub key_fault: Option<Refusal>,
    /// Unsalted, so never stored.
    pub request_digest: String,
    pub private: Private,
    pub details: Details,
    key_digest: String,
    task_digest: Option<String>,
}

impl Intent {
    /// `None` for a call of an unkeyed operation that shares the route.
    pub(super) async fn read(
        matched: &Matched,
        caller: Caller,
        parts: &mut Parts,
        body: &[u8],
    ) -> Result<Option<Self>, Error> {
        let invocation = parts.extensions.get::<Invocation>();
        let channel = invocation.map_or("rest", |invocation| invocation.channel().as_str());
        let called = invocation.map(Invocation::operation);
        let Some((operation, arguments)) = choose(matched, parts, body).await else {
            return Ok(None);
        };
        let Some(header) = key_header(operation) else {
            return Ok(None);
        };
        let (key, key_fault, arguments) = match sent_key(&parts.headers, header) {
            Ok(key) => (key, None, arguments),
            // `Input` wants a key, and the refusal needs an operation to be recorded under.
            Err(fault) => {
                let key = random()?;
                if let (Ok(name), Ok(value)) =
                    (HeaderName::try_from(header), HeaderValue::try_from(&key))
                {
                    parts.headers.insert(name, value);
                }
                (
                    key,
                    Some(fault),
                    read_arguments(operation, parts, body).await.ok(),
                )
            }
        };
        // The fingerprint depends on the request alone, or two channels could disagree.
        let request_digest =
            request_digest(operation, matched.route, arguments.as_ref(), parts, body).await;
        let (operation, arguments) = match called.filter(|called| *called != operation) {
            Some(called) => (called, read_arguments(called, parts, body).await.ok()),
            None => (operation, arguments),
        };
        let context = CallContext::of(parts);
        let (private, details) = describe(arguments.as_ref(), &context, parts, body);
        Ok(Some(Self {
            key_digest: key_digest(&caller, &key),
            task_digest: context.task().map(|task| task_digest(&caller.tenant, task)),
            operation,
            caller,
            channel,
            is_granted: parts.extensions.get::<Grant>().is_some(),
            key,
            key_fault,
            request_digest,
            private,
            details,
        }))
    }

    pub(super) fn as_new(&self) -> NewOperation<'_> {
        NewOperation {
            caller: &self.caller,
            key_digest: &self.key_digest,
            task_digest: self.task_digest.as_deref(),
            name: self.operation.name(),
            channel: self.channel,
        }
    }
}

/// The operation that the request is a valid call of, else a keyed one.
///
/// An existing API may accept more than its catalog does, so it is the handler that refuses arguments.
async fn choose(
    matched: &Matched,
    parts: &mut Parts,
    body: &[u8],
) -> Option<(Operation, Option<RestArguments>)> {
    let mut operations = matched.operations.clone();
    operations.sort_by_key(|operation| key_header(*operation).is_none());
    let is_shared = operations.len() > 1;
    let has_key = |operation: &Operation| {
        key_header(*operation).is_some_and(|name| parts.headers.contains_key(name))
    };
    // A caller that sends a key counts on it.
    if operations.iter().any(has_key) {
        operations.retain(has_key);
    }
    for &operation in &operations {
        let arguments = read_arguments(operation, parts, body).await.ok();
        if let Some(arguments) =
            arguments.filter(|arguments| !is_shared || arguments.has_fixed_values())
        {
            return Some((operation, Some(arguments)));
        }
    }
    Some((*operations.first()?, None))
}

fn sent_key(headers: &HeaderMap, name: &str) -> Result<String, Refusal> {
    let mut lines = headers.get_all(name).iter();
    let line = lines.next().ok_or(Refusal::KeyRequired)?;
    let text = line.to_str().map_err(|_| Refusal::KeyInvalid)?;
    // The IETF draft quotes the key; Stripe's convention does not.
    let key = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(text);
    match (key.len(), lines.next()) {
        (1..=255, None) => Ok(key.to_owned()),
        _ => Err(Refusal::KeyInvalid),
    }
}

/// Covers all that tells one call from another. It feeds a stored value, so it may never change.
async fn request_digest(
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

/// What stands between a multipart body's boundaries, which are random. Any other body whole.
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

/// The call's private values, and what the audit may show of it.
fn describe(
    arguments: Option<&RestArguments>,
    context: &CallContext,
    parts: &Parts,
    body: &[u8],
) -> (Private, Details) {
    let mut private = Private::default();
    for name in ["authorization", "x-api-key", "cookie"] {
        let lines = parts
            .headers
            .get_all(name)
            .iter()
            .filter_map(|line| line.to_str().ok());
        let words = lines.flat_map(|line| line.split([' ', ';', '=']));
        words
            .filter(|word| word.len() >= 16)
            .for_each(|word| private.add(word));
    }
    let masked = arguments.map(|arguments| {
        let masked = arguments.masked();
        private.add_masked(Json::assume(&arguments.canonical()), Json::assume(&masked));
        masked
    });
    if arguments.is_none_or(RestArguments::has_opaque_body) {
        private.add_unknown(body);
    }
    if arguments.is_none() {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        pairs.for_each(|(_, value)| private.add(&value));
    }
    let scrubber = private.scrubber();
    let statement = |text: Option<&str>| {
        // Cut after masking, so that no quotation is cut too short to be known.
        let mut text = scrubber.text(&text?[..text?.floor_char_boundary(2 * MAX_STATEMENT_BYTES)]);
        text.truncate(text.floor_char_boundary(MAX_STATEMENT_BYTES));
        Some(text)
    };
    let mut shown = masked.map(|masked| scrubber.body(masked.as_bytes()));
    if let Some(Value::Object(members)) = &mut shown {
        members.remove(OPERATION_KEY);
    }
    let details = Details {
        task: statement(context.task()),
        purpose: statement(context.purpose()),
        authorization: statement(context.authorization()),
        arguments: shown,
        ..Details::default()
    };
    (private, details)
}
