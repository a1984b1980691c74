//! The tokens of well-formed JSON, passed to the tree's builder.

use toolroute_model::json::Json;
use toolroute_model::tree::Value;

use super::builder::{Builder, Collection, Fallible};
use super::document::Document;
use crate::diagnostic::Span;

/// Builds the tree of `json`, which is a part of `source`, much faster than the YAML parser would.
pub fn from_json(source: &str, json: Json<'_>) -> Document {
    let mut builder = Builder::new(0);
    let read = read(source, json, &mut builder);
    builder.finish(read)
}

fn read(source: &str, json: Json<'_>, builder: &mut Builder) -> Fallible<()> {
    json.tokens().try_for_each(|token| {
        let start = token.as_ptr().addr() - source.as_ptr().addr();
        let span = Span {
            start,
            end: start + token.len(),
        };
        match token {
            "[" | "{" => builder.open(span, 0),
            "]" => builder.close(Collection::Sequence, span),
            "}" => builder.close(Collection::Mapping, span),
            _ if !token.starts_with('"') => builder.scalar(Value::Plain(token.into()), span, 0),
            _ => {
                // Half of a surrogate pair is no text, and stays as it was spelt.
                let text = Json::assume(token).as_str();
                let text = text.unwrap_or(token[1..token.len() - 1].into());
                builder.scalar(Value::Quoted(text.into()), span, 0)
            }
        }
    })
}
