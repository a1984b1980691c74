//! The first page: what needs a person, and then what has happened lately.

use std::time::SystemTime;

use axum::response::{IntoResponse, Redirect, Response};
use futures_util::future::try_join_all;
use maud::{Markup, html};
use toolroute::agent::{Action, ActionState};

use super::address::Page;
use super::card::{self, Card, Place};
use super::data::ROOM;
use super::layout::{Section, page, span};
use super::lists::{action_rows, operation_rows};
use super::visit::{Problem, Visit};
use crate::State;
use crate::audit::{Query, Timestamp};
use crate::store::backlog::{Among, Search};

const CARDS: usize = 10;
const ROWS: usize = 5;

pub(super) async fn show(visit: &Visit) -> Result<Response, Problem> {
    if let Some(address) = list_for_cursor(visit) {
        return Ok(Redirect::to(&address).into_response());
    }
    let (audit, latest) = (visit.audit(), Query::new().with_arguments().limit(ROWS));
    let among = |among| Search {
        among,
        ..Search::default()
    };
    let backlog = audit.backlog().await?;
    let uncertain = audit.list(&latest.clone().state(State::Uncertain)).await?;
    let pending = visit
        .actions()
        .search(&among(Among::Pending), CARDS)
        .await?;
    let granted = visit
        .actions()
        .search(&among(Among::LiveGrants), ROWS)
        .await?;
    let recent = audit.list(&latest).await?;
    // An action can have been decided since it was found, and must then show no private value.
    let is_pending = |action: &&Action| action.state() == ActionState::Pending;
    let preparing: Vec<_> = (pending.actions.iter().filter(is_pending))
        .map(|action| Card::prepare(visit, action))
        .collect();
    let (mut cards, mut room) = (Vec::new(), ROOM);
    for prepared in try_join_all(preparing).await? {
        cards.push(card::show(visit, &prepared, Place::List(&mut room)));
    }
    let list = |page, state| visit.base.page_with(page, &[("state", state)]);
    let all_pending = list(Page::Actions, "pending");
    let all_uncertain = list(Page::Operations, "uncertain");
    let all_granted = list(Page::Actions, "granted");
    let content = html! {
        h1.unseen { "Overview" }
        div.tiles {
            (tile(&all_pending, backlog.pending_actions, "Pending actions", "pending", backlog.oldest_pending))
            (tile(&all_uncertain, backlog.uncertain_operations, "Uncertain operations", "uncertain", backlog.oldest_uncertain))
            (tile(&all_granted, backlog.live_grants, "Live grants", "granted", None))
        }
        @if !uncertain.operations.is_empty() {
            (heading("Uncertain: an effect may exist", &all_uncertain, backlog.uncertain_operations, ROWS))
            (operation_rows(visit, &uncertain.operations).await?)
        }
        (heading("Waiting for you", &all_pending, backlog.pending_actions, CARDS))
        @if cards.is_empty() { p.empty { "Nothing waits for a decision." } }
        @for card in cards { (card) }
        @if !granted.actions.is_empty() {
            (heading("Granted, and not yet used", &all_granted, backlog.live_grants, ROWS))
            (action_rows(visit, &granted.actions).await?)
        }
        div.heading { h2 { "Operations, from every channel" } a href=(visit.base.page(Page::Operations)) { "See all" } }
        @if recent.operations.is_empty() { p.empty { "None yet." } } @else { (operation_rows(visit, &recent.operations).await?) }
    };
    Ok(page(visit, Section::Overview, "Overview", content))
}

/// A link to this page can name a place in one of the lists, as in `?operations=ID`.
fn list_for_cursor(visit: &Visit) -> Option<String> {
    let lists = [
        ("pending", Page::Actions, &[("state", "pending")][..]),
        ("actions", Page::Actions, &[]),
        ("operations", Page::Operations, &[]),
    ];
    lists.into_iter().find_map(|(name, page, filter)| {
        let query = [filter, &[("after", visit.field(name)?)]].concat();
        Some(visit.base.page_with(page, &query))
    })
}

fn tile(address: &str, count: u64, label: &str, tone: &str, oldest: Option<Timestamp>) -> Markup {
    let age = oldest.map(|at| SystemTime::from(at).elapsed().unwrap_or_default());
    html! {
        a.tile href=(address) {
            strong class=[(count > 0).then_some(tone)] { (count) } " " span { (label) }
            @if let Some(age) = age { " " small { "Oldest: " @if age.as_secs() < 60 { "just now" } @else { (span(age)) } } }
        }
    }
}

fn heading(title: &str, address: &str, count: u64, shown: usize) -> Markup {
    html! {
        div.heading { h2 { (title) } @if count > shown as u64 { a href=(address) { "See all " (count) } } }
    }
}
