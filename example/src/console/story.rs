//! One action or operation, from its purpose to its outcome. Private values are masked.

use axum::extract::{Path, Query, State};
use axum::response::Html;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use toolroute::agent::{Action, ActionState, EventKind};
use toolroute_ledger::audit::{Approval, AttemptRecord, OperationRecord};

use super::access::Person;
use super::decide::{account, account_row, button, card};
use super::page::{Problem, badge, page, time};
use super::value::{json, text};
use crate::{AppState, catalog};

type Page = Result<Html<String>, Problem>;

/// Which part of long arguments to show.
#[derive(Deserialize)]
pub struct Shown {
    part: Option<usize>,
}

pub async fn of_action(
    State(state): State<AppState>,
    person: Person,
    Path(id): Path<String>,
    Query(shown): Query<Shown>,
) -> Page {
    let actions = state.ledger.actions(&person.workspace_id);
    let action = actions.get(&id).await?.ok_or_else(Problem::not_found)?;
    let operation = actions.operation_of(&id).await?;
    let proposal = action.proposal();
    let proposed = match (action.state(), &operation) {
        (ActionState::Pending, _) => {
            card(&state, &person, &action, shown.part.unwrap_or(1)).await?
        }
        // The operation's summary below shows the same call, and also masks quoted private values.
        (_, Some(operation)) if operation.approval == Approval::Verified => html! {},
        _ => {
            let masked = proposal.masked_arguments(catalog::OPERATIONS);
            let parsed = masked
                .as_deref()
                .and_then(|json| serde_json::from_str(json).ok());
            let account = account(&state, &person, &parsed.unwrap_or_default()).await?;
            html! { section.card { dl {
                (stated("Stated purpose", proposal.context.purpose()))
                (stated("Task", proposal.context.task()))
                (account_row(account.as_deref()))
                (arguments(masked))
            } } }
        }
    };
    let content = html! {
        div.title { h1 { (proposal.operation) } (badge(action.state())) }
        (proposed)
        @if action.is_open() && action.state() != ActionState::Pending && proposal.needs_approval {
            div.buttons {
                (button(&person, &action, "refuse", "Withdraw the grant"))
                span.quiet { "It is granted, and runs when its caller sends it again." }
            }
        }
        @if let Some(operation) = &operation { (summary(&state, &person, operation).await?) }
        (history(&action))
        @if let Some(operation) = &operation { (attempts(operation)) }
    };
    Ok(page(&proposal.operation, Some(&person), content))
}

#[derive(Deserialize)]
pub struct Start {
    attempt: Option<u64>,
}

pub async fn of_operation(
    State(state): State<AppState>,
    person: Person,
    Path(id): Path<String>,
    Query(start): Query<Start>,
) -> Page {
    let audit = state.ledger.audit(&person.workspace_id);
    let operation = audit
        .operation_from(&id, start.attempt.unwrap_or(1))
        .await?;
    let operation = operation.ok_or_else(Problem::not_found)?;
    let action = (state.ledger.actions(&person.workspace_id).of_operation(&id)).await?;
    let content = html! {
        div.title { h1 { (operation.summary.name) } (badge(operation.summary.state)) }
        (summary(&state, &person, &operation).await?)
        @if let Some(action) = &action { (history(action)) }
        (attempts(&operation))
    };
    Ok(page(&operation.summary.name, Some(&person), content))
}

fn stated(label: &str, statement: Option<&str>) -> Markup {
    html! {
        dt { (label) }
        dd { @match statement { Some(statement) => (text(statement)), None => span.quiet { "Not recorded" } } }
    }
}

fn arguments(masked: Option<String>) -> Markup {
    html! {
        dt { "Arguments" }
        dd { @match masked { Some(masked) => (json(&masked)), None => span.quiet { "Not kept" } } }
    }
}

fn approval(approval: Approval) -> &'static str {
    match approval {
        Approval::Verified => "Verified: sent under a person's grant",
        Approval::Stated => "Stated by the client, and not verified",
        Approval::NotRequired => "The catalog asks for none",
        _ => "No approval recorded",
    }
}

async fn summary(
    state: &AppState,
    person: &Person,
    operation: &OperationRecord,
) -> Result<Markup, Problem> {
    let results = (operation.attempts.iter().rev()).filter_map(|attempt| attempt.result.as_ref());
    // The account as it was then, though it may since have been reconnected.
    let recorded = (results.flat_map(|result| &result.evidence))
        .find(|evidence| evidence.label == "account")
        .and_then(|evidence| {
            let [user, toolkit] = ["user", "toolkit"].map(|name| evidence.content[name].as_str());
            Some(format!("{} at {}", user?, toolkit?))
        });
    let sent = operation.arguments.as_ref();
    let account = match recorded {
        Some(account) => Some(account),
        None => account(state, person, sent.unwrap_or(&Value::Null)).await?,
    };
    Ok(html! {
        section.card { dl {
            (stated("Stated purpose", operation.purpose.as_deref()))
            (stated("Task", operation.task.as_deref()))
            (account_row(account.as_deref()))
            dt { "Approval" } dd { (approval(operation.approval)) }
            dt { "Outcome" } dd { (badge(operation.summary.state)) }
            @if let Some(reference) = &operation.summary.reference { dt { "Reference" } dd { (text(reference)) } }
            dt { "Operation" } dd { code { (operation.summary.id) } }
            (arguments(sent.map(Value::to_string)))
        } }
    })
}

fn history(action: &Action) -> Markup {
    let proposal = action.proposal();
    html! {
        h2 { "The assistant's action" }
        table.history {
            tr {
                td { (time(proposal.at)) }
                td {
                    "Proposed by " code { (proposal.principal.id()) }
                    @if let Some(old) = &proposal.replaces { ", after " a href={ "/console/actions/" (old) } { "an earlier action" } }
                }
            }
            @for event in action.events() { tr { td { (time(event.at)) } td { (happening(&event.kind)) } } }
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
            EventKind::Blocked { code } if code == "call_deferred" => "The assistant's call got no final outcome",
            EventKind::Blocked { code } if code == "call_answered" => "The assistant called again, and got the outcome",
            EventKind::Blocked { code } => { "Stopped before anything was sent: " code { (code) } }
            EventKind::Started { .. } => "Attempt started",
            EventKind::Ended { outcome, code: Some(code), .. } if code == "reconciled" || code == "late_result" => {
                "Its operation was later found to be " (badge(outcome))
            }
            EventKind::Ended { outcome, code, replayed } => {
                "Attempt ended " (badge(outcome))
                @if let Some(code) = code { " " code { (code) } }
                @if *replayed { " with the stored answer" }
            }
            _ => "An event that this console does not know",
        }
    }
}

fn attempts(operation: &OperationRecord) -> Markup {
    html! {
        h2 { "Attempts" }
        @for record in &operation.attempts {
            (attempt(record))
            @for found in operation.reconciliations.iter().filter(|found| found.attempt == record.number) {
                p {
                    (time(found.at)) " "
                    @match &found.operator {
                        Some(operator) if found.decided => { (text(operator)) " decided: " }
                        _ => "Reconciliation found: ",
                    }
                    (badge(found.conclusion))
                    @for detail in found.effect.iter().chain(&found.note) { " " (text(detail)) }
                }
            }
        }
        @if let Some(next) = operation.next_attempt {
            a href={ "/console/operations/" (operation.summary.id) "?attempt=" (next) } { "Later attempts" }
        }
    }
}

fn attempt(attempt: &AttemptRecord) -> Markup {
    html! {
        article.card {
            div.title {
                h3 { "Attempt " (attempt.number) ", through " (attempt.channel) }
                @match &attempt.result { Some(result) => (badge(result.outcome)), None => (badge(attempt.handling)) }
                span.quiet { (time(attempt.at)) }
            }
            dl {
                dt { "Approval" }
                dd {
                    (approval(attempt.approval))
                    @if let Some(statement) = &attempt.stated_authorization { ": “" (text(statement)) "”" }
                }
                @if let Some(credential) = &attempt.credential { dt { "API key" } dd { code { (credential) } } }
                @if let Some(status) = attempt.status {
                    dt { "Status" } dd { (status) @if let Some(code) = &attempt.code { " " code { (code) } } }
                }
                @if let Some(at) = attempt.lease_expired_at { dt { "Lease expired" } dd { (time(at)) } }
                @if let Some(result) = &attempt.result {
                    @if let Some(response) = &result.response { dt { "Answer" } dd { (json(&response.to_string())) } }
                    @for evidence in &result.evidence {
                        dt { "Consulted" }
                        dd { details { summary { (text(&evidence.label)) } (json(&evidence.content.to_string())) } }
                    }
                }
            }
        }
    }
}
