//! Where an action stands, and what has happened to it and to its operation, in a person's words.

use std::collections::HashMap;
use std::time::SystemTime;

use maud::{Markup, html};
use toolroute::__private::codes::{DUPLICATE_OPERATION, LATE_RESULT, RECONCILED};
use toolroute::Outcome;
use toolroute::agent::{Action, ActionState, EventKind};

use super::address::Page;
use super::data::{self, brief, text};
use super::layout::{badge, stated, time};
use super::visit::Visit;
use crate::State;
use crate::audit::{Approval, AttemptRecord, Conclusion, OperationRecord, Reconciliation, Summary};
use crate::record::entry::Kind;

/// A person's grant or refusal.
pub(super) struct Decided<'a> {
    pub person: &'a str,
    pub at: SystemTime,
    /// When it ends, if it is a grant.
    pub expires: Option<SystemTime>,
    is_withdrawal: bool,
}

impl Decided<'_> {
    pub(super) fn verb(&self) -> &'static str {
        match self.expires {
            Some(_) => "Granted",
            None if self.is_withdrawal => "Grant withdrawn",
            None => "Refused",
        }
    }
}

pub(super) fn latest_decision(action: &Action) -> Option<Decided<'_>> {
    let mut decisions = action
        .events()
        .iter()
        .rev()
        .filter_map(|event| match &event.kind {
            EventKind::Granted {
                person, expires, ..
            } => Some((person, event.at, Some(*expires))),
            EventKind::Refused { person, .. } => Some((person, event.at, None)),
            _ => None,
        });
    let (person, at, expires) = decisions.next()?;
    let is_withdrawal = decisions.next().is_some();
    Some(Decided {
        person,
        at,
        expires,
        is_withdrawal,
    })
}

/// The code, which may be empty, if the action's latest try was rejected or was a duplicate.
///
/// Any other `Blocked` event is about one request, such as a stranger's, and says nothing of the action.
pub(super) fn rejection(action: &Action) -> Option<&str> {
    let latest_try = action
        .events()
        .iter()
        .rev()
        .find_map(|event| match &event.kind {
            EventKind::Ended {
                outcome: Outcome::Rejected,
                code,
                replayed: false,
            } => Some(Some(code.as_deref().unwrap_or_default())),
            EventKind::Blocked { code } if code == DUPLICATE_OPERATION => Some(Some(code.as_str())),
            EventKind::Ended { .. } => Some(None),
            _ => None,
        });
    latest_try?.filter(|_| matches!(action.state(), ActionState::Ready | ActionState::Expired))
}

/// The code of the error with which the action failed.
pub(super) fn failure(action: &Action) -> Option<&str> {
    let code = action
        .events()
        .iter()
        .rev()
        .find_map(|event| match &event.kind {
            EventKind::Ended {
                code,
                replayed: false,
                ..
            } => Some(code.as_deref()),
            _ => None,
        });
    code?.filter(|_| action.state() == ActionState::Failed)
}

/// The word for its badge.
pub(super) fn word(action: &Action) -> &'static str {
    let decision = latest_decision(action);
    match action.state() {
        _ if rejection(action).is_some() => "tried_and_refused",
        ActionState::Pending => "pending",
        ActionState::Ready if decision.is_some() => "granted",
        ActionState::Ready => "ready",
        ActionState::Running => "running",
        ActionState::Uncertain => "uncertain",
        ActionState::Completed => "completed",
        ActionState::Failed => "failed",
        ActionState::Refused if decision.is_some_and(|decision| decision.is_withdrawal) => {
            "withdrawn"
        }
        ActionState::Refused => "refused",
        ActionState::Expired => "expired",
        ActionState::Replaced => "replaced",
        _ => "unknown",
    }
}

pub(super) fn channel(word: &str) -> &str {
    match word {
        "rest" => "REST",
        "mcp" => "MCP",
        "agent" => "the agent",
        other => other,
    }
}

/// Why an operation did not succeed, as far as that is recorded.
pub(super) fn reason(operation: &Summary) -> Markup {
    let has_gone_wrong = matches!(
        operation.state,
        State::Rejected | State::Failed | State::Uncertain
    );
    html! {
        @if let Some(status) = operation.status.filter(|_| has_gone_wrong) { span.quiet { "Status " (status) } " " }
        @if let Some(code) = &operation.code { code { (brief(code, 128)) } }
    }
}

pub(super) fn approval(approval: Approval, approver: Option<&str>) -> Markup {
    html! {
        @match (approval, approver) {
            (Approval::Verified, Some(person)) => { "Verified: sent under a grant by " (text(person)) }
            (Approval::Verified, None) => "Verified: sent under a person's grant",
            (Approval::Stated, _) => "Stated by the client, and not verified",
            (Approval::NotRequired, _) => "The catalog asks for none",
            (Approval::NotRecorded, _) => "No approval recorded",
        }
    }
}

/// One thing that happened.
struct Step {
    at: SystemTime,
    /// An attempt's number. Steps that differ only in it and in their time are alike.
    number: Option<u64>,
    title: Markup,
    body: Markup,
    /// Whether it changed where things stand, so that no later step belongs before it.
    is_turn: bool,
}

/// A caller can add steps by retrying. This keeps the first of those that are alike, with a note of the others.
fn fold(steps: impl IntoIterator<Item = Step>) -> Vec<(Step, Markup)> {
    let (mut kept, mut places) = (Vec::<(Step, Markup)>::new(), HashMap::new());
    for step in steps {
        if step.is_turn {
            places.clear();
        }
        let look = (step.title.0.clone(), step.body.0.clone());
        let (place, others) = places.entry(look).or_insert((kept.len(), 0));
        match kept.get_mut(*place) {
            Some((_, note)) => {
                *others += 1;
                *note =
                    html! { p.quiet { (others) " more like this, the last at " (time(step.at)) } };
            }
            None => kept.push((step, html! {})),
        }
    }
    kept
}

pub(super) fn history(action: &Action) -> Markup {
    let proposal = action.proposal();
    let steps = action.events().iter().map(|event| Step {
        at: event.at,
        number: None,
        title: happening(action, &event.kind),
        body: html! {},
        is_turn: matches!(
            event.kind,
            EventKind::Granted { .. }
                | EventKind::Refused { .. }
                | EventKind::Ended { replayed: true, .. }
        ),
    });
    html! {
        h2 { "History of the action" }
        ol.history {
            li { (time(proposal.at)) div { "Proposed by " (text(proposal.principal.id())) } }
            @for (step, others) in fold(steps) { li { (time(step.at)) div { (step.title) (others) } } }
        }
    }
}

fn happening(action: &Action, kind: &EventKind) -> Markup {
    html! {
        @match kind {
            EventKind::Granted { person, interface, expires } => {
                "Granted by " (text(person)) " through the " (interface) ", until " (time(*expires))
            }
            EventKind::Refused { person, interface } => {
                (latest_decision(action).map_or("Refused", |decision| decision.verb())) " by " (text(person)) " through the " (interface)
            }
            EventKind::Replaced => "Replaced by a new proposal",
            // Earlier releases stored these two, which turned nothing down.
            EventKind::Blocked { code } if code == "call_deferred" => "The agent's call got no final outcome",
            EventKind::Blocked { code } if code == "call_answered" => "The agent called again, and got the outcome",
            EventKind::Blocked { code } => { "A request to run it was turned down: " code { (code) } }
            EventKind::Started { .. } => "Attempt started",
            EventKind::Ended { outcome, code, replayed } => @match code.as_deref() {
                Some(RECONCILED) if *outcome == Outcome::Completed => { "Its operation was later found to be " (badge(outcome.as_str())) }
                Some(RECONCILED) => "Its operation was later found not to have happened",
                Some(LATE_RESULT) => { "The attempt's result came late " (badge(outcome.as_str())) }
                Some(code) if code == Kind::LeaseExpired.as_str() => { "The attempt's server stopped answering " (badge(outcome.as_str())) }
                code => {
                    "Attempt ended " (badge(outcome.as_str()))
                    @if let Some(code) = code { " " code { (code) } }
                    @if *replayed { " with the stored answer" }
                }
            },
            _ => "An event that this console does not know",
        }
    }
}

/// Each call that came with an operation's key, and each try to settle it.
pub(super) fn attempts(visit: &Visit, operation: &OperationRecord) -> Markup {
    let address = visit.base.page(Page::Operation(&operation.summary.id));
    let starts_at_first = (operation.attempts.first()).is_some_and(|first| first.number == 1);
    let steps = operation.attempts.iter().flat_map(|record| {
        let tries =
            (operation.reconciliations.iter()).filter(|found| found.attempt == record.number);
        std::iter::once(attempt(record)).chain(tries.map(reconciliation))
    });
    html! {
        h2 { "Attempts" }
        @for (step, others) in fold(steps) {
            article.card {
                div.title {
                    h3 { @if let Some(number) = step.number { "Attempt " (number) ", " } (step.title) }
                    span.when { (time(step.at)) }
                }
                dl { (step.body) }
                (others)
            }
        }
        @if !starts_at_first || operation.next_attempt.is_some() {
            nav.pager aria-label="Attempts" {
                @if !starts_at_first { a.button href=(address) { "First attempts" } }
                @if let Some(next) = operation.next_attempt { a.button rel="next" href={ (address) "?attempt=" (next) } { "Later attempts" } }
            }
        }
    }
}

fn attempt(attempt: &AttemptRecord) -> Step {
    let word = (attempt.result.as_ref())
        .map_or(attempt.handling.as_str(), |result| result.outcome.as_str());
    let body = html! {
        dt { "Approval" } dd { (approval(attempt.approval, attempt.approver.as_deref())) }
        (stated("The client says", attempt.stated_authorization.as_deref()))
        @if let Some(credential) = &attempt.credential { dt { "Credential's id" } dd { code { (text(credential)) } } }
        @if let Some(status) = attempt.status {
            dt { "Status" } dd { (status) @if let Some(code) = &attempt.code { " " code { (text(code)) } } }
        }
        @if let Some(at) = attempt.lease_expired_at { dt { "Lease expired" } dd { (time(at)) } }
        @if let Some(result) = &attempt.result {
            @if let Some(response) = &result.response { dt { "Answer" } dd { (data::value(response)) } }
            @for evidence in &result.evidence {
                dt { "Consulted" }
                dd { details { summary { (text(&evidence.label)) } (data::value(&evidence.content)) } }
            }
        }
    };
    Step {
        at: attempt.at.into(),
        number: Some(attempt.number),
        title: html! { "through " (channel(&attempt.channel)) " " (badge(word)) },
        body,
        is_turn: (attempt.result.as_ref())
            .is_some_and(|result| result.outcome != Outcome::Rejected),
    }
}

fn reconciliation(found: &Reconciliation) -> Step {
    let title = html! {
        @match &found.operator {
            Some(person) if found.decided => { (text(person)) " decided" }
            Some(person) => { "Reconciliation, asked for by " (text(person)) }
            None => "Reconciliation",
        }
        " " (badge(found.conclusion.as_str()))
    };
    Step {
        at: found.at.into(),
        number: None,
        title,
        body: html! { (stated("Effect", found.effect.as_deref())) (stated("Note", found.note.as_deref())) },
        is_turn: found.conclusion != Conclusion::Unknown,
    }
}
