//! A pending action as its approver sees it, and the decision on it.

use axum::extract::{Path, State};
use axum::response::Redirect;
use maud::{Markup, html};
use serde_json::Value;
use toolroute::agent::Action;
use toolroute_ledger::approvals::Decision;

use super::access::{Person, Submitted};
use super::page::{Problem, time};
use super::value::{self, MAX_SHOWN_BYTES, json, text};
use crate::{AppState, Error};

fn decision(person: &Person) -> Decision {
    let name = Some(person.name.trim()).filter(|name| !name.is_empty());
    Decision::new(name.unwrap_or("Owner"), "console")
}

pub async fn grant(
    State(state): State<AppState>,
    person: Person,
    Path(id): Path<String>,
    _: Submitted,
) -> Result<Redirect, Problem> {
    let actions = state.ledger.actions(&person.workspace_id);
    let action = actions.grant(&id, &decision(&person)).await?;
    Ok(Redirect::to(&format!("/console/actions/{}", action.id())))
}

pub async fn refuse(
    State(state): State<AppState>,
    person: Person,
    Path(id): Path<String>,
    _: Submitted,
) -> Result<Redirect, Problem> {
    let actions = state.ledger.actions(&person.workspace_id);
    let action = actions.refuse(&id, &decision(&person)).await?;
    Ok(Redirect::to(&format!("/console/actions/{}", action.id())))
}

pub fn button(person: &Person, action: &Action, verb: &str, label: &str) -> Markup {
    html! {
        form method="post" action={ "/console/actions/" (action.id()) "/" (verb) } {
            (person.browser.token_field())
            button.primary[verb == "grant"] { (label) }
        }
    }
}

/// The inbox or the connected account that arguments name, from this server's records.
pub async fn account(
    state: &AppState,
    person: &Person,
    arguments: &Value,
) -> Result<Option<String>, Error> {
    let id = |name: &str| arguments[name].as_str().filter(|id| !id.contains('\0'));
    let query = match (id("connection_id"), id("inbox_id")) {
        (Some(id), _) => sqlx::query_scalar(
            "SELECT account || ' at ' || toolkit FROM connections WHERE id = $1 AND revision = $2 AND workspace_id = $3",
        )
        .bind(id)
        .bind(arguments["connection_revision"].as_i64().unwrap_or_default()),
        (None, Some(id)) => sqlx::query_scalar(
            "SELECT i.address FROM inboxes i JOIN projects p ON p.id = i.project_id WHERE i.id = $1 AND p.workspace_id = $2",
        )
        .bind(id),
        (None, None) => return Ok(None),
    };
    let found = query
        .bind(&person.workspace_id)
        .fetch_optional(&state.database);
    Ok(found.await?)
}

pub fn account_row(account: Option<&str>) -> Markup {
    html! {
        dt { "Account" }
        dd { @match account {
            Some(account) => (text(account)),
            None => span.quiet { "None of this workspace's present accounts" },
        } }
    }
}

/// How many bytes of a model's text the action's card has to show.
pub fn size(action: &Action) -> usize {
    let proposal = action.proposal();
    let context = &proposal.context;
    let texts = [
        proposal.arguments.as_deref(),
        proposal.request.as_deref(),
        context.task(),
        context.purpose(),
    ];
    texts.into_iter().flatten().map(str::len).sum()
}

fn title(action: &Action) -> Markup {
    html! {
        div.title {
            h3 { a href={ "/console/actions/" (action.id()) } { (action.proposal().operation) } }
            span.quiet { (time(action.proposal().at)) }
        }
    }
}

/// Stands in for a card that the page has no room for. It has no Grant button, because it does not
/// show what would be sent.
pub fn short_card(person: &Person, action: &Action) -> Markup {
    html! {
        article.card {
            (title(action))
            p {
                "It has " (size(action)) " bytes, more than this page has room for. "
                a href={ "/console/actions/" (action.id()) } { "Read it and decide" }
            }
            div.buttons { (button(person, action, "refuse", "Refuse")) }
        }
    }
}

/// The arguments whole or, if they are long, one part of them with links to its neighbours.
fn exact_arguments(action: &Action, arguments: &str, part: usize) -> Markup {
    let parts = arguments.len().div_ceil(MAX_SHOWN_BYTES);
    if parts <= 1 {
        return html! { div.exact { (json(arguments)) } };
    }
    let part = part.clamp(1, parts);
    let link = |part: usize, label: &str| {
        html! { " " a href={ "/console/actions/" (action.id()) "?part=" (part) } { (label) } }
    };
    html! {
        p {
            strong { "This is part " (part) " of " (parts) ". A grant covers every part." }
            @if part > 1 { (link(part - 1, "Previous part")) }
            @if part < parts { (link(part + 1, "Next part")) }
        }
        div.exact { (value::part(arguments, part - 1)) }
    }
}

/// The only view with private arguments in the clear. `part` counts from 1.
pub async fn card(
    state: &AppState,
    person: &Person,
    action: &Action,
    part: usize,
) -> Result<Markup, Error> {
    let proposal = action.proposal();
    let arguments = proposal.arguments.as_deref().unwrap_or("null");
    let parsed = serde_json::from_str(arguments).unwrap_or_default();
    let account = account(state, person, &parsed).await?;
    Ok(html! {
        article.card {
            (title(action))
            dl {
                dt { "Stated purpose" } dd { (text(proposal.context.purpose().unwrap_or_default())) }
                dt { "Task" } dd { (text(proposal.context.task().unwrap_or_default())) }
                (account_row(account.as_deref()))
                dt { "Proposed by" } dd { code { (proposal.principal.id()) } }
                @if let Some(old) = &proposal.replaces {
                    dt { "Follows" }
                    dd { a href={ "/console/actions/" (old) } { "An earlier action" } ". Check whether that one took effect." }
                }
            }
            h4 { "Exactly this will be sent" }
            (exact_arguments(action, arguments, part))
            @if let Some(request) = &proposal.request {
                h4 { "In this request" }
                (json(request))
            }
            div.buttons {
                (button(person, action, "grant", "Grant"))
                (button(person, action, "refuse", "Refuse"))
                span.quiet { "A grant covers these arguments, once, for 15 minutes." }
            }
        }
    })
}
