//! Sets `Tools` up, and proves that it can work before it serves.

use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::{HeaderName, header};
use toolroute_model::definition::{KEEP_KEY_IN_HEADER, KEY_OUTSIDE_HEADER};
use toolroute_model::headers::FORWARDED;
use toolroute_model::schema::Place;
use toolroute_model::validate::MAX_NESTING;

use super::authentication::Authentication;
use super::guard::Guard;
use super::identity::{CopyExtension, Forwarding, copy_extension};
use super::in_flight::InFlight;
use super::limits::Limits;
use super::route_check;
use super::setup_error::SetupError;
use super::tools::{Shared, Tools};
use crate::Operation;
use crate::generated::catalog::Catalog;
use crate::generated::serving::Boxed;
use crate::handlers::check::{HandlerTable, check_at_start_up};

/// What `catalog::tools` returns. Await it to get [`Tools`].
///
/// Awaiting fails unless the router has every route of the catalog. If the catalog has
/// `check_handlers`, it also fails unless [each handler agrees](crate::handlers) with its operation.
#[must_use = "await the builder to get `Tools`"]
pub struct ToolsBuilder {
    catalog: &'static Catalog,
    operations: &'static [Operation],
    router: Router,
    authentication: Authentication,
    headers: Vec<String>,
    credential_header: String,
    extensions: Vec<CopyExtension>,
    from_scope: Vec<CopyExtension>,
    limits: Limits,
    /// Present if the catalog has `check_handlers`.
    pub(super) handlers: Option<HandlerTable>,
}

impl ToolsBuilder {
    pub(crate) fn new(
        catalog: &'static Catalog,
        operations: &'static [Operation],
        router: Router,
        authentication: Authentication,
    ) -> Self {
        let headers = FORWARDED.map(String::from).into();
        Self {
            catalog,
            operations,
            router,
            authentication,
            headers,
            extensions: Vec::new(),
            credential_header: header::AUTHORIZATION.to_string(),
            from_scope: Vec::new(),
            limits: Limits::default(),
            handlers: None,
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
        self.extensions.push(copy_extension::<T>);
        self
    }

    /// Forwards this header, and takes it for the credential in place of `Authorization`.
    ///
    /// Its value is marked as sensitive, and [`Self::max_calls_per_credential`] counts by it.
    pub fn credential_header(mut self, name: impl AsRef<str>) -> Self {
        self.credential_header = name.as_ref().to_ascii_lowercase();
        self.forward_header(name)
    }

    /// Passes on to each call an extension that the `Scope` extractor inserts, such as the user that it found.
    ///
    /// Middleware that finds the extension need not verify the credential a second time. No network client can add one.
    pub fn keep_from_scope<T: Clone + Send + Sync + 'static>(mut self) -> Self {
        self.from_scope.push(copy_extension::<T>);
        self
    }

    /// How far a call may grow on its way to a request, as defaults are filled in and queries and forms are written.
    ///
    /// A call may reach three times the size of its arguments, and this much more. The default is
    /// 1 MiB. One that would grow further has invalid arguments.
    pub fn max_growth_bytes(mut self, bytes: usize) -> Self {
        self.limits.growth_bytes = bytes;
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
        self.limits.calls_in_flight = calls;
        self
    }

    /// How many calls one credential may run at once, so that it cannot take every place. There is no default.
    ///
    /// One more is rejected as `overloaded`.
    pub fn max_calls_per_credential(mut self, calls: usize) -> Self {
        self.limits.calls_per_credential = Some(calls);
        self
    }

    /// With `authenticate`: how many bytes of requests may be in hand whose credential no one has checked yet.
    ///
    /// The default is 16 MiB, and each request counts as at least 64 KiB. Past it, the route that
    /// authenticates is asked before a request is read. With 0, it is always asked first.
    pub fn max_unauthenticated_bytes(mut self, bytes: usize) -> Self {
        self.limits.unauthenticated_bytes = bytes;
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
        let router = self.router.with_state(());
        let guarded_router = router.clone().layer(tower::layer::layer_fn(Guard));
        if let Some(path) = self.authentication.0.path() {
            faults.extend(
                route_check::authentication_fault(&guarded_router, path, self.catalog).await,
            );
        }
        let mut mounted_paths = HashMap::new();
        for operation in self.operations {
            let key = operation.0.definition().key_outside_header();
            if key.is_some_and(|key| key.place.is_none()) {
                let name = operation.name();
                tracing::warn!("in `{name}`, {KEY_OUTSIDE_HEADER}; {KEEP_KEY_IN_HEADER}");
            }
            for route in operation.routes() {
                match route_check::mounted_path(&guarded_router, &route.0.route).await {
                    Ok(path) => drop(mounted_paths.insert(route.0.route.as_str(), path)),
                    Err(fault) => faults.push(format!("`{}` needs `{route}`, which the router given to `tools` does not have: {fault}", operation.name())),
                }
            }
        }
        let checked = self.handlers.and_then(|handlers| {
            check_at_start_up(self.operations, &handlers, &mounted_paths)
                .map_err(|mismatches| faults.extend(mismatches.iter().map(ToString::to_string)))
                .ok()
        });
        if !faults.is_empty() {
            return Err(SetupError(faults));
        }
        // It is among the forwarded headers, whose names have been checked.
        let credential_header = self
            .credential_header
            .parse()
            .unwrap_or(header::AUTHORIZATION);
        Ok(Tools::new(Shared {
            catalog: self.catalog.definition(),
            operations: self.operations,
            router,
            guarded_router,
            authentication: self.authentication.0,
            limits: self.limits,
            checked,
            in_flight: Arc::new(InFlight::new(self.limits, credential_header.clone())),
            forwarding: Forwarding {
                headers,
                credential_header,
                extensions: self.extensions,
                from_scope: self.from_scope,
            },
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
