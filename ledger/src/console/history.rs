//! What has happened to an action or an operation, in a person's words.

use maud::{Markup, html};
use toolroute::__private::codes::{APPROVAL_REQUIRED, LATE_RESULT, RECONCILED};
use toolroute::Outcome;
use toolroute::agent::{Action, ActionState, Event, EventKind};

use super::address::Page;
use super::data;
use super::data::text;
use super::layout::{badge, stated, time};
use super::visit::Visit;
use crate::audit::{Approval, AttemptRecord, OperationRecord, Reconciliation};

/// The API's code, if its latest try was turned down with no effect. The code may be empty.
pub(super) fn rejection(action: &Action) -> Option<&str> {
    if !matches!(action.state(), ActionState::Ready | ActionState::Expired) {
        return None;
    }
    let mut events = action.events().iter().rev();
    events.find_map(|event| match &event.kind {
        EventKind::Ended {
            outcome: Outcome::Rejected,
            code,
            ..
        } => Some(code.as_deref().unwrap_or_default()).filter(|code| *code != RECONCILED),
        // These codes say that the request was wrong or came at the wrong time, and not that the API refused it.
        EventKind::Blocked { code } => {
            let kinds = [
                "wrong_",
                "action_",
                "arguments_",
                "call_",
                "grant_",
                "ledger_",
                "operation_",
                APPROVAL_REQUIRED,
            ];
            Some(code.as_str()).filter(|code| !kinds.iter().any(|kind| code.starts_with(kind)))
        }
        _ => None,
    })
}

/// The word for its badge.
pub(super) fn word(action: &Action) -> &'static str {
    let mut events = action.events().iter();
    let was_granted = events.any(|event| matches!(event.kind, EventKind::Granted { .. }));
    match action.state() {
        _ if rejection(action).is_some() => "tried_and_refused",
        ActionState::Pending => "pending",
        ActionState::Ready if was_granted => "granted",
        ActionState::Ready => "ready",
        ActionState::Running => "running",
        ActionState::Uncertain => "uncertain",
        ActionState::Completed => "completed",
        ActionState::Failed => "failed",
        ActionState::Refused if was_granted => "withdrawn",
        ActionState::Refused => "refused",
        ActionState::Expired => "expired",
        ActionState::Replaced => "replaced",
        _ => "unknown",
    }
}

/// A caller can add events by retrying, so only this many are shown from each end.
const SHOWN_AT_EACH_END: usize = 50;

pub(super) fn history(action: &Action) -> Markup {
    let proposal = action.proposal();
    let (first, rest) = (action.events()).split_at(action.events().len().min(SHOWN_AT_EACH_END));
    let (middle, last) = rest.split_at(rest.len().saturating_sub(SHOWN_AT_EACH_END));
    let lines = |events: &[Event]| html! { @for event in events { li { (time(event.at)) span { (happening(&event.kind)) } } } };
    html! {
        h2 { "History of the action" }
        ol.history {
            li { (time(proposal.at)) span { "Proposed by " (text(proposal.principal.id())) } }
            (lines(first))
            @if let Some(event) = middle.first() { li { (time(event.at)) span { "Events not shown: " (middle.len()) } } }
            (lines(last))
        }
    }
}

fn happening(kind: &EventKind) -> Markup {
    html! {
        @match kind {
            EventKind::Granted { person, interface, expires } => {
                "Granted by " (text(person)) " through the " (interface) ", until " (time(*expires))
            }
            EventKind::Refused { person, interface } => { "Refused by " (text(person)) " through the " (interface) }
            EventKind::Replaced => "Replaced by a new proposal",
            EventKind::Blocked { code } if code == "call_deferred" => "The agent's call got no final outcome",
            EventKind::Blocked { code } if code == "call_answered" => "The agent called again, and got the outcome",
            EventKind::Blocked { code } => { "Stopped before anything was sent: " code { (code) } }
            EventKind::Started { .. } => "Attempt started",
            EventKind::Ended { outcome, code: Some(code), .. } if code == RECONCILED || code == LATE_RESULT => {
                "Its operation was later found to be " (badge(outcome.as_str()))
            }
            EventKind::Ended { outcome, code, replayed } => {
                "Attempt ended " (badge(outcome.as_str()))
                @if let Some(code) = code { " " code { (code) } }
                @if *replayed { " with the stored answer" }
            }
            _ => "An event that this console does not know",
        }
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

pub(super) fn attempts(visit: &Visit, operation: &OperationRecord) -> Markup {
    let address = visit.base.page(Page::Operation(&operation.summary.id));
    let starts_at_first = (operation.attempts.first()).is_some_and(|first| first.number == 1);
    html! {
        h2 { "Attempts" }
        @for record in &operation.attempts {
            (attempt(record))
            @for found in operation.reconciliations.iter().filter(|found| found.attempt == record.number) {
                (reconciliation(found))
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

fn attempt(attempt: &AttemptRecord) -> Markup {
    let word = (attempt.result.as_ref())
        .map_or(attempt.handling.as_str(), |result| result.outcome.as_str());
    html! {
        article.card {
            div.title {
                h3 { "Attempt " (attempt.number) ", through " (channel(&attempt.channel)) }
                (badge(word))
                span.when { (time(attempt.at)) }
            }
            dl {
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
            }
        }
    }
}

fn reconciliation(found: &Reconciliation) -> Markup {
    html! {
        article.card {
            div.title {
                h3 { @match &found.operator {
                    Some(person) if found.decided => { (text(person)) " decided" }
                    Some(person) => { "Reconciliation, asked for by " (text(person)) }
                    None => "Reconciliation",
                } }
                (badge(found.conclusion.as_str()))
                span.when { (time(found.at)) }
            }
            @if found.effect.is_some() || found.note.is_some() {
                dl {
                    (stated("Effect", found.effect.as_deref()))
                    (stated("Note", found.note.as_deref()))
                }
            }
        }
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
