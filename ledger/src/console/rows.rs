//! Actions and operations as rows of a list, each with enough to tell it from the next.

use maud::{Markup, html};
use serde_json::Value;
use toolroute::__private::ledger::definition_of;
use toolroute::Operation;
use toolroute::agent::Action;
use toolroute_model::mask::MASK;

use super::address::Page;
use super::masked::Masked;
use super::problem::Problem;
use super::standing::{rejection, word};
use super::text::brief;
use super::visit::Visit;
use super::widgets::{badge, counted, time};
use crate::audit::Summary;

const MAX_GIST_ARGUMENTS: usize = 8;
/// A longer id or digest is shown by its two ends.
const MAX_TOKEN_BYTES: usize = 24;

pub(super) async fn actions(visit: &Visit, actions: &[Action]) -> Result<Markup, Problem> {
    let mut rows = Vec::new();
    for action in actions {
        let proposal = action.proposal();
        let masked = Masked::of(&visit.settings, proposal).await?;
        rows.push(html! {
            li {
                div.title {
                    a href=(visit.base.page(Page::Action(action.id()))) { (proposal.operation) }
                    (badge(word(action)))
                    @if let Some(code) = rejection(action) { code { (code) } }
                    span.when { (time(proposal.at)) }
                }
                @if let Some(purpose) = &masked.purpose { p { (brief(purpose, 120)) } }
                (gist(masked.arguments.as_ref(), visit.settings.operation(&proposal.operation)))
                p.facts { span { "Proposed by " (brief(proposal.principal.id(), 60)) } (short_id(action.id())) }
            }
        });
    }
    Ok(html! { ul.rows { @for row in rows { (row) } } })
}

pub(super) fn operations(visit: &Visit, operations: &[Summary]) -> Markup {
    html! {
        ul.rows { @for operation in operations {
            li {
                div.title {
                    a href=(visit.base.page(Page::Operation(&operation.id))) { (operation.name) }
                    (badge(operation.state.as_str()))
                    span.when { (time(operation.created_at)) }
                }
                @if let Some(purpose) = &operation.purpose { p { (brief(purpose, 120)) } }
                (gist(operation.arguments.as_ref(), visit.settings.operation(&operation.name)))
                p.facts {
                    span { "By " (brief(&operation.principal, 60)) ", through " (channel(&operation.channel)) }
                    @if let Some(approver) = &operation.approver { span { "Granted by " (brief(approver, 60)) } }
                    @if operation.attempt_count > 1 { span { (counted(operation.attempt_count, "attempt")) } }
                    @if let Some(reference) = &operation.reference { span { "Reference " (brief(reference, 60)) } }
                    (short_id(&operation.id))
                }
            }
        } }
    }
}

pub(super) fn channel(word: &str) -> &str {
    match word {
        "rest" => "REST",
        "mcp" => "MCP",
        "agent" => "the agent",
        other => other,
    }
}

/// The random end of an id, which differs even between calls that are otherwise the same.
fn short_id(id: &str) -> Markup {
    html! { code title=(id) { "…" (id[id.floor_char_boundary(id.len().saturating_sub(6))..]) } }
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
