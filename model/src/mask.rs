//! Hides the values that a catalog marks `private`.

use crate::json::{Json, JsonType, Outline, quote};
use crate::schema::{Schema, Types};

/// What stands in for a private value.
pub const MASK: &str = "[private]";

/// Whether `schema`, or any branch of it, is marked `private`.
pub fn may_be_private(types: &Types, schema: &Schema) -> bool {
    schema.is_private(types)
        || schema
            .resolve(types)
            .branches()
            .iter()
            .any(|branch| may_be_private(types, branch))
}

/// Copies `json`, with each private value replaced by [`MASK`]. This recurses, so limit the nesting first.
///
/// A value is hidden if any branch of a union would hide it, and if no schema
/// knows it: a misspelt private argument is still private.
pub fn mask(types: &Types, schema: &Schema, json: Json<'_>) -> String {
    let mut out = String::with_capacity(json.text().len());
    write_masked(types, &[schema], json, &Outline::new(json), &mut out);
    out
}

fn write_masked(
    types: &Types,
    schemas: &[&Schema],
    json: Json<'_>,
    outline: &Outline,
    out: &mut String,
) {
    if schemas.is_empty() || schemas.iter().any(|schema| may_be_private(types, schema)) {
        return out.push_str(&quote(MASK));
    }
    let mut alternatives: Vec<&Schema> = schemas
        .iter()
        .flat_map(|schema| schema.alternatives(types))
        .collect();
    alternatives.retain(|schema| {
        json.is_null()
            || schema
                .kind
                .json_type()
                .is_none_or(|wanted| wanted == json.json_type())
    });
    alternatives.sort_unstable_by_key(|schema| std::ptr::from_ref(*schema));
    alternatives.dedup_by_key(|schema| std::ptr::from_ref(*schema));
    match json.json_type() {
        _ if alternatives.is_empty() => out.push_str(&quote(MASK)),
        JsonType::Array => {
            let schemas: Vec<_> = alternatives
                .iter()
                .map(|schema| schema.item_schema())
                .collect();
            out.push('[');
            for (index, item) in outline.items(json).enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_masked(types, &schemas, item, outline, out);
            }
            out.push(']');
        }
        JsonType::Object => {
            out.push('{');
            for (index, (key, value)) in outline.members(json).enumerate() {
                let name = key.as_str().unwrap_or_default();
                let schemas: Vec<_> = alternatives
                    .iter()
                    .filter_map(|schema| schema.member_schema(&name))
                    .collect();
                out.extend([if index == 0 { "" } else { "," }, &quote(&name), ":"]);
                write_masked(types, &schemas, value, outline, out);
            }
            out.push('}');
        }
        _ => out.push_str(json.text()),
    }
}
