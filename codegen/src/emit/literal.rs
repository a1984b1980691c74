//! The catalog's text inside Rust source, where it must stay text.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use serde::Serialize;
use toolroute_model::json::{Json, lay_out};

/// rustc refuses these in source, since they can disguise code.
fn changes_direction(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `value` as a raw string of JSON, laid out for reading.
pub fn json(value: &impl Serialize) -> Literal {
    let compact = serde_json::to_string(value).expect("the model has only string keys");
    let mut text = String::from("r#\"");
    let mut laid_out = String::new();
    lay_out(Json::assume(&compact), 4, 100, &mut laid_out);
    // Both can stand only inside a JSON string, where an escape means the same.
    for piece in laid_out
        .replace("\"#", "\"\\u0023")
        .split_inclusive(changes_direction)
    {
        match piece
            .char_indices()
            .next_back()
            .filter(|&(_, last)| changes_direction(last))
        {
            Some((end, last)) => text.extend([&piece[..end], &format!("\\u{:04x}", last as u32)]),
            None => text.push_str(piece),
        }
    }
    text.push_str("\"#");
    text.parse().expect("the text holds no `\"#`")
}

/// Doc comments that show `text`, and hold no doctest, link or markup.
pub fn docs(text: Option<&str>) -> TokenStream {
    let lines = text
        .unwrap_or_default()
        .trim()
        .lines()
        .map(|line| match markdown(line) {
            line if line.is_empty() => line,
            line => format!(" {line}"),
        });
    quote!(#(#[doc = #lines])*)
}

/// `text` on one line of Markdown, with only its code spans left as markup.
pub fn markdown(text: &str) -> String {
    let keeps_code =
        text.matches('`').count().is_multiple_of(2) && !text.contains("``") && !text.contains('|');
    let mut escaped = String::with_capacity(text.len());
    let mut in_code = false;
    for word in text.split_whitespace() {
        if !escaped.is_empty() {
            escaped.push(' ');
        }
        for character in word
            .chars()
            .filter(|&character| !character.is_control() && !changes_direction(character))
        {
            if character == '`' && keeps_code {
                in_code = !in_code;
            } else if !in_code
                && matches!(
                    character,
                    '\\' | '`' | '[' | ']' | '<' | '>' | '~' | '#' | '*' | '|' | '&'
                )
            {
                escaped.push('\\');
            }
            escaped.push(character);
        }
    }
    escaped
}
