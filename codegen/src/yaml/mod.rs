//! YAML or JSON text as a tree that remembers positions.
//!
//! A scalar keeps its text as typed, so that its reader decides whether `1.10`
//! is a number. Aliases share their target, and count at its full size.

mod builder;
mod events;
mod json;
mod tree;

pub use events::parse;
pub use json::from_json;
pub use tree::{Document, MAX_NESTING, MAX_NODES, Node, Scalar, Value};
