//! Arguments to a REST request, and back.

pub(crate) mod body;
pub(crate) mod input;
mod multipart;
mod pairs;
pub(crate) mod path;
pub(crate) mod read;
mod read_pairs;
mod text;
pub(crate) mod write;

use std::borrow::Cow;

use toolroute_model::json::Json;

/// How far `deepObject` nests.
const MAX_BRACKETS: usize = 16;

/// A value as text outside JSON: a string bare, and anything else as JSON spells it.
fn bare(json: Json<'_>) -> Cow<'_, str> {
    json.as_str().unwrap_or_else(|| {
        if json.is_container() {
            json.canonical()
        } else {
            json.text().into()
        }
    })
}
