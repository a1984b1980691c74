//! Reads from a request what is recorded before it runs.

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use toolroute::agent::Grant;
use toolroute::{CallContext, Invocation, Operation};

use super::choose::{Choice, Reading, choose};
use super::describe::describe;
use super::request_digest::request_digest;
use super::routes::{Matched, key_header};
use crate::digest::{key_digest, random, task_digest};
use crate::refusal::Refusal;
use crate::scrub::Private;
use crate::store::{Details, NewOperation};
use crate::{Caller, Error};

/// A call of a keyed operation: who makes it, under which key, and with what.
pub(super) struct Intent {
    pub operation: Operation,
    pub caller: Caller,
    pub channel: &'static str,
    pub is_granted: bool,
    /// The key that the caller sent. If `key_fault` says that it sent no usable one, this is random.
    pub key: String,
    pub key_fault: Option<Refusal>,
    /// This has no salt, and could confirm a guess at a private argument, so it is never stored.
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
        let Some(Choice {
            mut reading,
            compared_as,
        }) = choose(matched, parts, body).await
        else {
            return Ok(None);
        };
        let Some(header) = key_header(reading.operation) else {
            return Ok(None);
        };
        // This depends on the request alone, so that two channels cannot disagree.
        let (named, arguments) = match compared_as {
            Some(operation) => (operation, None),
            None => (reading.operation, reading.valid()),
        };
        let request_digest = request_digest(named, matched.route, arguments, parts, body).await;
        let (key, key_fault) = match sent_key(&parts.headers, header) {
            Ok(key) => (key, None),
            // Even a refusal is recorded under a key, and `Input` needs one if the call is admitted.
            Err(fault) => {
                let key = random()?;
                if let (Ok(name), Ok(value)) =
                    (HeaderName::try_from(header), HeaderValue::try_from(&key))
                {
                    parts.headers.insert(name, value);
                }
                (key, Some(fault))
            }
        };
        // A tool call says which operation it means.
        let operation = called.unwrap_or(reading.operation);
        if key_fault.is_some() || operation != reading.operation {
            reading = Reading::new(operation, parts, body).await;
        }
        let context = CallContext::of(parts);
        let (private, details) = describe(&reading, &context, parts, body);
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
