//! The lists of a tenant's actions and operations, and their rows.

use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::future::try_join_all;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use serde_json::Value;
use toolroute::__private::ledger::definition_of;
use toolroute::Operation;
use toolroute::agent::Action;
use toolroute_model::mask::MASK;

use super::address::Page;
use super::call::{Masked, Seen};
use super::data::{brief, counted, text};
use super::history::{channel, failure, latest_decision, reason, rejection, word};
use super::layout::{GUARDS, Section, badge, destroys, input, page, pager, select, time};
use super::visit::{Problem, Visit};
use crate::State;
use crate::audit::{Query, Summary};
use crate::record::words::Word;
use crate::store::backlog::{Among, Search};

const PAGE: usize = 25;
const ACTION_FILTERS: &[&str] = &["state", "name", "principal"];
const ACTION_STATES: [(&str, &str, Among); 3] = [
    ("pending", "Pending: waits for a person", Among::Pending),
    ("granted", "Granted: has not run yet", Among::LiveGrants),
    (
        "refused",
        "Refused or withdrawn by a person",
        Among::Refused,
    ),
];

pub(super) async fn actions(visit: &Visit) -> Result<Response, Problem> {
    let among = match visit.field("state") {
        None => Among::All,
        Some(state) => (ACTION_STATES.iter().find(|(word, ..)| *word == state))
            .map(|&(.., among)| among)
            .ok_or_else(|| Problem::unreadable("state", "pending, granted or refused"))?,
    };
    let search = Search {
        among,
        name: visit.field("name"),
        principal: visit.field("principal"),
        after: visit.field("after"),
        before: visit.field("before"),
        ..Search::default()
    };
    let found = visit.actions().search(&search, PAGE).await?;
    let names = visit.settings.tools.iter().map(|known| known.name());
    let list = visit.base.page(Page::Actions);
    let content = html! {
        div.heading { h1 { "Actions" } }
        p.quiet { "Calls that were proposed, and what became of each." }
        form.card.filters action=(list) {
            div.fields {
                (select(visit, "State", "state", ACTION_STATES.map(|(word, label, _)| (word, label))))
                (select(visit, "Tool", "name", names.map(|name| (name, name))))
                (input(visit, "Proposed by", "principal", "text"))
            }
            div.buttons { button { "Filter" } @if !visit.fields.is_empty() { a href=(list) { "Show all" } } }
        }
        @if found.actions.is_empty() { p.empty { "No action matches." } } @else { (action_rows(visit, &found.actions).await?) }
        (pager(visit, Page::Actions, ACTION_FILTERS, found.previous_cursor.as_deref(), found.next_cursor.as_deref()))
    };
    Ok(page(visit, Section::Actions, "Actions", content))
}

const FILTERS: &[&str] = &[
    "state",
    "name",
    "channel",
    "reference",
    "principal",
    "task",
    "from",
    "to",
];
/// A state's word, and its label in the filter.
fn state_choice(state: &State) -> (&'static str, &'static str) {
    let label = match state {
        State::Rejected => "Rejected: turned down, with no effect",
        State::Running => "Running: has not ended yet",
        State::Completed => "Completed: ran and succeeded",
        State::Failed => "Failed: ran, and ended in an error",
        State::Uncertain => "Uncertain: may have had its effect",
        State::DidNotHappen => "Did not happen: was uncertain, had no effect",
    };
    (state.as_str(), label)
}
const CHANNELS: [(&str, &str); 3] = [("rest", "REST"), ("mcp", "MCP"), ("agent", "Agent")];

fn narrow<T>(query: Query, value: Option<T>, by: impl FnOnce(Query, T) -> Query) -> Query {
    match value {
        Some(value) => by(query, value),
        None => query,
    }
}

/// The start of the day that a field names, in UTC.
fn day(visit: &Visit, field: &str) -> Result<Option<SystemTime>, Problem> {
    let expected = "a date, such as 2030-01-31";
    let Some(date) = visit.parsed::<Date>(field, expected)? else {
        return Ok(None);
    };
    let start = (date.to_zoned(TimeZone::UTC)).map_err(|_| Problem::unreadable(field, expected))?;
    Ok(Some(
        start.timestamp().max(jiff::Timestamp::UNIX_EPOCH).into(),
    ))
}

fn filtered(visit: &Visit) -> Result<Query, Problem> {
    let state = visit.parsed("state", "a state, such as uncertain")?;
    let end = day(visit, "to")?.map(|start| start + Duration::from_secs(24 * 3600));
    let mut query = narrow(Query::new().with_arguments(), state, Query::state);
    query = narrow(query, visit.field("name"), Query::name);
    query = narrow(query, visit.field("channel"), Query::channel);
    query = narrow(query, visit.field("principal"), Query::principal);
    query = narrow(query, visit.field("task"), Query::task);
    query = narrow(query, visit.field("reference"), Query::reference);
    query = narrow(query, day(visit, "from")?, Query::since);
    Ok(narrow(query, end, Query::until))
}

pub(super) async fn operations(visit: &Visit) -> Result<Response, Problem> {
    let query = match visit.field("before") {
        Some(cursor) => filtered(visit)?.before(cursor),
        None => narrow(filtered(visit)?, visit.field("after"), Query::cursor),
    };
    let found = visit.audit().list(&query.limit(PAGE)).await?;
    let names = visit.settings.tools.iter().map(|known| known.name());
    let list = visit.base.page(Page::Operations);
    let export = visit.base.page_with(Page::Export, &visit.carried(FILTERS));
    let rejected = [
        vec![("state", State::Rejected.as_str())],
        visit.carried(&FILTERS[1..]),
    ]
    .concat();
    let rejected = visit.base.page_with(Page::Operations, &rejected);
    let content = html! {
        div.heading { h1 { "Operations" } a href=(export) download { "Export as CSV" } }
        p.quiet { "Calls that reached the API, from every channel. Each stands at the time of the attempt that ran." }
        form.card.filters action=(list) {
            div.fields {
                (select(visit, "State", "state", State::ALL.iter().map(state_choice)))
                (select(visit, "Tool", "name", names.map(|name| (name, name))))
                (select(visit, "Channel", "channel", CHANNELS))
                @if visit.field("reference").is_some() { (input(visit, "Reference", "reference", "text")) }
            }
            details open[!visit.carried(&FILTERS[4..]).is_empty()] {
                summary { "More filters" }
                div.fields {
                    (input(visit, "Caller", "principal", "text"))
                    (input(visit, "Task", "task", "text"))
                    (input(visit, "First day (UTC)", "from", "date"))
                    (input(visit, "Last day (UTC)", "to", "date"))
                }
            }
            div.buttons { button { "Filter" } @if !visit.fields.is_empty() { a href=(list) { "Show all" } } }
        }
        @if visit.field("state") == Some(State::Failed.as_str()) {
            p.notice { "A call that the API or its provider turned down is not here, but under " a href=(rejected) { "Rejected" } "." }
        }
        @if found.operations.is_empty() { p.empty { "No operation matches." } } @else { (operation_rows(visit, &found.operations).await?) }
        (pager(visit, Page::Operations, FILTERS, found.previous_cursor.as_deref(), found.next_cursor.as_deref()))
    };
    Ok(page(visit, Section::Operations, "Operations", content))
}

pub(super) fn export(visit: &Visit) -> Result<Response, Problem> {
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (
            header::CONTENT_DISPOSITION,
            r#"attachment; filename="operations.csv""#,
        ),
    ];
    let rows = visit.audit().csv(filtered(visit)?);
    Ok((GUARDS, headers, Body::from_stream(rows)).into_response())
}

const MAX_GIST_ARGUMENTS: usize = 8;
/// A longer id or digest is shown by its two ends.
const MAX_TOKEN_BYTES: usize = 24;

/// Leads to the operations with a reference, or else to the record whose id the text holds, as an
/// approval's address or a Message-ID may.
pub(super) async fn search(visit: &Visit) -> Result<Response, Problem> {
    let Some(wanted) = visit.field("q") else {
        return Ok(visit.redirect(Page::Operations));
    };
    let with_reference = visit
        .audit()
        .list(&Query::new().reference(wanted).limit(1))
        .await?;
    let mut words =
        wanted.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let id = words.find(|word| word.starts_with("op_") || word.starts_with("act_"));
    if let Some(id) = id.filter(|&id| id == wanted || with_reference.operations.is_empty()) {
        if visit.actions().get(id).await?.is_some() {
            return Ok(visit.redirect(Page::Action(id)));
        } else if visit.audit().operation_from(id, u64::MAX).await?.is_some() {
            return Ok(visit.redirect(Page::Operation(id)));
        }
    }
    let list = visit
        .base
        .page_with(Page::Operations, &[("reference", wanted)]);
    Ok(Redirect::to(&list).into_response())
}

/// The rows are made at once, since each asks the API for its names.
async fn rows(rows: Vec<impl Future<Output = Result<Markup, Problem>>>) -> Result<Markup, Problem> {
    let rows = try_join_all(rows).await?;
    Ok(html! { ul.rows { @for row in rows { li { (row) } } } })
}

pub(super) async fn action_rows(visit: &Visit, actions: &[Action]) -> Result<Markup, Problem> {
    rows(
        actions
            .iter()
            .map(|action| action_row(visit, action))
            .collect(),
    )
    .await
}

pub(super) async fn operation_rows(
    visit: &Visit,
    operations: &[Summary],
) -> Result<Markup, Problem> {
    rows(
        operations
            .iter()
            .map(|operation| operation_row(visit, operation))
            .collect(),
    )
    .await
}

async fn action_row(visit: &Visit, action: &Action) -> Result<Markup, Problem> {
    let (proposal, id) = (action.proposal(), action.id());
    let (tool, masked) = (
        visit.settings.tool(&proposal.operation),
        Masked::of(visit, proposal).await?,
    );
    let seen = Seen::kept_or_now(
        visit,
        Some(id),
        &proposal.operation,
        masked.subject.as_ref(),
    )
    .await?;
    Ok(html! {
        div.title {
            a href=(visit.base.page(Page::Action(id))) { (proposal.operation) }
            (badge(word(action)))
            @if let Some(code) = rejection(action).or(failure(action)) { code { (code) } }
            (destroys(tool))
            span.when { (time(proposal.at)) }
        }
        (seen.line())
        @if let Some(purpose) = &masked.purpose { p { (brief(purpose, 120)) } }
        (gist(masked.arguments.as_ref(), tool))
        p.facts {
            span { "Proposed by " (caller(visit, Page::Actions, proposal.principal.id())) }
            @if let Some(decision) = latest_decision(action) { span { (decision.verb()) " by " (brief(decision.person, 60)) } }
            code { (id) }
        }
    })
}

async fn operation_row(visit: &Visit, operation: &Summary) -> Result<Markup, Problem> {
    let (tool, arguments) = (
        visit.settings.tool(&operation.name),
        operation.arguments.as_ref(),
    );
    let seen = Seen::kept_or_now(
        visit,
        operation.action_id.as_deref(),
        &operation.name,
        arguments,
    )
    .await?;
    let facts = [
        ("Granted by ", &operation.approver),
        ("Settled by ", &operation.settled_by),
        ("Repeat allowed by ", &operation.repeat_allowed_by),
        ("Reference ", &operation.reference),
    ];
    Ok(html! {
        div.title {
            a href=(visit.base.page(Page::Operation(&operation.id))) { (operation.name) }
            (badge(operation.state.as_str()))
            (reason(operation))
            (destroys(tool))
            span.when { (time(operation.attempted_at)) }
        }
        (seen.line())
        @if let Some(purpose) = &operation.purpose { p { (brief(purpose, 120)) } }
        (gist(arguments, tool))
        p.facts {
            span { "By " (caller(visit, Page::Operations, &operation.principal)) ", through " (channel(&operation.channel)) }
            @for (label, fact) in facts { @if let Some(fact) = fact { span { (label) (brief(fact, 200)) } } }
            @if operation.attempt_count > 1 { span { (counted(operation.attempt_count, "attempt")) } }
            code { (operation.id) }
        }
    })
}

/// A principal, as a link that narrows the list to it.
fn caller(visit: &Visit, list: Page<'_>, principal: &str) -> Markup {
    let query = [
        visit.carried(&["state", "name"]),
        vec![("principal", principal)],
    ]
    .concat();
    html! { a href=(visit.base.page_with(list, &query)) { (text(principal)) } }
}

/// The start of each of the first few masked arguments, in the catalog's order.
pub(super) fn gist(arguments: Option<&Value>, operation: Option<Operation>) -> Markup {
    let input = operation.map(|operation| &definition_of(operation).1.input);
    let members = arguments.and_then(Value::as_object).into_iter().flatten();
    let mut members: Vec<_> = members.filter(|(_, value)| *value != MASK).collect();
    members.sort_by_key(|(name, _)| input.and_then(|input| input.property_index(name)));
    members.truncate(MAX_GIST_ARGUMENTS);
    html! {
        @if !members.is_empty() {
            p.gist { @for (name, value) in members {
                span { span.quiet { (brief(name, 40)) } " " (brief(&plain(value), 60)) }
            } }
        }
    }
}

/// A value without JSON's punctuation, and without what is masked.
fn plain(value: &Value) -> String {
    let inner: Vec<_> = match value {
        Value::String(text) if is_long_token(text) => {
            return format!("{}…{}", &text[..8], &text[text.len() - 6..]);
        }
        Value::String(text) => return text.clone(),
        Value::Array(items) if !items.is_empty() => items.iter().collect(),
        Value::Object(members) if !members.is_empty() => members.values().collect(),
        _ => return value.to_string(),
    };
    let shown = inner.into_iter().filter(|value| *value != MASK);
    shown.map(plain).collect::<Vec<_>>().join(", ")
}

fn is_long_token(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    text.len() > MAX_TOKEN_BYTES
        && text.bytes().all(is_allowed)
        && text.bytes().filter(u8::is_ascii_digit).count() >= 6
}
