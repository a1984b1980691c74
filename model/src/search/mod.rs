//! Ranks a catalog's operations for a query, by their words alone.
//!
//! A server's `search_tools` and `toolroute check --search` both rank here, so an author sees what
//! a model would find.

mod fields;
mod ids;
mod index;
mod synonyms;
mod terms;

pub use index::{Hit, Index};

/// How many tools a search gives, unless it asks for another number.
pub const DEFAULT_LIMIT: usize = 5;
/// The longest query, in characters. It bounds the work of one search.
pub const MAX_QUERY_CHARS: usize = 1000;
