//! Small parts that several pages use.

use std::time::{Duration, SystemTime};

use maud::{Markup, html};
use toolroute::{Operation, Sensitivity};

use super::address::Page;
use super::text::folded;
use super::visit::Visit;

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

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => counted(bytes as u64, "byte"),
        1000..999_500 => format!("{:.0} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// A state or an outcome. `word` is in snake case, and chooses the colour.
pub(super) fn badge(word: &str) -> Markup {
    html! { span.badge.(word) { (word.replace('_', " ")) } }
}

/// What the catalog says of an operation, beside its description.
pub(super) fn traits(operation: Option<Operation>) -> Markup {
    html! {
        @if let Some(operation) = operation {
            @match operation.sensitivity() {
                Sensitivity::Destructive => span.tag.destroys { "Destroys data" },
                Sensitivity::Read => span.tag { "Only reads" },
                _ => span.tag { "Changes data" },
            }
            @if operation.is_external() { span.tag { "Reaches outside" } }
        }
    }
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
    // A link can ask for an operation that has left the catalog.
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
    html! {
        @if newer.or(older).is_some() {
            nav.pager aria-label="Pages" {
                @if let Some(cursor) = newer { a.button rel="prev" href=(link("before", cursor)) { "Newer" } }
                @if let Some(cursor) = older { a.button rel="next" href=(link("after", cursor)) { "Older" } }
            }
        }
    }
}
