//! Schemas as lines of a catalog, for a message's reader to paste.

use toolroute_model::json::{Json, JsonType, quote};
use toolroute_model::schema::{Kind, Schema};

const WIDTH: usize = 100;

/// `name: schema`, on one line where that fits.
pub(super) fn entry(name: &str, schema: &Schema) -> String {
    let mut schema = schema.clone();
    schema.from = schema.from.map(|id| format!("key.{id}"));
    let mut json = serde_json::to_string(&schema).unwrap_or_default();
    if schema.kind == Kind::Any && json == "{}" {
        json = quote("any");
    }
    block(name, Json::assume(&json), Role::Schema, 0)
}

/// `text`, with each line indented by `spaces`.
pub(super) fn indent(text: &str, spaces: usize) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| format!("{:spaces$}{line}", ""))
        .collect();
    lines.join("\n")
}

/// What a piece of a schema's JSON form is, which decides how it may be shortened.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Schema,
    /// The value of `properties`, `oneOf` or `anyOf`.
    Schemas,
    Value,
}

impl Role {
    fn of_member(self, key: &str) -> Self {
        match (self, key) {
            (Self::Schemas, _) | (Self::Schema, "items" | "additionalProperties") => Self::Schema,
            (Self::Schema, "properties" | "oneOf" | "anyOf") => Self::Schemas,
            _ => Self::Value,
        }
    }
}

/// An object's members. The JSON form leaves out `type: any`, which a catalog has to state.
fn pairs(json: Json<'_>, role: Role) -> Vec<(String, Json<'_>)> {
    let key = |key: Json<'_>| key.as_str().unwrap_or_default().into_owned();
    let mut pairs: Vec<_> = json
        .members()
        .map(|(name, value)| (key(name), value))
        .collect();
    let gives_type =
        |name: &str| ["type", "enum", "const", "oneOf", "anyOf", "fixed"].contains(&name);
    if role == Role::Schema && !pairs.iter().any(|(name, _)| gives_type(name)) {
        pairs.insert(0, ("type".to_owned(), Json::assume(r#""any""#)));
    }
    pairs
}

fn block(name: &str, json: Json<'_>, role: Role, depth: usize) -> String {
    let line = format!("{}: {}", scalar(name), flow(json, role));
    if line.len() + 2 * depth <= WIDTH || json.json_type() != JsonType::Object {
        return line;
    }
    let lines: Vec<_> = (pairs(json, role).into_iter())
        .map(|(key, value)| block(&key, value, role.of_member(&key), depth + 1))
        .collect();
    format!("{}:\n{}", scalar(name), indent(&lines.join("\n"), 2))
}

fn flow(json: Json<'_>, role: Role) -> String {
    match json.json_type() {
        JsonType::Object => match &pairs(json, role)[..] {
            [] => "{}".to_owned(),
            [(key, word)] if role == Role::Schema && key == "type" => flow(*word, Role::Value),
            pairs => {
                let pair = |(key, value): &(String, Json<'_>)| {
                    format!("{}: {}", scalar(key), flow(*value, role.of_member(key)))
                };
                format!(
                    "{{ {} }}",
                    pairs.iter().map(pair).collect::<Vec<_>>().join(", ")
                )
            }
        },
        JsonType::Array => {
            let items: Vec<_> = json
                .items()
                .map(|item| flow(item, role.of_member("")))
                .collect();
            format!("[{}]", items.join(", "))
        }
        _ => json
            .as_str()
            .map_or(json.text().to_owned(), |text| scalar(&text)),
    }
}

/// `text`, in quotes unless YAML reads it as the same text without them.
pub(super) fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && (text.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && !["true", "false", "null"].contains(&text.to_ascii_lowercase().as_str());
    if is_plain {
        text.to_owned()
    } else {
        quote(text)
    }
}
