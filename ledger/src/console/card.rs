//! A pending action as its approver sees it. This is the only view with private values in the clear.

use maud::{Markup, html};
use serde_json::Value;
use toolroute::agent::Action;

use super::address::{Form, Page};
use super::call::{Masked, Seen};
use super::data::{self, ROOM, Shown, brief, size, text};
use super::history::word;
use super::layout::{badge, span, stated, time, traits};
use super::lists::gist;
use super::precedents::Precedents;
use super::visit::{Problem, Visit};
use crate::record::digest::digest;
use crate::record::json;

/// Where a card stands, which decides how much it shows.
pub(super) enum Place<'a> {
    /// Among others, which share this many bytes.
    List(&'a mut usize),
    /// On the action's own page. With a number, it shows that part of the exact JSON, from 1.
    Page(Option<usize>),
}

/// An action, with what its card says beside the arguments.
pub(super) struct Card<'a> {
    action: &'a Action,
    masked: Masked,
    pub seen: Seen,
    precedents: Precedents,
}

impl<'a> Card<'a> {
    /// Asks the API for its names, which can be slow.
    pub(super) async fn prepare(visit: &Visit, action: &'a Action) -> Result<Self, Problem> {
        let proposal = action.proposal();
        let masked = Masked::of(visit, proposal).await?;
        let seen = Seen::now(visit, &proposal.operation, masked.subject.as_ref()).await;
        Ok(Self {
            action,
            masked,
            seen,
            precedents: Precedents::of(visit, action).await?,
        })
    }

    /// Its forms carry this, so that a grant counts only while the names and the earlier runs are those that were on the card.
    pub(super) fn digest(&self) -> String {
        let seen = self.seen.to_json();
        digest(
            self.precedents
                .runs
                .iter()
                .chain([&seen])
                .map(String::as_bytes),
        )
    }
}

pub(super) fn show(visit: &Visit, card: &Card<'_>, place: Place<'_>) -> Markup {
    let Card {
        action,
        masked,
        seen,
        precedents,
    } = card;
    let (proposal, id) = (action.proposal(), action.id());
    let operation = visit.settings.tool(&proposal.operation);
    let exact = proposal.arguments.as_deref().unwrap_or("null");
    let shown = data::arguments(exact, operation);
    let address = visit.base.page(Page::Action(id));
    let heading = html! {
        div.title {
            @match place {
                Place::List(_) => h3 { a href=(address) { (proposal.operation) } },
                Place::Page(_) => { h1 { (proposal.operation) } (badge(word(action))) }
            }
            (traits(operation))
            span.when { (time(proposal.at)) }
        }
        (seen.description())
        (precedents.notices)
    };
    let proof = html! { input type="hidden" name="seen" value=(card.digest()); };
    let refuse = visit.form(Form::Refuse(id), html! { (proof) button { "Refuse" } });
    let texts = [&masked.purpose, &masked.task, &proposal.request];
    let bytes = shown.bytes + texts.into_iter().flatten().map(String::len).sum::<usize>();
    let arguments = match place {
        // This card has no Grant button, because it does not show what would be sent.
        Place::List(room) if shown.is_cut || bytes > *room => {
            return html! {
                article.card {
                    (heading)
                    dl { (seen.rows()) }
                    @if let Some(purpose) = &masked.purpose { p { (brief(purpose, 200)) } }
                    (gist(masked.arguments.as_ref(), operation))
                    div.buttons {
                        a.button.primary href=(address) { "Read it and decide" }
                        (refuse)
                        span.quiet { "It has " (size(exact.len())) ", more than this page has room for." }
                    }
                }
            };
        }
        Place::List(room) => {
            *room -= bytes;
            laid_out(&address, shown)
        }
        Place::Page(None) => laid_out(&address, shown),
        Place::Page(Some(part)) => in_parts(&address, exact, part),
    };
    html! {
        article.card {
            (heading)
            dl {
                (seen.rows())
                (stated("Stated purpose", masked.purpose.as_deref()))
                (stated("Task", masked.task.as_deref()))
                dt { "Proposed by" } dd { (text(proposal.principal.id())) }
                @if let Some(expiry) = proposal.expires { dt { "Waits until" } dd { (time(expiry)) } }
                @if let Some(request) = proposal.request.as_deref().and_then(json::parse) { (request_rows(&request)) }
            }
            p.caption { "Exactly this will be sent" }
            (arguments)
            div.buttons {
                (visit.form(Form::Grant(id), html! { (proof) button.primary { "Grant" } }))
                (refuse)
                span.quiet { "A grant covers this exact call, once, for " (span(visit.settings.grants_last_for)) ". It runs when its caller repeats it." }
            }
        }
    }
}

/// What the grant of a REST or MCP call binds beside its arguments.
fn request_rows(request: &Value) -> Markup {
    let route = request["route"].as_str().unwrap_or_default();
    let mut path = serde_json::Map::new();
    for pair in request["path"].as_array().into_iter().flatten() {
        path.insert(pair[0].as_str().unwrap_or_default().into(), pair[1].clone());
    }
    let (path, supplied, body) = (Value::from(path), &request["values"], &request["body"]);
    let has_members = |value: &Value| value.as_object().is_some_and(|members| !members.is_empty());
    html! {
        dt { "Request" } dd { code { (text(route)) } }
        @for (label, value) in [("In its path", &path), ("Also sent", supplied), ("Body", body)] {
            @if has_members(value) { dt { (label) } dd { (data::value(value)) } }
        }
    }
}

fn laid_out(address: &str, shown: Shown) -> Markup {
    let link = html! { a href={ (address) "?part=1" } { "Read the exact JSON" } };
    html! {
        div.exact { (shown.markup) }
        @if shown.is_cut {
            p.notice.doubt { strong { "Not all of it fits here, and a grant covers all of it." } " " (link) }
        } @else if shown.has_files {
            p.quiet { "A file is shown by its size. " (link) }
        }
    }
}

fn in_parts(address: &str, exact: &str, part: usize) -> Markup {
    let parts = exact.len().div_ceil(ROOM).max(1);
    let part = part.clamp(1, parts);
    html! {
        p.links {
            strong { "This is part " (part) " of " (parts) ". A grant covers every part." }
            @if part > 1 { a href={ (address) "?part=" (part - 1) } { "Previous part" } }
            @if part < parts { a href={ (address) "?part=" (part + 1) } { "Next part" } }
            a href=(address) { "Back to the summary" }
        }
        div.exact.scroll tabindex="0" { (data::part(exact, part - 1)) }
    }
}
