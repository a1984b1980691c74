//! All that the ledger needs to know of a request, worked out before it asks the database anything.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use toolroute::__private::ledger::{AgentCall, Cover, Errand, RestArguments, definition_of};
use toolroute::agent::Proposal;
use toolroute::{CallContext, Invocation, Operation};
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::Json;

use super::answer::Refusal;
use super::binding::{Binding, request_digest};
use super::describe::describe;
use super::reading::{Reading, Sent, choose};
use super::routes::{Matched, is_write, key_header};
use super::settings::LedgerLayer;
use crate::record::action::{Origin, StoredAction, call_in_task};
use crate::record::audit::Approval;
use crate::record::digest::{fingerprint, key_digest, random_key, task_digest};
use crate::record::effect::{Effect, Likeness};
use crate::record::entry::{Details, Entry};
use crate::record::scrub::Private;
use crate::store::draft::{Draft, NewOperation};
use crate::{Caller, Error};

/// A call that the ledger takes: who makes it, under which key, and with what.
pub(super) struct Intent {
    pub tool: Operation,
    pub caller: Caller,
    /// `None` for REST.
    pub channel: Option<&'static str>,
    pub errand: Option<Errand>,
    pub needs_grant: bool,
    /// Another tool's grant, if this call would otherwise need one of its own.
    pub cover: Option<Cover>,
    /// The key that the caller or the agent sent, or else a random one.
    pub key: String,
    pub key_digest: String,
    /// Whether a caller outside the agent sent the key, and may send it again.
    pub has_key: bool,
    /// It is never replayed with its response, so the handler's own check of permissions is enough.
    pub is_only_recorded: bool,
    /// Why the call is refused, even if its caller is authorized.
    pub fault: Option<Refusal>,
    /// This has no salt, and could confirm a guess at a private argument, so it is never stored.
    pub request_digest: String,
    /// Only a call that can be "the same call" under another key has one.
    pub binding: Option<Binding>,
    pub effect: Option<Effect>,
    /// Lets the card of a later call find this one.
    pub likeness: Option<String>,
    /// Names an agent's call within its task.
    pub in_task: Option<String>,
    pub private: Arc<Private>,
    pub details: Details,
    approval: Option<Approval>,
    task_digest: Option<String>,
}

/// The action's grant, if it has one.
pub(super) fn cover_of(action: &StoredAction) -> Option<Cover> {
    let approver = action.grant()?.person.to_owned();
    Some(Cover {
        action_id: action.id().to_owned(),
        approver,
    })
}

impl Intent {
    /// `None` for a call that the ledger has nothing to do with. It may add a key and defaults to `sent`.
    /// `named` is the action that the agent's host asks about.
    pub(super) fn read(
        layer: &LedgerLayer,
        matched: &Matched,
        caller: Caller,
        sent: &mut Sent,
        named: Option<&Proposal>,
    ) -> Result<Option<Self>, Error> {
        let invocation = sent.parts.extensions.get::<Invocation>();
        let (called, channel) = invocation
            .map(|call| (call.operation(), call.channel().as_str()))
            .unzip();
        let errand = sent.parts.extensions.get::<Errand>().cloned();
        let agent = agent_of(errand.as_ref());
        let readings: Vec<_> = matched
            .tools
            .iter()
            .map(|&tool| Reading::new(tool, sent))
            .collect();
        let Some(chosen) = choose(&readings, &sent.parts) else {
            return Ok(None);
        };

        // The handler sees only the request, so a tool call is judged as REST would be: it may be a
        // call of several tools. The one that it names comes first. No exemption covers the agent.
        let asks = |reading: &Reading| match (definition_of(reading.tool).1.approval, agent) {
            (approval, Some(_)) => approval.asks_a_person(),
            (approval, None) => approval.needs_ledger() && !caller.is_exempt,
        };
        let is_strict = readings.iter().any(asks);
        let mut fitting: Vec<_> = readings
            .iter()
            .filter(|reading| is_strict && reading.fits(sent))
            .collect();
        fitting.sort_by_key(|reading| Some(reading.tool) != called);
        let needs_it = |reading: &&Reading| {
            asks(reading)
                && definition_of(reading.tool)
                    .1
                    .needs_approval_for(reading.json())
        };
        // The grant of a tool with `calls` covers the tool that its handler names, and no other on the same route.
        let cover = match &errand {
            Some(Errand::Step(cover)) => cover.clone(),
            _ => None,
        };
        let is_covered = |reading: &&Reading| cover.is_some() && Some(reading.tool) == called;
        let to_approve = fitting
            .iter()
            .copied()
            .filter(|reading| !is_covered(reading))
            .find(needs_it);
        let is_under_cover =
            to_approve.is_none() && fitting.iter().copied().any(|reading| needs_it(&reading));
        let as_called = readings.iter().find(|reading| Some(reading.tool) == called);
        let reading = to_approve.or(as_called).unwrap_or(chosen.0);
        let (tool, definition, needs_grant) = (
            reading.tool,
            definition_of(reading.tool).1,
            to_approve.is_some(),
        );

        // What the host asks about an action must be judged, even for a read that needs no approval now.
        let is_action = agent.is_some() && (is_write(tool) || named.is_some());
        let is_guarded = needs_grant
            || definition.same_effect.is_some()
            || definition.approval.needs_ledger() && is_write(tool);
        let is_bound = is_guarded && reading.valid().is_some() || is_action;
        let binding = is_bound
            .then(|| Binding::new(reading, &caller, matched, sent))
            .flatten();
        let is_held_up = is_guarded || !definition.idempotency.handler_tolerates_repeat();
        let effect = match Effect::listed(tool, &caller.tenant, reading.json())
            .filter(|_| reading.arguments.is_some())
        {
            Some(listed) => Some(Effect {
                call_digest: binding
                    .as_ref()
                    .map_or_else(String::new, |binding| binding.digest.clone()),
                key_ids: reading.key_ids(sent),
                ..listed
            }),
            None => binding
                .as_ref()
                .filter(|_| is_held_up)
                .map(|binding| Effect::of_call(&binding.digest)),
        };
        let lacks_effect = definition.same_effect.is_some()
            && effect
                .as_ref()
                .is_none_or(|effect| effect.milliseconds == 0);
        let is_outside =
            is_strict && fitting.is_empty() || lacks_effect || is_action && binding.is_none();
        // A safeguard has judged by the catalog's default, so the handler must not use one of its own.
        let judged_by_default = |reading: &&Reading| {
            let definition = definition_of(reading.tool).1;
            let has_default = |name| {
                definition
                    .input
                    .properties
                    .get(name)
                    .is_some_and(|schema| schema.default.is_some())
            };
            definition.safeguarded_arguments().any(has_default)
        };
        let defaulted = to_approve.or(fitting
            .iter()
            .copied()
            .chain([reading])
            .find(judged_by_default));

        let header = key_header(chosen.0.tool)
            .filter(|_| called.is_none_or(|called| key_header(called).is_some()));
        let sent_key = match header {
            Some(header) => Some(key_in_header(&sent.parts.headers, header)),
            None => is_guarded
                .then(|| own_key(reading, &sent.parts.headers))
                .flatten()
                .map(Ok),
        };
        let is_only_recorded =
            sent_key.is_none() && !needs_grant && !is_outside && definition.same_effect.is_none();
        let request_digest = request_digest(chosen, matched.route, sent);
        let context = CallContext::of(&sent.parts);
        let is_taken =
            !is_only_recorded || binding.is_some() || layer.records_writes && is_write(tool);
        let described = is_taken.then(|| describe(reading, &context, sent, named));

        let sent_header =
            defaulted.and_then(|reading| header_line(reading.tool, &sent.parts.headers));
        let has_defaults = defaulted
            .and_then(Reading::valid)
            .is_none_or(|read| read.send_defaults(&mut sent.parts, &mut sent.body));
        if let Some((name, line)) = sent_header {
            // The reading may have had a stand-in for the key, which the handler must not get.
            sent.parts.headers.remove(&name);
            sent.parts.headers.extend(line.map(|line| (name, line)));
        }
        let Some((private, details)) = described else {
            return Ok(None);
        };
        let fault = match sent_key.clone().and_then(Result::err) {
            _ if is_outside || !has_defaults => Some(Refusal::OutsideCatalog),
            // A grant or `same_effect` keeps a call without a key from acting twice.
            Some(Refusal::KeyRequired)
                if needs_grant || definition.same_effect.is_some() || layer.admits_keyless =>
            {
                None
            }
            fault => fault,
        };
        let has_key = agent.is_none() && matches!(sent_key, Some(Ok(_)));
        let key = match (agent, sent_key) {
            (Some(agent), _) => agent.key.clone(),
            (None, Some(Ok(key))) => key,
            // Even a refusal is recorded under a key, and `Input` needs one if the call is admitted.
            (None, _) => {
                let key = random_key()?;
                if let (Some(Ok(name)), Ok(value)) = (
                    header.map(HeaderName::try_from),
                    HeaderValue::try_from(&key),
                ) {
                    sent.parts.headers.insert(name, value);
                }
                key
            }
        };
        let in_task = agent.map(|agent| {
            let names = [
                &agent.scope,
                context.task().unwrap_or_default(),
                tool.name(),
            ];
            call_in_task(
                &layer.shared.database.salt,
                &caller.clone().into(),
                names,
                &agent.progress().arguments,
            )
        });
        let likeness = (binding
            .as_ref()
            .filter(|_| definition.approval.asks_a_person()))
        .map(|binding| {
            let (principal, key_ids) = (caller.clone().into(), reading.key_ids(sent));
            Likeness::of(
                tool,
                &principal,
                &binding.arguments,
                &binding.request,
                &key_ids,
            )
            .into_stored(needs_grant)
        });
        let is_unchecked =
            agent.is_none() && (caller.is_exempt || definition.approval.is_left_to_client());
        Ok(Some(Self {
            key_digest: key_digest(&caller, &key),
            task_digest: context.task().map(|task| task_digest(&caller.tenant, task)),
            approval: match needs_grant || is_unchecked || is_outside {
                true => details.authorization.as_ref().map(|_| Approval::Stated),
                false => Some(Approval::NotRequired),
            },
            private: private.into(),
            tool,
            caller,
            channel,
            cover: cover.filter(|_| is_under_cover),
            errand,
            needs_grant,
            key,
            has_key,
            is_only_recorded,
            fault,
            request_digest,
            binding,
            effect,
            likeness,
            in_task,
            details,
        }))
    }

    pub(super) fn agent(&self) -> Option<&AgentCall> {
        agent_of(self.errand.as_ref())
    }

    /// The answer for a call that has a fault. The catalog's violations say more, if there are any.
    pub(super) fn refusal(&self, sent: &mut Sent) -> Option<Response> {
        let read = (self.fault == Some(Refusal::OutsideCatalog))
            .then(|| RestArguments::read(self.tool, &mut sent.parts, &sent.body));
        match read.map(|read| read.and_then(RestArguments::into_valid)) {
            Some(Err(violations)) => Some(violations.into_response()),
            _ => self.fault.map(Refusal::response),
        }
    }

    /// Whether the agent may send this call again while its first attempt is in doubt.
    pub(super) fn is_safe_to_repeat(&self) -> bool {
        self.agent().is_some() && self.effect.is_none()
    }

    /// Whether `action` was proposed for this very call. Actions never change, but the table that points to them can.
    pub(super) fn is_call_of(&self, action: &StoredAction) -> bool {
        let proposal = &action.proposal;
        let (Some(binding), Some(approved)) = (
            &self.binding,
            proposal.arguments.as_deref().map(Json::assume),
        ) else {
            return false;
        };
        let has_same_values = match (&action.origin, self.agent()) {
            (Origin::Scope(scope), Some(agent)) => {
                *scope == agent.scope
                    && approved.canonical() == Json::assume(&agent.progress().arguments).canonical()
            }
            (Origin::Scope(_), None) => false,
            // The agent's proposal also shows the arguments that make up an opaque body.
            _ => {
                let sent = Json::assume(&binding.arguments);
                let is_in_body = |name: Json<'_>| {
                    binding.has_opaque_body
                        && !sent.members().any(|(known, _)| known.text() == name.text())
                };
                proposal.request.as_ref() == Some(&binding.request)
                    && approved.without_members(is_in_body) == sent.without_members(|_| false)
            }
        };
        has_same_values
            && proposal.principal == self.caller.clone().into()
            && proposal.operation == self.tool.name()
    }

    /// Whether `operation`, which has `key`, was started for this very call.
    pub(super) fn is_call_under(&self, key: &str, operation: &Draft) -> bool {
        let digests = self
            .binding
            .iter()
            .map(|binding| &binding.digest)
            .chain([&self.request_digest]);
        digests
            .into_iter()
            .any(|digest| operation.fingerprint == fingerprint(&operation.salt, key, digest))
    }

    /// The journal's entry for this call, before anything has become of it. `action` is the one that it comes under.
    pub(super) fn entry(&self, action: Option<&StoredAction>) -> Entry<'_> {
        let grant = action.and_then(cover_of).or(self.cover.clone());
        let (action_id, approver) = grant.map(|grant| (grant.action_id, grant.approver)).unzip();
        let mut details = self.details.clone();
        // A client that repeats a granted call need not state its task and purpose again.
        if let Some(stated) = action
            .filter(|_| self.agent().is_none())
            .map(|action| &action.proposal.context)
        {
            details.task = details.task.or(stated.task().map(str::to_owned));
            details.purpose = details.purpose.or(stated.purpose().map(str::to_owned));
        }
        Entry {
            name: Some(self.tool.name()),
            channel: Some(self.channel.unwrap_or("rest")),
            actor: self.caller.credential.as_deref(),
            approval: approver
                .as_ref()
                .map(|_| Approval::Verified)
                .or(self.approval),
            action_id,
            approver,
            details,
            likeness: self.likeness.as_deref(),
            ..Entry::default()
        }
    }

    /// An operation for this call that has had no attempt, under its own key or its action's.
    pub(super) fn new_operation(&self, action: Option<&StoredAction>) -> Result<Draft, Error> {
        let stated = action.and_then(|action| action.proposal.context.task());
        let stated = stated.map(|task| task_digest(&self.caller.tenant, task));
        Draft::new(&NewOperation {
            caller: &self.caller,
            key_digest: action.map_or(&self.key_digest, |action| &action.key_digest),
            task_digest: self.task_digest.as_deref().or(stated.as_deref()),
            name: self.tool.name(),
            channel: self.channel.unwrap_or("rest"),
        })
    }
}

pub(super) fn agent_of(errand: Option<&Errand>) -> Option<&AgentCall> {
    match errand? {
        Errand::Agent(call) => Some(call),
        Errand::HeldRetry(_) | Errand::Step(_) => None,
    }
}

fn header_line(tool: Operation, headers: &HeaderMap) -> Option<(HeaderName, Option<HeaderValue>)> {
    let name = HeaderName::try_from(tool.key_header()?).ok()?;
    let line = headers.get(&name).cloned();
    Some((name, line))
}

/// The key of a tool whose API honours it. The ledger uses it too when it has to take the call.
fn own_key(reading: &Reading, headers: &HeaderMap) -> Option<String> {
    match reading.tool.key_header() {
        _ if !reading.tool.takes_key() => None,
        Some(header) => key_in_header(headers, header).ok(),
        None => reading
            .json()
            .get(OPERATION_KEY)
            .map(|key| key.as_str().unwrap_or(key.text().into()).into_owned()),
    }
}

fn key_in_header(headers: &HeaderMap, name: &str) -> Result<String, Refusal> {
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
