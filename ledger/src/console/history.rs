//! An action's events, in sentences.

use maud::{Markup, html};
use toolroute::__private::codes::{LATE_RESULT, RECONCILED};
use toolroute::agent::{Action, Event, EventKind};

use super::text::text;
use super::widgets::{badge, time};

/// A caller can add events by retrying, so only this many are shown from each end.
const SHOWN_AT_EACH_END: usize = 50;

pub(super) fn history(action: &Action) -> Markup {
    let proposal = action.proposal();
    let (first, rest) = (action.events()).split_at(action.events().len().min(SHOWN_AT_EACH_END));
    let (middle, last) = rest.split_at(rest.len().saturating_sub(SHOWN_AT_EACH_END));
    let lines = |events: &[Event]| html! { @for event in events { li { (time(event.at)) span { (happening(&event.kind)) } } } };
    html! {
        h2 { "History of the action" }
        ol.history {
            li { (time(proposal.at)) span { "Proposed by " (text(proposal.principal.id())) } }
            (lines(first))
            @if let Some(event) = middle.first() { li { (time(event.at)) span { "Events not shown: " (middle.len()) } } }
            (lines(last))
        }
    }
}

fn happening(kind: &EventKind) -> Markup {
    html! {
        @match kind {
            EventKind::Granted { person, interface, expires } => {
                "Granted by " (text(person)) " through the " (interface) ", until " (time(*expires))
            }
            EventKind::Refused { person, interface } => { "Refused by " (text(person)) " through the " (interface) }
            EventKind::Replaced => "Replaced by a new proposal",
            EventKind::Blocked { code } if code == "call_deferred" => "The agent's call got no final outcome",
            EventKind::Blocked { code } if code == "call_answered" => "The agent called again, and got the outcome",
            EventKind::Blocked { code } => { "Stopped before anything was sent: " code { (code) } }
            EventKind::Started { .. } => "Attempt started",
            EventKind::Ended { outcome, code: Some(code), .. } if code == RECONCILED || code == LATE_RESULT => {
                "Its operation was later found to be " (badge(outcome.as_str()))
            }
            EventKind::Ended { outcome, code, replayed } => {
                "Attempt ended " (badge(outcome.as_str()))
                @if let Some(code) = code { " " code { (code) } }
                @if *replayed { " with the stored answer" }
            }
            _ => "An event that this console does not know",
        }
    }
}
