//! Shows someone else's text, with nothing in it that hides from the reader.

use maud::{Markup, html};
use toolroute_model::visible;

/// A longer text is folded,
const MAX_OPEN: Extent = Extent {
    characters: 1000,
    lines: 16,
};
/// and this much of it stays in view.
const LEAD: Extent = Extent {
    characters: 400,
    lines: 8,
};

struct Extent {
    characters: usize,
    lines: usize,
}

/// The page draws line breaks and tabs.
fn is_hidden(character: char) -> bool {
    visible::is_hidden(character) && !matches!(character, '\n' | '\t')
}

/// Text, with each hidden character named. CRLF is a plain line break.
pub(super) fn text(text: &str) -> Markup {
    html! {
        bdi.text {
            @for piece in text.replace("\r\n", "\n").split_inclusive(is_hidden) {
                (piece.trim_end_matches(is_hidden))
                @if let Some(hidden) = piece.chars().next_back().filter(|&last| is_hidden(last)) {
                    mark { (format!("U+{:04X}", u32::from(hidden))) }
                }
            }
        }
    }
}

/// The same, with the end of a long text behind a fold.
pub(super) fn folded(whole: &str) -> Markup {
    if end_of(whole, &MAX_OPEN) == whole.len() {
        return text(whole);
    }
    let (lead, rest) = whole.split_at(end_of(whole, &LEAD));
    html! {
        (text(lead))
        details {
            summary { "Show " (rest.chars().count()) " more characters" }
            div.scroll tabindex="0" { (text(rest)) }
        }
    }
}

/// The start of a text, for one line of a list.
pub(super) fn brief(whole: &str, characters: usize) -> Markup {
    let end = end_of(
        whole,
        &Extent {
            characters,
            lines: 1,
        },
    );
    html! { (text(&whole[..end])) @if end < whole.len() { "…" } }
}

/// Where the start of `text` that fits `extent` ends. It is never inside a CRLF.
fn end_of(text: &str, extent: &Extent) -> usize {
    let limit = (text.char_indices().nth(extent.characters)).map_or(text.len(), |(at, _)| at);
    let mut breaks = text[..limit].match_indices('\n');
    let end = breaks.nth(extent.lines - 1).map_or(limit, |(at, _)| at);
    end - usize::from(text[..end].ends_with('\r') && text[end..].starts_with('\n'))
}
