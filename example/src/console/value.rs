//! Shows a model's or a provider's data, with nothing in it that hides from the reader.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::value::RawValue;

/// The most data that is shown in one piece. As HTML it can be 25 times as large.
pub const MAX_SHOWN_BYTES: usize = 64 * 1024;

/// Controls, and what has no width or changes the direction of a line.
fn is_hidden(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(
            character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{feff}'
                | '\u{200b}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{fe00}'..='\u{fe0d}'
                | '\u{e0000}'..='\u{e01ef}'
        )
}

/// Text, with each hidden character named.
pub fn text(text: &str) -> Markup {
    html! {
        bdi.text {
            @for piece in text.split_inclusive(is_hidden) {
                (piece.trim_end_matches(is_hidden))
                @if let Some(hidden) = piece.chars().next_back().filter(|&last| is_hidden(last)) {
                    mark { (format!("U+{:04X}", u32::from(hidden))) }
                }
            }
        }
    }
}

/// One part of a long text. Parts are numbered from 0, and together they are the whole text.
pub fn part(whole: &str, number: usize) -> Markup {
    let start = |number: usize| whole.floor_char_boundary(number.saturating_mul(MAX_SHOWN_BYTES));
    html! { code { (text(&whole[start(number)..start(number.saturating_add(1))])) } }
}

/// JSON as nested lists, or just its start if it is long. Numbers keep their digits.
pub fn json(json: &str) -> Markup {
    if json.len() > MAX_SHOWN_BYTES {
        return html! { (part(json, 0)) p.quiet { "This is the start of " (json.len()) " bytes." } };
    }
    let members = serde_json::from_str::<BTreeMap<String, &RawValue>>(json).unwrap_or_default();
    let items = serde_json::from_str::<Vec<&RawValue>>(json).unwrap_or_default();
    let string = serde_json::from_str::<String>(json).unwrap_or_default();
    html! {
        @if !members.is_empty() {
            dl.data { @for (name, value) in &members { dt { (text(name)) } dd { (self::json(value.get())) } } }
        } @else if !items.is_empty() {
            ul.data { @for item in &items { li { (self::json(item.get())) } } }
        } @else if !string.is_empty() {
            (text(&string))
        } @else {
            code { (text(json)) }
        }
    }
}
