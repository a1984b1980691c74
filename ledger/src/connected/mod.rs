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

mod execute;
mod mcp;
mod pin;
mod provider;
mod rejection;
mod reviews;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use execute::Checked;
pub use mcp::McpProvider;
pub use pin::{Discovered, Pin};
pub use provider::{AppTool, Connection, Execution, Provider, ProviderFuture, Unavailable};
pub use rejection::Rejection;

use crate::Ledger;

/// The providers that the operator configured, each under a toolkit's id.
#[derive(Clone)]
#[must_use]
pub struct Apps {
    ledger: Ledger,
    /// `None` for one that is disabled.
    toolkits: Arc<BTreeMap<String, Option<Arc<dyn Provider>>>>,
}

impl Apps {
    /// No providers yet. What is discovered is recorded in `ledger`.
    pub fn new(ledger: Ledger) -> Self {
        Self {
            ledger,
            toolkits: Arc::default(),
        }
    }

    /// Serves the connections to `toolkit` with `provider`.
    pub fn provider(mut self, toolkit: impl Into<String>, provider: impl Provider) -> Self {
        Arc::make_mut(&mut self.toolkits).insert(toolkit.into(), Some(Arc::new(provider)));
        self
    }

    /// Answers `provider_disabled` for each connection to `toolkit`.
    pub fn disabled(mut self, toolkit: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.toolkits).insert(toolkit.into(), None);
        self
    }

    /// Checks that accounts can be connected to `toolkit`.
    ///
    /// # Errors
    ///
    /// If it is not configured, or is disabled.
    pub fn require(&self, toolkit: &str) -> Result<(), Rejection> {
        self.find(toolkit).map(drop)
    }

    /// Asks the provider for the account's tools now, and records what it said of each.
    ///
    /// # Errors
    ///
    /// If the provider is disabled or gives no list.
    pub async fn discover(&self, connection: &Connection) -> Result<Vec<Discovered>, Rejection> {
        let tools = self.find(&connection.toolkit)?.tools(connection).await?;
        let mut discovered: Vec<_> = (tools.into_iter())
            .map(|tool| Discovered::new(connection, tool))
            .collect();
        reviews::record(&self.ledger, &connection.tenant, &mut discovered).await?;
        Ok(discovered)
    }

    fn find(&self, toolkit: &str) -> Result<&Arc<dyn Provider>, Rejection> {
        let provider = (self.toolkits.get(toolkit)).ok_or_else(Rejection::not_configured)?;
        provider.as_ref().ok_or_else(Rejection::disabled)
    }
}

impl fmt::Debug for Apps {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_set().entries(self.toolkits.keys())).finish()
    }
}
