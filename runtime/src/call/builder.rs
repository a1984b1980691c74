//! Sets `Tools` up, and proves that it can work before it serves.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::{Extensions, HeaderName};
use toolroute_model::definition::{KEEP_KEY_IN_HEADER, KEY_OUTSIDE_HEADER};
use toolroute_model::headers::FORWARDED;
use toolroute_model::schema::Place;
use toolroute_model::validate::MAX_NESTING;

use super::flight::Flights;
use super::guard::Guard;
use super::identity::{Authenticate, Forwarding};
use super::{Limits, Shared, Tools, probe};
use crate::Operation;
use crate::generated::catalog::Catalog;
use crate::generated::serving::Boxed;

/// What `catalog::tools` returns. Await it to get [`Tools`].
///
/// Awaiting fails unless the router has every route of the catalog.
#[must_use = "await the builder to get `Tools`"]
pub struct ToolsBuilder {
    catalog: &'static Catalog,
    operations: &'static [Operation],
    router: Router,
    authenticate: Authenticate,
    headers: Vec<String>,
    extensions: Vec<fn(&Extensions, &mut Extensions)>,
    limits: Limits,
    calls_in_flight: usize,
}

impl ToolsBuilder {
    pub(crate) fn new(
        catalog: &'static Catalog,
        operations: &'static [Operation],
        router: Router,
        authenticate: Authenticate,
    ) -> Self {
        let limits = Limits {
            nesting: 64,
            response_bytes: 4 << 20,
            call_time: Duration::from_secs(30),
        };
        let headers = FORWARDED.map(String::from).into();
        Self {
            catalog,
            operations,
            router,
            authenticate,
            headers,
            extensions: Vec::new(),
            limits,
            calls_in_flight: 1024,
        }
        .forward_extension::<ConnectInfo<SocketAddr>>()
    }

    /// Passes this header of the caller's on to `Scope` and to each call, as
    /// `X-Api-Key` or `X-Forwarded-For` may need. `Cookie` is refused.
    pub fn forward_header(mut self, name: impl AsRef<str>) -> Self {
        let name = name.as_ref().to_ascii_lowercase();
        if !self.headers.contains(&name) {
            self.headers.push(name);
        }
        self
    }

    /// Passes on an extension that a layer around the endpoint puts on its requests.
    pub fn forward_extension<T: Clone + Send + Sync + 'static>(mut self) -> Self {
        self.extensions.push(|from, to| {
            drop(
                from.get::<T>()
                    .map(|extension| to.insert(extension.clone())),
            )
        });
        self
    }

    /// How deeply a call's arguments may nest. The default is 64 levels, and the most is 100.
    pub fn max_nesting(mut self, levels: usize) -> Self {
        self.limits.nesting = levels;
        self
    }

    /// The largest response body that a result carries. The default is 4 MiB.
    ///
    /// Reading stops there, and the result says that the body was too large.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.response_bytes = bytes;
        self
    }

    /// How long a caller waits for a call, and for `Scope`. The default is 30 seconds.
    ///
    /// Then a `read` is stopped and has failed. Any other call is uncertain, and runs on to its end.
    pub fn call_timeout(mut self, time: Duration) -> Self {
        self.limits.call_time = time;
        self
    }

    /// How many calls may run at once. The default is 1,024; one more is rejected as `overloaded`.
    pub fn max_calls_in_flight(mut self, calls: usize) -> Self {
        self.calls_in_flight = calls;
        self
    }

    fn forwarded_header(&self, name: &str) -> Result<HeaderName, String> {
        if [
            "cookie",
            "content-length",
            "content-type",
            "content-encoding",
            "accept-encoding",
            "transfer-encoding",
        ]
        .contains(&name)
        {
            return Err(format!(
                "`{name}` cannot be forwarded: a call is a fresh request, with its own body and no cookie"
            ));
        }
        let sets_it = |operation: &&Operation| {
            let mut values = operation.0.definition().values();
            values.any(|(argument, schema)| {
                schema.place == Some(Place::Header)
                    && schema.wire_name(argument).eq_ignore_ascii_case(name)
            })
        };
        match self.operations.iter().find(sets_it) {
            Some(operation) => Err(format!(
                "`{name}` is forwarded from the caller, so `{}` cannot set it; remove one of the two",
                operation.name()
            )),
            None => name
                .parse()
                .map_err(|_| format!("{name:?} is not a header's name")),
        }
    }

    async fn build(self) -> Result<Tools, SetupError> {
        let mut faults = Vec::new();
        let headers = self
            .headers
            .iter()
            .filter_map(|name| {
                self.forwarded_header(name)
                    .map_err(|fault| faults.push(fault))
                    .ok()
            })
            .collect();
        if self.limits.nesting > MAX_NESTING {
            faults.push(format!("`max_nesting` is at most {MAX_NESTING}"));
        }
        // `with_state` builds each handler's service now, and not for each call.
        let router = self
            .router
            .layer(tower::layer::layer_fn(Guard))
            .with_state(());
        for operation in self.operations {
            let key = operation.0.definition().key_outside_header();
            if key.is_some_and(|key| key.place.is_none()) {
                let name = operation.name();
                tracing::warn!("in `{name}`, {KEY_OUTSIDE_HEADER}; {KEEP_KEY_IN_HEADER}");
            }
            for route in operation.routes() {
                if let Some(fault) = probe::fault(&router, route).await {
                    faults.push(format!("`{}` needs `{route}`, which the router given to `tools` does not have: {fault}", operation.name()));
                }
            }
        }
        if !faults.is_empty() {
            return Err(SetupError(faults));
        }
        Ok(Tools::new(Shared {
            catalog: self.catalog.definition(),
            operations: self.operations,
            by_name: self
                .operations
                .iter()
                .enumerate()
                .map(|(index, operation)| (operation.name(), index))
                .collect(),
            router,
            authenticate: self.authenticate,
            forwarding: Forwarding {
                headers,
                extensions: self.extensions,
            },
            limits: self.limits,
            flights: Arc::new(Flights::new(self.calls_in_flight)),
        }))
    }
}

impl IntoFuture for ToolsBuilder {
    type Output = Result<Tools, SetupError>;
    type IntoFuture = Boxed<Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.build())
    }
}

impl fmt::Debug for ToolsBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ToolsBuilder")
            .field("catalog", &self.catalog.definition().name)
            .finish_non_exhaustive()
    }
}

/// Everything that is wrong with a set-up, such as each route that is not mounted.
pub struct SetupError(pub(crate) Vec<String>);

impl SetupError {
    pub(crate) fn new(fault: impl Into<String>) -> Self {
        Self(vec![fault.into()])
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("toolroute cannot start:")?;
        self.0
            .iter()
            .try_for_each(|fault| write!(formatter, "\n  - {fault}"))
    }
}

/// The same as `Display`, because `main` and `unwrap` print this one.
impl fmt::Debug for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for SetupError {}
