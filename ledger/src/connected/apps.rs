//! The configured providers: the discovery of an account's tools, and the check of a pin against the present.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::execute::{Checked, validate};
use super::{Connection, Discovered, Pin, Provider, Rejection, reviews};
use crate::{Error, Ledger};

/// Discovers and checks the tools of customers' accounts at other apps.
///
/// It holds the providers that the operator configured, each under a toolkit's id.
/// The [module](crate::connected) has an example.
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

    /// Discovers the tool again, compares it and the connection with `pin`, and
    /// validates `arguments` against its schema. It changes nothing.
    ///
    /// # Errors
    ///
    /// If anything differs from what was reviewed, or the arguments do not fit.
    pub async fn check(
        &self,
        connection: &Connection,
        pin: &Pin,
        arguments: Value,
    ) -> Result<Checked, Rejection> {
        pin.check_account(connection)?;
        let provider = self.find(&connection.toolkit)?;
        let tools = provider.tools(connection).await?;
        let versions = (tools.into_iter().filter(|tool| tool.slug == pin.tool_slug))
            .map(|tool| (Discovered::new(connection, tool.clone()), tool));
        // A provider may list several versions of one tool.
        let (live, tool) = versions
            .min_by_key(|(live, _)| live.pin.version != pin.version)
            .ok_or_else(|| Rejection::stale("tool_removed", "The provider has no such tool."))?;
        pin.check_tool(&live)?;
        let reviewed_description = reviews::description(&self.ledger, &connection.tenant, pin)
            .await?
            .ok_or_else(|| {
                Rejection::stale("review_unknown", "No discovery at that time is recorded.")
            })?;
        validate(&tool.input_schema, &arguments)?;
        Ok(Checked {
            provider: Arc::clone(provider),
            connection: connection.clone(),
            pin: pin.clone(),
            tool,
            reviewed_description,
            arguments,
        })
    }

    /// What the provider said of the pinned tool when it was reviewed, to show to an approver. It asks no provider.
    ///
    /// These are the provider's words, which nobody has checked. `None` if it gave no description,
    /// or if `tenant` has no record of that discovery.
    pub async fn description(&self, tenant: &str, pin: &Pin) -> Result<Option<String>, Error> {
        let description = reviews::description(&self.ledger, tenant, pin).await?;
        Ok(description.and_then(|said| said.as_str().map(str::to_owned)))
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
