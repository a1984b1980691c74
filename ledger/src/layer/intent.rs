//! Reads from a request what is recorded before it runs.

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use toolroute::agent::Grant;
use toolroute::{CallContext, Invocation, Operation};

use super::choose::{Choice, Reading, choose};
use super::describe::describe;
use super::need::Need;
use super::request_digest::request_digest;
use super::routes::{Matched, is_write, key_header};
use crate::audit::Approval;
use crate::digest::{key_digest, random_uuid, task_digest};
use crate::refusal::Refusal;
use crate::same_effect::effect_of;
use crate::scrub::Private;
use crate::store::{Details, Effect, Entry, Link, NewOperation};
use crate::{Caller, Error};

/// A call that the ledger takes: who makes it, under which key, and with what.
pub(super) struct Intent {
    pub operation: Operation,
    pub caller: Caller,
    pub channel: &'static str,
    pub need: Need,
    /// The action whose grant the agent sent the call under.
    pub granted_action: Option<String>,
    /// The person who granted that action.
    pub approver: Option<String>,
    /// The key that the caller sent, if `has_key`. Otherwise it is random.
    pub key: String,
    pub has_key: bool,
    /// It has no key and needs no approval, and is taken only for the audit.
    pub is_only_recorded: bool,
    pub key_digest: String,
    /// Why the call is refused, even if its caller is authorized.
    pub fault: Option<Refusal>,
    /// This has no salt, and could confirm a guess at a private argument, so it is never stored.
    pub request_digest: String,
    pub effect: Option<Effect>,
    pub private: Private,
    pub details: Details,
    task_digest: Option<String>,
}

impl Intent {
    /// `None` for a call that has no key, needs no approval, and is not to be recorded.
    pub(super) async fn read(
        matched: &Matched,
        caller: Caller,
        need: Need,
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
        let is_keyed = called.is_none_or(|called| key_header(called).is_some());
        let header = key_header(reading.operation).filter(|_| is_keyed);
        let is_only_recorded = header.is_none() && !need.involves_approval();
        if is_only_recorded
            && !(matched.records_writes && is_write(called.unwrap_or(reading.operation)))
        {
            return Ok(None);
        }
        // This depends on the request alone, so that two channels cannot disagree.
        let (named, arguments) = match compared_as {
            Some(operation) => (operation, None),
            None => (reading.operation, reading.valid()),
        };
        let request_digest = request_digest(named, matched.route, arguments, parts, body).await;
        // A tool call says which operation it means, and so does what a person approves.
        let operation = match &need {
            Need::Person(binding) => binding.operation,
            _ => called.unwrap_or(reading.operation),
        };
        let sent = header.map(|header| sent_key(&parts.headers, header));
        let (has_key, key_fault) = (
            matches!(sent, Some(Ok(_))),
            sent.clone().and_then(Result::err),
        );
        let key = match sent {
            Some(Ok(key)) => key,
            // Even a refusal is recorded under a key, and `Input` needs one if the call is admitted.
            _ => {
                let key = random_uuid()?;
                if let (Some(Ok(name)), Ok(value)) = (
                    header.map(HeaderName::try_from),
                    HeaderValue::try_from(&key),
                ) {
                    parts.headers.insert(name, value);
                }
                key
            }
        };
        if !has_key || operation != reading.operation {
            reading = Reading::new(operation, parts, body).await;
        }
        let effect = effect_of(operation, &caller.tenant, || {
            Some(reading.arguments.as_ref()?.canonical())
        });
        let fault = match (&need, &effect, key_fault) {
            (Need::Impossible, ..) => Some(Refusal::OutsideCatalog),
            (_, Err(fault), _) => Some(*fault),
            // A grant or `same_effect` keeps a call without a key from acting twice.
            (Need::Person(_), _, Some(Refusal::KeyRequired))
            | (_, Ok(Some(_)), Some(Refusal::KeyRequired)) => None,
            (.., key_fault) => key_fault,
        };
        let context = CallContext::of(parts);
        let (private, details) = describe(&reading, &context, parts, body);
        let grant = parts.extensions.get::<Grant>();
        Ok(Some(Self {
            key_digest: key_digest(&caller, &key),
            task_digest: context.task().map(|task| task_digest(&caller.tenant, task)),
            granted_action: grant.map(|grant| grant.action_id().to_owned()),
            approver: None,
            effect: effect.unwrap_or_default(),
            operation,
            caller,
            channel,
            need,
            key,
            has_key,
            is_only_recorded,
            fault,
            request_digest,
            private,
            details,
        }))
    }

    /// The journal's entry for this call, before anything has become of it.
    pub(super) fn entry(&self) -> Entry<'_> {
        let approval = match (&self.granted_action, &self.need) {
            (Some(_), _) => Some(Approval::Verified),
            (None, Need::Nothing) => Some(Approval::NotRequired),
            (None, _) => (self.details.authorization.as_ref()).map(|_| Approval::Stated),
        };
        Entry {
            name: Some(self.operation.name()),
            channel: Some(self.channel),
            actor: self.caller.credential.as_deref(),
            approval,
            action_id: self.granted_action.clone(),
            approver: self.approver.clone(),
            details: self.details.clone(),
            ..Entry::default()
        }
    }

    /// A link from the caller's key, if it sent one, to the operation under an action's key.
    pub(super) fn link_to(&self, action_key: &str) -> Result<Option<Link>, Error> {
        let target = key_digest(&self.caller, action_key);
        let link = || Link::new(&target, &self.key, &self.request_digest);
        self.has_key.then(link).transpose()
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
