//! Hides the values that a catalog marks `private`.

use crate::json::{Json, JsonType, ObjectWriter};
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

/// `json`, whose nesting is limited, with each private value replaced by [`MASK`].
///
/// A value is hidden if any branch of a union would hide it, and if no schema
/// knows it: a misspelt private argument is still private.
pub fn mask(types: &Types, schema: &Schema, json: Json<'_>) -> String {
    mask_by_all(types, &[schema], json)
}

fn mask_by_all(types: &Types, schemas: &[&Schema], json: Json<'_>) -> String {
    if schemas.is_empty() || schemas.iter().any(|schema| may_be_private(types, schema)) {
        return crate::json::quote(MASK);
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
                .is_none_or(|own| own == json.json_type())
    });
    alternatives.sort_unstable_by_key(|schema| std::ptr::from_ref(*schema));
    alternatives.dedup_by_key(|schema| std::ptr::from_ref(*schema));
    match json.json_type() {
        _ if alternatives.is_empty() => crate::json::quote(MASK),
        JsonType::Array => {
            let schemas: Vec<_> = alternatives
                .iter()
                .map(|schema| schema.item_schema())
                .collect();
            let items: Vec<_> = json
                .items()
                .map(|item| mask_by_all(types, &schemas, item))
                .collect();
            format!("[{}]", items.join(","))
        }
        JsonType::Object => {
            let mut object = ObjectWriter::default();
            for (key, value) in json.members() {
                let name = key.as_str().unwrap_or_default();
                let schemas: Vec<_> = alternatives
                    .iter()
                    .filter_map(|schema| schema.member_schema(&name))
                    .collect();
                object.member(&name, &mask_by_all(types, &schemas, value));
            }
            object.finish()
        }
        _ => json.text().to_owned(),
    }
}
