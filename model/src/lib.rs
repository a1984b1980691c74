//! The checked catalog, and the rules that give it meaning.
//!
//! The generator writes these types into its output as JSON, and the runtime
//! reads them back. Both then use this crate to validate, place and publish,
//! so what a build checks, what a tool list shows and what a call enforces
//! cannot drift apart.
//!
//! This crate is an implementation detail of `toolroute` and
//! `toolroute-codegen`, and has no stable API. Users check generated code in,
//! so a patch release may add a key to the JSON form, and may rename none.

// The fields mirror the catalog's keys, which docs/catalog.md describes.
#![allow(missing_docs)]

pub mod definition;
pub mod format;
pub mod headers;
pub mod job;
pub mod json;
#[cfg(feature = "json-schema")]
pub mod json_schema;
pub mod mask;
pub mod number;
pub mod output;
#[cfg(feature = "json-schema")]
pub mod overlap;
pub mod part;
pub mod pattern;
pub mod plan;
pub mod portable_pattern;
pub mod publish;
pub mod rewrite;
pub mod route;
pub mod safeguards;
pub mod schema;
#[cfg(feature = "search")]
pub mod search;
#[cfg(feature = "secrets")]
pub mod secrets;
pub mod tags;
pub mod time;
pub mod tree;
pub mod validate;
pub mod visible;
mod witness;
pub mod words;
pub mod yaml;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
