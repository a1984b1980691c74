//! The MCP endpoint as users mount and configure it.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::Request;
use axum::response::Response;

use super::endpoint::Endpoint;
use super::resource::ProtectedResource;
use super::serve::serve;
use crate::Tools;
use crate::generated::serving::Boxed;
use crate::protocol::response::ServerInfo;
use crate::protocol::tool_list::ToolLists;

/// Serves [`Tools`] to MCP clients. [`Mcp::mount`] adds it to a router; it is also a tower service.
///
/// One endpoint speaks revisions 2025-03-26, 2025-06-18, 2025-11-25 and
/// 2026-07-28. It keeps no session, so any replica can answer any request.
///
/// ```
/// # fn mount(api: axum::Router, tools: toolroute::Tools) -> axum::Router {
/// use toolroute::Mcp;
///
/// let app = Mcp::for_models(tools.clone()).mount("/mcp", api);
/// Mcp::for_models(tools.read_only()).allow_origin("https://app.example.com").mount("/mcp/read-only", app)
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Mcp(Arc<Endpoint>);

impl Mcp {
    /// An endpoint for clients that put its answers in front of a model. Most servers want this one.
    ///
    /// Unlike with [`Mcp::new`], invalid arguments are an `isError` result in every revision, so the
    /// model reads what to repair. A result is cut to 40,000 bytes, unless the catalog has its own
    /// `max_result_bytes`, and holds only text and images, which every host can show.
    pub fn for_models(tools: Tools) -> Self {
        Self::new(tools.for_models())
    }

    /// An endpoint for programs: invalid arguments are the error -32602, and only the catalog gives a result a budget.
    ///
    /// It has the default limits, and refuses every browser origin.
    pub fn new(tools: Tools) -> Self {
        let endpoint = Endpoint {
            lists: ToolLists::new(&tools),
            server: ServerInfo::new(tools.catalog(), "1"),
            tools,
            origins: Vec::new(),
            resource: None,
            specification_errors: false,
            request_bytes: 4 << 20,
            request_time: Duration::from_secs(30),
            batch_size: 32,
        };
        Self(Arc::new(endpoint))
    }

    /// Adds the endpoint to `router` at `path`, with and without a slash at its end, since people type both.
    ///
    /// # Panics
    ///
    /// As [`Router::route_service`] does, if `path` is not valid or the router already has it.
    pub fn mount<S: Clone + Send + Sync + 'static>(
        self,
        path: &str,
        router: Router<S>,
    ) -> Router<S> {
        let path = path.trim_end_matches('/');
        let router = router.route_service(&format!("{path}/"), self.clone());
        match path {
            "" => router,
            _ => router.route_service(path, self),
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Endpoint)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// The version that the server reports beside the catalog's name. The default is `1`.
    pub fn server_version(self, version: &str) -> Self {
        self.with(|endpoint| endpoint.server = ServerInfo::new(endpoint.tools.catalog(), version))
    }

    /// Admits requests from a browser page at `origin`, such as `https://app.example.com`.
    ///
    /// A request with any other `Origin` gets 403. This sends no CORS headers.
    ///
    /// There is no wildcard. Text that no browser would send as an origin, such as `*`, admits no one and is logged as an error.
    pub fn allow_origin(self, origin: impl AsRef<str>) -> Self {
        let origin = origin.as_ref().trim_end_matches('/');
        let has_only_a_host = |(_, host): (&str, &str)| {
            !host.is_empty() && !host.contains(['*', '/', '?', '#', ' ', ','])
        };
        if origin != "null" && !origin.split_once("://").is_some_and(has_only_a_host) {
            tracing::error!(
                "`allow_origin({origin:?})` admits no one: call it once for each origin, with a scheme and a host and no path or wildcard, as in `allow_origin(\"https://app.example.com\")`"
            );
            return self;
        }
        self.with(|endpoint| endpoint.origins.push(origin.to_owned()))
    }

    /// Gives each call its [`Audience`](crate::Audience), and points the endpoint's own challenges at the OAuth metadata.
    ///
    /// Serve that with [`ProtectedResource::router`]. [`ProtectedResource::protect`] does both, and
    /// also covers a refusal from a layer around the endpoint.
    pub fn protected_resource(self, resource: &ProtectedResource) -> Self {
        self.with(|endpoint| endpoint.resource = Some(resource.clone()))
    }

    /// Reports wrong calls as MCP's own text does.
    ///
    /// By default an unknown tool is -32601 and invalid arguments are -32602, so
    /// that a client can tell the two apart. With this, an unknown tool is
    /// -32602, and from revision 2025-11-25 invalid arguments are an `isError`
    /// result, which more clients show to the model.
    pub fn specification_errors(self, enabled: bool) -> Self {
        self.with(|endpoint| endpoint.specification_errors = enabled)
    }

    /// The largest request body. The default is 4 MiB; a larger one gets 413.
    pub fn max_request_bytes(self, bytes: usize) -> Self {
        self.with(|endpoint| endpoint.request_bytes = bytes)
    }

    /// How long a request's body may take to arrive. The default is 30 seconds; then it gets 408.
    pub fn request_timeout(self, time: Duration) -> Self {
        self.with(|endpoint| endpoint.request_time = time)
    }

    /// The most messages in a batch, which only revision 2025-03-26 has. The default is 32.
    ///
    /// A batch's calls share the time and the response size of one call.
    pub fn max_batch_size(self, messages: usize) -> Self {
        self.with(|endpoint| endpoint.batch_size = messages)
    }
}

impl<B> tower::Service<Request<B>> for Mcp
where
    B: HttpBody<Data = Bytes, Error: Into<axum::BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = Boxed<Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (head, body) = request.into_parts();
        serve(Arc::clone(&self.0), head, Body::new(body))
    }
}

impl fmt::Debug for Mcp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Mcp")
            .field("tools", &self.0.tools)
            .finish_non_exhaustive()
    }
}
