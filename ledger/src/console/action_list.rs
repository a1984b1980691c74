//! The list of a tenant's actions.

use axum::response::Response;
use maud::html;

use super::address::Page;
use super::layout::{Section, page};
use super::problem::Problem;
use super::rows;
use super::visit::Visit;
use super::widgets::{input, pager, select};
use crate::store::backlog::{Among, Search};

const PAGE: usize = 25;
const FILTERS: &[&str] = &["state", "name", "principal"];
const STATES: [(&str, &str, Among); 3] = [
    ("pending", "Pending", Among::Pending),
    ("granted", "Granted, not yet used", Among::LiveGrants),
    ("refused", "Refused or withdrawn", Among::Refused),
];

pub(super) async fn show(visit: &Visit) -> Result<Response, Problem> {
    let among = match visit.field("state") {
        None => Among::All,
        Some(state) => (STATES.iter().find(|(word, ..)| *word == state))
            .map(|&(.., among)| among)
            .ok_or_else(|| Problem::unreadable("state", "pending, granted or refused"))?,
    };
    let search = Search {
        among,
        name: visit.field("name"),
        principal: visit.field("principal"),
        replaces: None,
        after: visit.field("after"),
        before: visit.field("before"),
    };
    let found = visit.actions().search(&search, PAGE).await?;
    let names = visit.settings.operations.iter().map(|known| known.name());
    let list = visit.base.page(Page::Actions);
    let content = html! {
        div.heading { h1 { "Actions" } }
        p.quiet { "Calls that were proposed, and what became of each." }
        form.card.filters action=(list) {
            div.fields {
                (select(visit, "State", "state", STATES.map(|(word, label, _)| (word, label))))
                (select(visit, "Operation", "name", names.map(|name| (name, name))))
                (input(visit, "Proposed by", "principal", "text"))
            }
            div.buttons { button { "Filter" } @if !visit.fields.is_empty() { a href=(list) { "Show all" } } }
        }
        @if found.actions.is_empty() { p.empty { "No action matches." } } @else { (rows::actions(visit, &found.actions).await?) }
        (pager(visit, Page::Actions, FILTERS, found.previous_cursor.as_deref(), found.next_cursor.as_deref()))
    };
    Ok(page(visit, Section::Actions, "Actions", content))
}
