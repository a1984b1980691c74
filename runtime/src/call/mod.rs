//! A catalog's tools on an API's router, for every channel.

pub(crate) mod answer;
#[allow(missing_docs)]
pub(crate) mod authenticate;
mod builder;
mod escape;
mod flight;
pub(crate) mod guard;
pub(crate) mod identity;
pub(crate) mod invocation;
pub(crate) mod metadata;
mod probe;
pub(crate) mod redact;
pub(crate) mod response;
pub(crate) mod run;
mod span;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use answer::{Answer, ToolResult, push};
use axum::Router;
use axum::body::Bytes;
pub use builder::{SetupError, ToolsBuilder};
pub(crate) use escape::escaped_pieces;
pub(crate) use flight::{Interruption, contain};
pub(crate) use identity::Identity;
pub(crate) use run::{Call, Pending};
use toolroute_model::definition::CatalogDefinition;
use toolroute_model::{publish, words};

use crate::Operation;
use crate::generated::catalog::{Caller, Target};

/// A catalog's operations, ready to run through the API's own router.
///
/// Get it from `catalog::tools(api, state).await`, and serve it with
/// [`Mcp`](crate::Mcp). Clones and narrower views share its limits.
#[derive(Clone)]
pub struct Tools(Arc<View>);

struct View {
    shared: Arc<Shared>,
    /// For each operation.
    includes: Vec<bool>,
    /// For each scope: its serialised list without titles, and with them.
    lists: Vec<[OnceLock<Bytes>; 2]>,
}

struct Shared {
    catalog: &'static CatalogDefinition,
    operations: &'static [Operation],
    by_name: HashMap<&'static str, usize>,
    /// The API's router, with the guard on it.
    router: Router,
    authenticate: identity::Authenticate,
    forwarding: identity::Forwarding,
    limits: Limits,
    flights: Arc<flight::Flights>,
}

struct Limits {
    nesting: usize,
    response_bytes: usize,
    call_time: Duration,
}

impl Tools {
    fn new(shared: Shared) -> Self {
        let includes = vec![true; shared.operations.len()];
        Self::view(Arc::new(shared), includes)
    }

    fn view(shared: Arc<Shared>, includes: Vec<bool>) -> Self {
        let lists = std::iter::repeat_with(Default::default)
            .take(shared.catalog.scopes.len().max(1))
            .collect();
        Self(Arc::new(View {
            shared,
            includes,
            lists,
        }))
    }

    fn narrow(&self, keep: impl Fn(Operation) -> bool) -> Self {
        let operations = self.0.shared.operations.iter().zip(&self.0.includes);
        Self::view(
            Arc::clone(&self.0.shared),
            operations
                .map(|(&operation, &is_in)| is_in && keep(operation))
                .collect(),
        )
    }

    /// A view with only the `read` operations. The others cannot be listed or called.
    #[must_use]
    pub fn read_only(&self) -> Self {
        self.narrow(Operation::is_read)
    }

    /// A view with only the operations of these `group`s. The others cannot be listed or called.
    ///
    /// # Errors
    ///
    /// If no operation of the catalog has one of the groups.
    pub fn groups<G: AsRef<str>>(
        &self,
        groups: impl IntoIterator<Item = G>,
    ) -> Result<Self, SetupError> {
        let groups: Vec<G> = groups.into_iter().collect();
        let known = || {
            self.0
                .shared
                .operations
                .iter()
                .filter_map(|operation| operation.group())
        };
        if let Some(unknown) = groups
            .iter()
            .map(AsRef::as_ref)
            .find(|&group| known().all(|own| own != group))
        {
            let hint =
                words::closest(unknown, known()).map(|near| format!("; did you mean `{near}`?"));
            return Err(SetupError::new(format!(
                "no operation has `group: {unknown}`{}",
                hint.unwrap_or_default()
            )));
        }
        Ok(self.narrow(|operation| {
            groups
                .iter()
                .any(|group| Some(group.as_ref()) == operation.group())
        }))
    }

    /// The operations in this view, in the catalog's order.
    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        self.indexed().map(|(_, operation)| operation)
    }

    /// Waits until no call is running, in any view.
    ///
    /// A call that is not `read` outlives a client that leaves, so the server's
    /// graceful shutdown does not wait for it. Await this after the server stops.
    pub async fn drain(&self) {
        self.0.shared.flights.drain().await;
    }

    pub(crate) fn catalog(&self) -> &'static CatalogDefinition {
        self.0.shared.catalog
    }

    #[cfg(feature = "agent")]
    pub(crate) fn call_time(&self) -> Duration {
        self.0.shared.limits.call_time
    }

    fn indexed(&self) -> impl Iterator<Item = (usize, Operation)> {
        self.0
            .shared
            .operations
            .iter()
            .copied()
            .enumerate()
            .filter(|(index, _)| self.0.includes[*index])
    }

    /// The operation called `name`, and what it does for `caller`.
    pub(crate) fn find(&self, name: &str, caller: &dyn Caller) -> Option<(Operation, Target)> {
        let index = *self
            .0
            .shared
            .by_name
            .get(name)
            .filter(|&&index| self.0.includes[index])?;
        Some((self.0.shared.operations[index], caller.target(index)?))
    }

    /// The operations that `caller`'s scope is shown.
    pub(crate) fn listed(&self, caller: &dyn Caller) -> impl Iterator<Item = Operation> {
        self.indexed()
            .filter(|(index, _)| matches!(caller.target(*index), Some(Target::Route(_))))
            .map(|(_, operation)| operation)
    }

    /// [`Self::listed`] as a JSON array of MCP tools, serialised once for each scope.
    pub(crate) fn list(&self, caller: &dyn Caller, with_titles: bool) -> Bytes {
        let serialise = || {
            let tools: Vec<_> = self
                .listed(caller)
                .map(|operation| {
                    publish::tool(operation.0.types(), operation.0.definition(), with_titles)
                })
                .collect();
            Bytes::from(format!("[{}]", tools.join(",")))
        };
        self.0.lists[caller.kind().0][usize::from(with_titles)]
            .get_or_init(serialise)
            .clone()
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tools")
            .field("catalog", &self.catalog().name)
            .finish_non_exhaustive()
    }
}
