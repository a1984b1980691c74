//! Runs another app's tool for a customer, pinned to what was reviewed.
//!
//! A connected app can change between a proposal and its execution: the account
//! is reconnected, or a tool takes other arguments. [`Apps::discover`] gives
//! each tool a [`Pin`], which travels in the call's arguments and so is part of
//! what a person approves. [`Apps::check`] compares it with the present.
//!
//! ```
//! use axum::response::Response;
//! use serde_json::Value;
//! use toolroute_ledger::Attempt;
//! use toolroute_ledger::connected::{Apps, Connection, Pin, Rejection};
//! # async fn load(_: &Attempt, _: &str) -> Connection { Connection::new("", "", 1, "") }
//!
//! async fn run(apps: &Apps, attempt: &Attempt, pin: &Pin, arguments: Value) -> Result<Response, Rejection> {
//!     // `load` reads the caller's connection from the API's own records.
//!     let checked = apps.check(&load(attempt, &pin.connection_id).await, pin, arguments).await?;
//!     checked.execute(&load(attempt, &pin.connection_id).await, attempt).await
//! }
//! ```

mod apps;
mod execute;
mod mcp;
mod pin;
mod provider;
mod rejection;
mod reviews;

pub use apps::Apps;
pub use execute::Checked;
pub use mcp::McpProvider;
pub use pin::{Discovered, Pin};
pub use provider::{AppTool, Connection, Execution, Provider, ProviderFuture, Unavailable};
pub use rejection::Rejection;
