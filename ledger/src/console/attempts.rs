//! Each call that came with an operation's key, and each try to settle it.

use maud::{Markup, html};

use super::address::Page;
use super::data;
use super::rows::channel;
use super::text::text;
use super::visit::Visit;
use super::widgets::{badge, stated, time};
use crate::audit::{Approval, AttemptRecord, OperationRecord, Reconciliation};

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
