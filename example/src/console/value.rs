//! Shows a model's or a provider's data whole, with nothing in it that hides from the reader.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::value::RawValue;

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

/// JSON as nested lists. Numbers keep their digits.
pub fn json(json: &str) -> Markup {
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
