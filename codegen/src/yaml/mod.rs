//! YAML or JSON text as a tree that remembers positions.
//!
//! A scalar keeps its text as typed, so that its reader decides whether `1.10`
//! is a number. Aliases share their target, and count at its full size.

mod builder;
mod document;
mod events;
mod json;

pub use document::{Document, MAX_NESTING, MAX_NODES};
pub use events::parse;
pub use json::from_json;
pub use toolroute_model::tree::{Node, Scalar, Value};
