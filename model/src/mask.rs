//! Hides the values that a catalog marks `private`.

use crate::json::{Json, quote};
use crate::rewrite::rewrite;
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
    rewrite(types, schema, json, |value| {
        let is_private = (value.declared.iter()).any(|schema| may_be_private(types, schema));
        (is_private || value.fitting.is_empty()).then(|| quote(MASK))
    })
}
