//! The catalog's text inside Rust source, where it must stay text.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use serde::Serialize;
use toolroute_model::json::{Json, lay_out};
use toolroute_model::visible;

/// `value` as a raw string of JSON, laid out for reading.
pub fn json(value: &impl Serialize) -> Literal {
    let compact = serde_json::to_string(value).expect("the model has only string keys");
    // rustc refuses some hidden characters in source, since they can disguise code.
    let compact = visible::json(&compact, &[]);
    let mut laid_out = String::new();
    lay_out(Json::assume(&compact), 4, 100, &mut laid_out);
    // This can stand only inside a JSON string, where an escape means the same.
    let text = format!("r#\"{}\"#", laid_out.replace("\"#", "\"\\u0023"));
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

/// The same for an item that may have no description. It then shows its name, since a crate can forbid `missing_docs`.
pub fn docs_or_name(description: Option<&str>, name: &str) -> TokenStream {
    match description.filter(|text| !text.trim().is_empty()) {
        Some(text) => docs(Some(text)),
        None => docs(Some(&format!("`{name}`"))),
    }
}

/// `text` on one line of Markdown, with only its code spans left as markup.
pub fn markdown(text: &str) -> String {
    let keeps_code =
        text.matches('`').count().is_multiple_of(2) && !text.contains("``") && !text.contains('|');
    let mut escaped = String::with_capacity(text.len());
    let mut in_code = false;
    for word in visible::line(text).split_whitespace() {
        if !escaped.is_empty() {
            escaped.push(' ');
        }
        for character in word.chars() {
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
