//! MCP tools from your axum API.

mod outcome;

pub use outcome::Outcome;
