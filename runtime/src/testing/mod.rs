//! Checks that you run on your own API, to prove that no tool bypasses it.
//!
//! - [`Coverage`] calls every operation for every scope, with arguments that it
//!   builds from the catalog. It needs no edit when an operation is added.
//! - [`Parity`] makes one call through REST and through MCP, and compares the
//!   answers and the resulting state.

mod arguments;
mod callers;
mod calls;
mod coverage;
mod difference;
mod findings;
mod marked;
mod outputs;
mod parity;

pub use coverage::{Coverage, Covered};
pub use findings::Findings;
pub use parity::{Agreement, Fixture, Parity};
