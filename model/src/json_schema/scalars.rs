//! Strings, numbers and listed values.

use std::collections::HashSet;

use super::converter::Converter;
use super::document::Document;
use super::lookup::Lookup;
use super::parts::{self, Part};
use crate::format::Format;
use crate::json::{self, Json, JsonType, Literal};
use crate::number::Number;
use crate::schema::{Kind, Schema, Types};
use crate::tree::Node;
use crate::validate::Validator;

/// The tightest `min…` and `max…` of a length or a count; `None` if they cross.
pub fn sizes(parts: &[Part<'_>], noun: &str) -> Option<(Option<u64>, Option<u64>)> {
    let all = |side: &str| -> Vec<u64> {
        let key = format!("{side}{noun}");
        parts::values(parts, &key).filter_map(Node::count).collect()
    };
    let least = all("min").into_iter().max().filter(|&least| least > 0);
    let most = all("max").into_iter().min();
    most.is_none_or(|most| least <= Some(most))
        .then_some((least, most))
}

fn has_word(parts: &[Part<'_>], key: &str, word: &str) -> bool {
    parts.iter().any(|part| part.node.word(key) == Some(word))
}

fn is_binary(parts: &[Part<'_>]) -> bool {
    let has = |key| parts::values(parts, key).next().is_some();
    has_word(parts, "format", "binary")
        || has_word(parts, "contentEncoding", "binary")
        || has_word(parts, "type", "file")
        || has("contentMediaType") && !has("contentEncoding")
}

/// Whether a schema describes a file's bytes.
pub fn is_file<'d>(document: &Document<'d>, schema: Option<&'d Node>) -> bool {
    is_binary(&parts::flatten(document, schema.as_slice(), &[]).unwrap_or_default())
}

/// Whether the schema means one thing in JSON, and another in a body that carries bytes.
pub fn is_encoded(parts: &[Part<'_>]) -> bool {
    is_binary(parts) || has_word(parts, "format", "byte")
}

/// The schema of just these values; `None` if there are none.
pub fn enumeration(mut values: Vec<Literal>) -> Option<Schema> {
    let mut seen = HashSet::new();
    values.retain(|value| seen.insert(value.text().to_owned()));
    let nullable = values.len() > 1 && seen.contains("null");
    values.retain(|value| !nullable || !value.json().is_null());
    let mut schema = Schema {
        nullable,
        ..Schema::default()
    };
    match values.len() {
        0 => return None,
        1 => schema.constant = values.pop(),
        _ => schema.values = values,
    }
    Some(schema)
}

pub fn null() -> Schema {
    Schema {
        constant: Literal::new(Json::NULL).ok(),
        ..Schema::default()
    }
}

/// The union of `branches`. It is `None` for no branch, and the branch itself for one.
pub fn any_of(mut branches: Vec<Schema>) -> Option<Schema> {
    match branches.len() {
        0 | 1 => branches.pop(),
        _ => Some(Schema {
            any_of: branches,
            ..Schema::default()
        }),
    }
}

fn range_of(format: &str) -> Option<(i128, i128)> {
    let bits = format.trim_start_matches('u').strip_prefix("int")?;
    let bits = ["8", "16", "32"]
        .contains(&bits)
        .then(|| bits.parse::<u32>().ok())??;
    let least = if format.starts_with('u') {
        0
    } else {
        -(1 << (bits - 1))
    };
    Some((least, least + (1 << bits) - 1))
}

/// The tightest of `key` and its exclusive form, and whether that is exclusive.
fn bound(parts: &[Part<'_>], key: &str, exclusive: &str, is_lower: bool) -> Option<(Number, bool)> {
    let stated = parts.iter().flat_map(|part| {
        let number = |key| part.node.get(key).and_then(Node::number);
        // OpenAPI 3.0 has a flag where 3.1 has a number.
        let plain = number(key).map(|number| (number, part.node.is(exclusive)));
        plain
            .into_iter()
            .chain(number(exclusive).map(|number| (number, true)))
    });
    stated.reduce(|one, other| {
        let is_tighter = if other.0 == one.0 {
            other.1
        } else {
            (other.0 > one.0) == is_lower
        };
        if is_tighter { other } else { one }
    })
}

/// The keywords that could rule out a listed array or object.
const CONTAINER_RULES: [&str; 9] = [
    "items",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "required",
    "additionalProperties",
    "minProperties",
    "maxProperties",
];

impl<'d> Converter<'_, 'd> {
    /// The values that every `enum` and `const` lists and the other keywords admit.
    pub(super) fn listed(
        &mut self,
        parts: &[Part<'d>],
        types: Option<&[&str]>,
        at: &str,
    ) -> Option<Vec<Literal>> {
        let is_text =
            types.is_some_and(|types| types.iter().all(|word| ["string", "null"].contains(word)));
        let mut adds_null = false;
        let lists = parts.iter().filter_map(|part| {
            let nodes = match part.node.get("const") {
                Some(node) => std::slice::from_ref(node),
                None => part.node.get("enum")?.items(),
            };
            if nodes.is_empty() {
                self.notes.loosen(at, "an empty `enum` is not enforced");
                return None;
            }
            // YAML authors write `enum: [1.0, true]` for strings.
            let read = |node: &Node| match node.text() {
                Some(text) if is_text && !node.is_null() => {
                    Literal::new(Json::assume(&json::quote(text))).ok()
                }
                _ => node.literal(),
            };
            let mut values: Vec<_> = nodes.iter().filter_map(read).collect();
            if parts::is_nullable(part.node) && !nodes.iter().any(Node::is_null) {
                adds_null = true;
            }
            values.extend(Literal::new(Json::NULL).ok().filter(|_| part.nullable));
            Some(values)
        });
        let mut values = lists.reduce(|mut one, other| {
            let other: HashSet<_> = other.iter().map(Literal::text).collect();
            one.retain(|value| other.contains(value.text()));
            one
        })?;
        // Beside a list, a `format` only describes the listed values, so it needs no note.
        let notes = std::mem::take(&mut self.notes);
        let has = |word| types.is_none_or(|types| types.contains(&word));
        let string = has("string").then(|| self.string(parts, at)).flatten();
        let number = (has("number") || has("integer"))
            .then(|| self.number(Kind::Number, parts, at))
            .flatten();
        self.notes = notes;
        let lacks_pattern = string.as_ref().is_some_and(|own| own.pattern.is_none());
        let has_container = values.iter().any(|value| value.json().is_container());
        let unapplied = (lacks_pattern.then_some("pattern").into_iter())
            .chain(CONTAINER_RULES.into_iter().filter(|_| has_container))
            .find(|key| !self.is_response && parts.iter().any(|part| part.node.has(key)));
        if let Some(key) = unapplied {
            (self.notes).loosen(
                at,
                format!("the `{key}` beside its listed values is not enforced"),
            );
        }
        let no_types = Types::new();
        let fits = |schema: &Option<Schema>, json| {
            schema
                .as_ref()
                .is_some_and(|schema| Validator::new(&no_types).fits(schema, json))
        };
        let kept: Vec<_> = values
            .iter()
            .map(|value| match value.json().json_type() {
                JsonType::String => fits(&string, value.json()),
                JsonType::Number => {
                    fits(&number, value.json())
                        && (has("number") || Number::is_plain_integer(value.text()))
                }
                JsonType::Null => has("null"),
                JsonType::Boolean => has("boolean"),
                JsonType::Array => has("array"),
                JsonType::Object => has("object"),
            })
            .collect();
        if !values.is_empty() && !kept.contains(&true) && parts.len() == 1 {
            self.notes.loosen(
                at,
                "no listed value has the stated type, so the list is not enforced",
            );
            return None;
        }
        let mut kept = kept.into_iter();
        values.retain(|_| kept.next() == Some(true));
        if adds_null && !self.is_response && values.iter().any(|value| value.json().is_null()) {
            self.notes.loosen(
                at,
                "null is admitted, as `nullable` says and `enum` does not",
            );
        }
        Some(values)
    }

    pub(super) fn string(&mut self, parts: &[Part<'d>], at: &str) -> Option<Schema> {
        let mut unenforced = Vec::new();
        let mut schema = Schema::of(Kind::String);
        if self.carries_bytes && is_binary(parts) {
            schema.kind = Kind::Bytes;
            // These count bytes, and a catalog's would count base64.
            for key in ["minLength", "maxLength", "pattern"] {
                unenforced.extend(parts::values(parts, key).map(|node| (key, node)));
            }
            // A whole body has its own media type, and a part does not get this one.
            let part_types = parts::values(parts, "contentMediaType")
                .filter(|node| !at.is_empty() && node.text() != Some("application/octet-stream"));
            unenforced.extend(part_types.map(|node| ("contentMediaType", node)));
            self.describe_unenforced(&mut schema, unenforced, at);
            return Some(schema);
        }
        (schema.min_length, schema.max_length) = sizes(parts, "Length")?;
        for node in parts::values(parts, "pattern").filter(|_| !self.is_response) {
            let Some(source) = node.text() else { continue };
            match self.patterns.compile(source) {
                Ok(pattern)
                    if schema
                        .pattern
                        .as_ref()
                        .is_none_or(|first| *first == pattern) =>
                {
                    schema.pattern = Some(pattern);
                }
                _ => unenforced.push(("pattern", node)),
            }
        }
        for node in parts::values(parts, "format") {
            let word = node.text().unwrap_or_default();
            match Format::from_word(word).filter(|&format| format != Format::Uint64) {
                Some(format) if schema.format.is_none_or(|first| first == format) => {
                    schema.format = Some(format)
                }
                _ if word == "password" => schema.private = true,
                _ if word == "byte" && !self.carries_bytes && schema.pattern.is_none() => {
                    schema.kind = Kind::Bytes
                }
                _ if word.is_empty() || word == "string" => {}
                _ => unenforced.push(("format", node)),
            }
        }
        for key in ["contentEncoding", "contentMediaType"] {
            unenforced.extend(parts::values(parts, key).map(|node| (key, node)));
        }
        self.describe_unenforced(&mut schema, unenforced, at);
        Some(schema)
    }

    pub(super) fn number(&mut self, kind: Kind, parts: &[Part<'d>], at: &str) -> Option<Schema> {
        let mut schema = Schema::of(kind);
        let mut lower = bound(parts, "minimum", "exclusiveMinimum", true);
        let mut upper = bound(parts, "maximum", "exclusiveMaximum", false);
        let mut unenforced = Vec::new();
        for key in ["minimum", "maximum"] {
            let unreadable =
                parts::values(parts, key).filter(|node| node.number().is_none() && !node.is_null());
            unenforced.extend(unreadable.map(|node| (key, node)));
        }
        for node in parts::values(parts, "multipleOf") {
            match node.number().filter(|&step| step > Number::Integer(0)) {
                Some(step) if schema.multiple_of.is_none_or(|first| first == step) => {
                    schema.multiple_of = Some(step)
                }
                _ => unenforced.push(("multipleOf", node)),
            }
        }
        for node in parts::values(parts, "format") {
            let word = node.text().unwrap_or_default();
            if let Some((least, most)) = range_of(word) {
                let (least, most) = (Number::Integer(least), Number::Integer(most));
                lower = lower
                    .filter(|(own, _)| *own >= least)
                    .or(Some((least, false)));
                upper = upper
                    .filter(|(own, _)| *own <= most)
                    .or(Some((most, false)));
            } else if ["uint64", "uint", "usize"].contains(&word) && schema.kind == Kind::Integer {
                schema.format = Some(Format::Uint64);
            } else if !["int64", "int", "integer", "double", "float", ""].contains(&word) {
                unenforced.push(("format", node));
            }
        }
        if let Some(((least, is_open), (most, is_also_open))) = lower.zip(upper)
            && (least > most || least == most && (is_open || is_also_open))
        {
            return None;
        }
        let side = |bound: Option<(Number, bool)>, exclusive| {
            bound
                .filter(|bound| bound.1 == exclusive)
                .map(|bound| bound.0)
        };
        (schema.minimum, schema.exclusive_minimum) = (side(lower, false), side(lower, true));
        (schema.maximum, schema.exclusive_maximum) = (side(upper, false), side(upper, true));
        // As a float, because JavaScript writes the greatest i64 as 9223372036854776000.
        let passes_i64 = upper.is_some_and(|(most, _)| most.as_f64() > i64::MAX as f64);
        if schema.kind == Kind::Integer && schema.format.is_none() && passes_i64 {
            let unsigned = Schema {
                format: Some(Format::Uint64),
                ..schema.clone()
            };
            schema = match lower {
                Some((least, _)) if least >= Number::Integer(0) => unsigned,
                _ => any_of(vec![schema, unsigned])?,
            };
        }
        if schema.format.is_some() && schema.minimum == Some(Number::Integer(0)) {
            schema.minimum = None;
        }
        self.describe_unenforced(&mut schema, unenforced, at);
        Some(schema)
    }
}
