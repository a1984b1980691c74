//! The settings of `Tools`.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use toolroute_model::headers::FORWARDED;

use super::route_check;
use super::safeguards::LedgerCoverage;
use crate::Operation;
use crate::call::audience::Audience;
use crate::call::authentication::Authentication;
use crate::call::guard::Guard;
use crate::call::identity::Forwarding;
use crate::call::identity::{CopyExtension, copy_extension};
use crate::call::in_flight::InFlight;
use crate::call::limits::Limits;
use crate::call::setup_error::SetupError;
use crate::call::tools::{Shared, Tools};
use crate::generated::catalog::Catalog;
use crate::generated::serving::Boxed;
use crate::handlers::check::check_at_start_up;
use crate::handlers::record::signature::Handler;
use axum::http::{HeaderName, header};
use std::collections::HashMap;
use std::sync::Arc;
use toolroute_model::schema::Place;
use toolroute_model::validate::MAX_NESTING;

/// What `catalog::tools` returns. Await it to get [`Tools`](crate::Tools).
///
/// Awaiting fails unless the router has every route of the catalog, [each handler agrees](crate::handlers)
/// with its operation, and the ledger's layer is on each route whose `approval`, `same_effect` or key needs it.
///
/// ```
/// # async fn example(builder: toolroute::ToolsBuilder) -> Result<(), toolroute::SetupError> {
/// use std::time::Duration;
///
/// // `builder` is `catalog::tools(api, state)`.
/// let tools = builder
///     .call_timeout(Duration::from_secs(10))
///     .forward_header("x-forwarded-for")
///     .await?;
/// # Ok(()) }
/// ```
#[must_use = "await the builder to get `Tools`"]
pub struct ToolsBuilder {
    pub(in crate::call) catalog: &'static Catalog,
    pub(in crate::call) operations: &'static [Operation],
    pub(in crate::call) router: Router,
    pub(in crate::call) authentication: Authentication,
    /// The forwarded headers beyond [`FORWARDED`].
    pub(in crate::call) headers: Vec<String>,
    pub(in crate::call) credential_header: String,
    pub(in crate::call) credential_cookie: Option<String>,
    pub(in crate::call) extensions: Vec<CopyExtension>,
    pub(in crate::call) from_scope: Vec<CopyExtension>,
    pub(in crate::call) limits: Limits,
    pub(in crate::call) vouches_for_ledger: bool,
    pub(in crate::call) handlers: Vec<Handler>,
}

impl ToolsBuilder {
    pub(crate) fn new(
        catalog: &'static Catalog,
        operations: &'static [Operation],
        router: Router,
        authentication: Authentication,
    ) -> Self {
        Self {
            catalog,
            operations,
            router,
            authentication,
            headers: Vec::new(),
            extensions: Vec::new(),
            credential_header: header::AUTHORIZATION.to_string(),
            credential_cookie: None,
            from_scope: Vec::new(),
            limits: Limits::default(),
            vouches_for_ledger: false,
            handlers: Vec::new(),
        }
        .forward_extension::<ConnectInfo<SocketAddr>>()
        .forward_extension::<Audience>()
    }

    /// Passes this header of the caller's on to `Scope` and to each call, as
    /// `X-Api-Key` or `X-Forwarded-For` may need. `Cookie` is refused.
    pub fn forward_header(mut self, name: impl AsRef<str>) -> Self {
        let name = name.as_ref().to_ascii_lowercase();
        if !FORWARDED.contains(&name.as_str()) && !self.headers.contains(&name) {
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

    /// For an API whose only credential is a cookie: sends the caller's bearer token as the cookie with this name.
    ///
    /// A browser's own cookies still never reach a call. A session is a person's, so the ledger lets
    /// no exemption from approval cover such a call.
    pub fn credential_cookie(mut self, name: impl Into<String>) -> Self {
        self.credential_header = header::COOKIE.to_string();
        self.credential_cookie = Some(name.into());
        self
    }

    /// Passes on to each call an extension that the `Scope` extractor inserts, such as the user that it found.
    ///
    /// Middleware that finds the extension need not verify the credential a second time. No network client can add one.
    pub fn keep_from_scope<T: Clone + Send + Sync + 'static>(mut self) -> Self {
        self.from_scope.push(copy_extension::<T>);
        self
    }

    /// States that the ledger's layer is on every route, although start-up cannot see it.
    ///
    /// Start-up does not see a layer behind tower's `Buffer`, or one in `Handler::layer`. With this
    /// it takes your word, and if that is wrong, **calls run without approval**.
    pub fn vouch_for_ledger(mut self) -> Self {
        self.vouches_for_ledger = true;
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
    /// Reading stops there, and the result says that the body was too large. It keeps its outcome.
    ///
    /// A batch's calls share the limit. Once less room is left than the last answer took, the later
    /// calls are rejected as `overloaded`.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.response_bytes = bytes;
        self
    }

    /// How long a caller waits for a call, and for `Scope`. The default is 30 seconds, and a tool's `timeout` replaces it.
    ///
    /// Then a `read` is stopped and has failed. Any other call is uncertain, and runs on to its end.
    /// Authentication that takes this long gets 503, and a batch's later calls are rejected as `overloaded`.
    pub fn call_timeout(mut self, time: Duration) -> Self {
        self.limits.call_time = time;
        self
    }

    /// How many calls may run at once. The default is 1,024; one more is rejected as `overloaded`, with `retryAfter`.
    ///
    /// No credential can take the last places: alone, it gets three quarters of them.
    pub fn max_calls_in_flight(mut self, calls: usize) -> Self {
        self.limits.calls_in_flight = calls;
        self
    }

    /// How many calls one credential may run at once, even while the server has room for more.
    ///
    /// One more is rejected as `overloaded`.
    pub fn max_calls_per_credential(mut self, calls: usize) -> Self {
        self.limits.calls_per_credential = Some(calls);
        self
    }

    /// How many calls may wait for a job at once. The default is 4,096; one more is told at once that its job is still running.
    ///
    /// As with the calls in flight, no credential can take the last places.
    pub fn max_waiting_jobs(mut self, calls: usize) -> Self {
        self.limits.waiting_jobs = calls;
        self
    }

    /// With `authenticate`: how many bytes of requests may be in hand whose credential no one has checked yet.
    ///
    /// The default is 16 MiB, and each request counts as at least 64 KiB. Past it, the route that
    /// authenticates is asked before a request is read, so such a call is authenticated twice.
    /// With 0, it is always asked first.
    pub fn max_unauthenticated_bytes(mut self, bytes: usize) -> Self {
        self.limits.unauthenticated_bytes = bytes;
        self
    }

    fn check_forwarded_header(&self, name: &str) -> Result<HeaderName, String> {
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
            let help = if name == "cookie" {
                "\nhelp: if a cookie is the API's credential, use `credential_cookie(NAME)`"
            } else {
                ""
            };
            return Err(format!(
                "`{name}` cannot be forwarded: a call is a fresh request, with its own body and no cookie{help}"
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
        let added = self.headers.iter().map(String::as_str);
        let mut faults: Vec<_> = (FORWARDED.into_iter().chain(added))
            .filter_map(|name| self.check_forwarded_header(name).err())
            .collect();
        if let Some(name) = self
            .credential_cookie
            .as_ref()
            .filter(|name| !toolroute_model::headers::is_valid_name(name))
        {
            faults.push(format!("{name:?} is not a cookie's name"));
        }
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
        let mut ledger = LedgerCoverage::new(self.vouches_for_ledger);
        for operation in self.operations {
            for route in operation.routes() {
                match route_check::mounted(&guarded_router, &route.0.route).await {
                    Ok(mounted) => {
                        ledger.add(*operation, route, &mounted);
                        mounted_paths.insert(route.0.route.as_str(), mounted.path);
                    }
                    Err(fault) => faults.push(format!("`{}` needs `{route}`, which the router given to `tools` does not have: {fault}", operation.name())),
                }
            }
        }
        faults.extend(ledger.faults());
        let catalog = self.catalog.definition();
        let checked = (catalog.check_handlers)
            .then(|| check_at_start_up(catalog, self.operations, &self.handlers, &mounted_paths))
            .and_then(|checked| checked.map_err(|found| faults.extend(found)).ok());
        if !faults.is_empty() {
            return Err(SetupError(faults));
        }
        // It is among the forwarded headers, whose names have been checked.
        let credential_header = self
            .credential_header
            .parse()
            .unwrap_or(header::AUTHORIZATION);
        Ok(Tools::new(Shared {
            catalog,
            operations: self.operations,
            router,
            guarded_router,
            authentication: self.authentication.0,
            limits: self.limits,
            checked,
            handlers: self.handlers,
            unwatched: ledger.unwatched(),
            waiting: Arc::new(InFlight::of_waits(self.limits, credential_header.clone())),
            in_flight: Arc::new(InFlight::new(self.limits, credential_header)),
            forwarding: Forwarding {
                headers: self.headers,
                credential_header: self.credential_header,
                credential_cookie: self.credential_cookie,
                extensions: self.extensions,
                from_scope: self.from_scope,
            },
        }))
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

impl IntoFuture for ToolsBuilder {
    type Output = Result<Tools, SetupError>;
    type IntoFuture = Boxed<Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.build())
    }
}
