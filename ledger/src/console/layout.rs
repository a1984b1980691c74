//! What surrounds each page, and the small parts that several use. `html!` escapes each text that it is given.

use std::time::{Duration, SystemTime};

use axum::http::{HeaderName, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use toolroute::{Operation, Sensitivity};

use super::address::{Base, Page, UNSENT};
use super::data::{counted, folded, text};
use super::host::Settings;
use super::visit::{Problem, Visit};

/// For each answer with a tenant's data. No script runs, no other site frames the Grant button, and
/// no cache keeps a private argument. A `form-action` would stop the redirect to a sign-in on another site.
pub(super) const GUARDS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];

/// The part of the navigation that a page belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Overview,
    Actions,
    Operations,
}

pub(super) fn page(visit: &Visit, section: Section, title: &str, content: Markup) -> Response {
    let bar = navigation(visit, Some(section));
    let unsent = visit
        .field(UNSENT)
        .map(|_| "You had been signed out, so nothing was recorded. This is where it stands.");
    let content = html! { (alert(unsent)) (content) };
    document(&visit.settings, &visit.base, title, bar, content)
}

pub(super) fn problem_page(visit: &Visit, problem: &Problem) -> Response {
    explain(
        &visit.settings,
        &visit.base,
        navigation(visit, None),
        problem,
    )
}

/// For someone who is not known to be signed in.
pub(super) fn bare_problem_page(settings: &Settings, base: &Base, problem: &Problem) -> Response {
    explain(settings, base, html! {}, problem)
}

pub(super) fn style_sheet() -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/css; charset=utf-8"),
        (header::CACHE_CONTROL, "max-age=300"),
    ];
    (headers, include_str!("style.css")).into_response()
}

fn explain(settings: &Settings, base: &Base, bar: Markup, problem: &Problem) -> Response {
    let title = match problem.status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::UNAUTHORIZED => "Not signed in",
        StatusCode::FORBIDDEN => "Not allowed",
        status if status.is_client_error() => "That did not work",
        _ => "Something went wrong",
    };
    let content = html! {
        section.card.narrow {
            h1 { (title) }
            p { (problem.message) }
            a href=(base.page(Page::Home)) { "Back to the console" }
        }
    };
    (
        problem.status,
        document(settings, base, title, bar, content),
    )
        .into_response()
}

fn navigation(visit: &Visit, current: Option<Section>) -> Markup {
    let links = [
        (Section::Overview, Page::Home, "Overview"),
        (Section::Actions, Page::Actions, "Actions"),
        (Section::Operations, Page::Operations, "Operations"),
    ];
    let person = &visit.person;
    html! {
        nav {
            @for (section, page, label) in links {
                a href=(visit.base.page(page)) aria-current=[(current == Some(section)).then_some("page")] { (label) }
            }
        }
        form role="search" action=(visit.base.page(Page::Search)) {
            input type="search" name="q" aria-label="Find an id or a reference" placeholder="Id or reference" required;
        }
        span.who { (text(person.name())) " · " (text(person.tenant_name.as_deref().unwrap_or(person.tenant()))) }
        @if let Some(address) = &visit.settings.sign_out {
            (visit.form_to(address, html! { button { "Sign out" } }))
        }
    }
}

fn document(
    settings: &Settings,
    base: &Base,
    title: &str,
    bar: Markup,
    content: Markup,
) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · " (settings.title) }
                link rel="stylesheet" href=(base.style());
            }
            body {
                header { a.brand href=(base.page(Page::Home)) { (settings.title) } (bar) }
                main { (content) }
            }
        }
    };
    (GUARDS, Html(document.into_string())).into_response()
}

pub(super) fn time(at: impl Into<SystemTime>) -> Markup {
    let at = jiff::Timestamp::try_from(at.into()).unwrap_or_default();
    html! { time datetime=(format!("{at:.3}")) { (at.strftime("%Y-%m-%d %H:%M:%S UTC")) } }
}

/// A length of time, rounded down to a unit that suits it.
pub(super) fn span(time: Duration) -> String {
    let seconds = time.as_secs();
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let suits = |&(size, _): &(u64, &str)| seconds == size || seconds >= 2 * size;
    let (size, unit) = units.into_iter().find(suits).unwrap_or((1, "second"));
    counted(seconds / size, unit)
}

/// A state or an outcome. `word` is in snake case, and chooses the colour.
pub(super) fn badge(word: &str) -> Markup {
    html! { span.badge.(word) { (word.replace('_', " ")) } }
}

/// What the catalog says of a tool, beside its description.
pub(super) fn traits(operation: Option<Operation>) -> Markup {
    html! {
        @if let Some(operation) = operation {
            @match operation.sensitivity() {
                Sensitivity::Destructive => (destroys(Some(operation))),
                Sensitivity::Read => span.tag { "Only reads" },
                _ => span.tag { "Changes data" },
            }
            @if operation.is_external() { span.tag { "Reaches outside" } }
        }
    }
}

pub(super) fn destroys(tool: Option<Operation>) -> Markup {
    let is_destructive = tool.is_some_and(|tool| tool.sensitivity() == Sensitivity::Destructive);
    html! { @if is_destructive { span.tag.destroys { "Destroys data" } } }
}

/// A row of a `dl`, if there is anything to say.
pub(super) fn stated(label: &str, statement: Option<&str>) -> Markup {
    html! { @if let Some(statement) = statement { dt { (label) } dd { (folded(statement)) } } }
}

/// Tells a person that their form changed nothing, and why.
pub(super) fn alert(message: Option<&str>) -> Markup {
    html! { @if let Some(message) = message { p.notice.doubt role="alert" { (message) } } }
}

/// A filter that offers `choices`, each a value with its label.
pub(super) fn select<'a>(
    visit: &Visit,
    label: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Markup {
    let chosen = visit.field(name);
    let mut choices: Vec<_> = choices.into_iter().collect();
    // A link can ask for a tool that has left the catalog.
    let is_offered = choices.iter().any(|&(value, _)| Some(value) == chosen);
    choices.extend(chosen.filter(|_| !is_offered).map(|value| (value, value)));
    html! {
        label {
            (label)
            select name=(name) {
                option value="" { "Any" }
                @for (value, label) in choices { option value=(value) selected[chosen == Some(value)] { (label) } }
            }
        }
    }
}

pub(super) fn input(visit: &Visit, label: &str, name: &str, kind: &str) -> Markup {
    html! { label { (label) input type=(kind) name=(name) value=[visit.field(name)]; } }
}

/// Links to the neighbours of a list's page, which keep the list's `filters`.
pub(super) fn pager(
    visit: &Visit,
    list: Page<'_>,
    filters: &[&str],
    newer: Option<&str>,
    older: Option<&str>,
) -> Markup {
    let link = |name: &str, cursor: &str| {
        let query = [visit.carried(filters), vec![(name, cursor)]].concat();
        visit.base.page_with(list, &query)
    };
    let is_paged = !visit.carried(&["after", "before"]).is_empty();
    html! {
        @if is_paged || older.is_some() {
            nav.pager aria-label="Pages" {
                // All that was on a later page can have been decided, and it then has no neighbours.
                @if is_paged { a.button href=(visit.base.page_with(list, &visit.carried(filters))) { "Newest" } }
                @if let Some(cursor) = newer { a.button rel="prev" href=(link("before", cursor)) { "Newer" } }
                @if let Some(cursor) = older { a.button rel="next" href=(link("after", cursor)) { "Older" } }
            }
        }
    }
}
