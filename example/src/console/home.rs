//! The first page: what waits for the owner, and what has happened.

use axum::extract::{Query, State};
use axum::response::Html;
use maud::{Markup, html};
use serde::Deserialize;
use toolroute_ledger::audit;

use super::access::Person;
use super::decide::{card, short_card, size};
use super::page::{Problem, badge, page, time};
use super::value::MAX_SHOWN_BYTES;
use crate::AppState;

/// Where each list starts.
#[derive(Deserialize)]
pub struct Cursors {
    pending: Option<String>,
    actions: Option<String>,
    operations: Option<String>,
}

fn older(list: &str, cursor: Option<String>) -> Markup {
    html! {
        @if let Some(cursor) = cursor { p { a href={ "/console?" (list) "=" (cursor) "#" (list) } { "Older" } } }
    }
}

pub async fn show(
    State(state): State<AppState>,
    person: Person,
    Query(from): Query<Cursors>,
) -> Result<Html<String>, Problem> {
    let actions = state.ledger.actions(&person.workspace_id);
    let pending = actions.pending(from.pending.as_deref()).await?;
    let recent = actions.list(from.actions.as_deref()).await?;
    let query = audit::Query::new().limit(25);
    let query = (from.operations.into_iter()).fold(query, audit::Query::cursor);
    let operations = (state.ledger.audit(&person.workspace_id).list(&query)).await?;
    let (mut cards, mut room) = (Vec::new(), MAX_SHOWN_BYTES);
    for action in &pending.actions {
        cards.push(match room.checked_sub(size(action)) {
            Some(left) => {
                room = left;
                card(&state, &person, action, 1).await?
            }
            None => short_card(&person, action),
        });
    }
    let content = html! {
        h2 #pending { "Waiting for you" }
        @if cards.is_empty() { p.quiet { "Nothing waits for a decision." } }
        @for card in cards { (card) }
        (older("pending", pending.next_cursor))

        h2 #actions { "The assistant's actions" }
        @if recent.actions.is_empty() { p.quiet { "None yet." } } @else {
            table {
                tr { th { "Action" } th { "State" } th { "Proposed" } }
                @for action in &recent.actions {
                    tr {
                        td { a href={ "/console/actions/" (action.id()) } { (action.proposal().operation) } }
                        td { (badge(action.state())) }
                        td { (time(action.proposal().at)) }
                    }
                }
            }
        }
        (older("actions", recent.next_cursor))

        h2 #operations { "Operations, from every channel" }
        @if operations.operations.is_empty() { p.quiet { "None yet." } } @else {
            table {
                tr { th { "Operation" } th { "Outcome" } th { "Channel" } th { "Attempts" } th { "First attempt" } }
                @for operation in &operations.operations {
                    tr {
                        td { a href={ "/console/operations/" (operation.id) } { (operation.name) } }
                        td { (badge(operation.state)) }
                        td { (operation.channel) }
                        td { (operation.attempt_count) }
                        td { (time(operation.created_at)) }
                    }
                }
            }
        }
        (older("operations", operations.next_cursor))
    };
    Ok(page("Console", Some(&person), content))
}
