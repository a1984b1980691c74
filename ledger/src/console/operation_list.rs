//! The list of a tenant's operations, as a page and as CSV.

use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::html;

use super::address::Page;
use super::layout::{GUARDS, Section, page};
use super::problem::Problem;
use super::rows;
use super::visit::Visit;
use super::widgets::{input, pager, select};
use crate::audit::Query;

const PAGE: usize = 25;
const FILTERS: &[&str] = &[
    "state",
    "name",
    "channel",
    "principal",
    "task",
    "reference",
    "from",
    "to",
];
const STATES: [(&str, &str); 6] = [
    ("uncertain", "Uncertain"),
    ("running", "Running"),
    ("completed", "Completed"),
    ("failed", "Failed"),
    ("rejected", "Rejected"),
    ("did_not_happen", "Did not happen"),
];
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

pub(super) async fn show(visit: &Visit) -> Result<Response, Problem> {
    let query = match visit.field("before") {
        Some(cursor) => filtered(visit)?.before(cursor),
        None => narrow(filtered(visit)?, visit.field("after"), Query::cursor),
    };
    let found = visit.audit().list(&query.limit(PAGE)).await?;
    let names = visit.settings.operations.iter().map(|known| known.name());
    let list = visit.base.page(Page::Operations);
    let export = visit.base.page_with(Page::Export, &visit.carried(FILTERS));
    let content = html! {
        div.heading { h1 { "Operations" } a href=(export) download { "Export as CSV" } }
        p.quiet { "Calls that reached the API, from every channel." }
        form.card.filters action=(list) {
            div.fields {
                (select(visit, "State", "state", STATES))
                (select(visit, "Operation", "name", names.map(|name| (name, name))))
                (select(visit, "Channel", "channel", CHANNELS))
            }
            details open[!visit.carried(&FILTERS[3..]).is_empty()] {
                summary { "More filters" }
                div.fields {
                    (input(visit, "Caller", "principal", "text"))
                    (input(visit, "Task", "task", "text"))
                    (input(visit, "Reference", "reference", "text"))
                    (input(visit, "First day (UTC)", "from", "date"))
                    (input(visit, "Last day (UTC)", "to", "date"))
                }
            }
            div.buttons { button { "Filter" } @if !visit.fields.is_empty() { a href=(list) { "Show all" } } }
        }
        @if found.operations.is_empty() { p.empty { "No operation matches." } } @else { (rows::operations(visit, &found.operations)) }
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
