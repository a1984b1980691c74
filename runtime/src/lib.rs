//! MCP tools from your axum API.

#[cfg(feature = "client")]
pub mod client;
mod outcome;
pub mod report;

pub use outcome::Outcome;
