//! The MCP endpoint: Streamable HTTP, stateless, for tools only.

pub(crate) mod message;
mod methods;
mod reply;
mod resource;
#[cfg(feature = "rmcp")]
pub mod rmcp;
mod transport;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::Request;
use axum::response::Response;
pub use resource::ProtectedResource;
use toolroute_model::json::quote;

use crate::Tools;
use crate::generated::serving::Boxed;

/// How long a client may keep the list of tools.
pub(crate) const LIST_TTL_MS: u64 = 60_000;

/// Serves [`Tools`] to MCP clients. Mount it with `Router::route_service`.
///
/// One endpoint speaks revisions 2025-03-26, 2025-06-18, 2025-11-25 and
/// 2026-07-28. It keeps no session, so any replica can answer any request.
///
/// ```
/// # fn mount(api: axum::Router, tools: toolroute::Tools) -> axum::Router {
/// use toolroute::Mcp;
///
/// api.route_service("/mcp", Mcp::new(tools.clone()))
///     .route_service("/mcp/read-only", Mcp::new(tools.read_only()).allow_origin("https://app.example.com"))
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Mcp(Arc<Endpoint>);

#[derive(Clone)]
struct Endpoint {
    tools: Tools,
    /// `{"name":…,"version":…}`.
    server_info: String,
    /// What a modern result adds to its `_meta`, with a leading comma.
    modern_meta: String,
    /// The members that open a modern result which may be cached, with a trailing comma.
    cacheable: String,
    origins: Vec<String>,
    resource: Option<ProtectedResource>,
    specification_errors: bool,
    request_bytes: usize,
    request_time: Duration,
    batch_size: usize,
}

impl Mcp {
    /// An endpoint with the default limits, which refuses every browser origin.
    pub fn new(tools: Tools) -> Self {
        let endpoint = Endpoint {
            tools,
            server_info: String::new(),
            modern_meta: String::new(),
            cacheable: String::new(),
            origins: Vec::new(),
            resource: None,
            specification_errors: false,
            request_bytes: 4 << 20,
            request_time: Duration::from_secs(30),
            batch_size: 32,
        };
        Self(Arc::new(endpoint)).server_version("1")
    }

    fn with(mut self, change: impl FnOnce(&mut Endpoint)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// The version that the server reports beside the catalog's name. The default is `1`.
    pub fn server_version(self, version: &str) -> Self {
        self.with(|endpoint| {
            endpoint.server_info = format!(
                r#"{{"name":{},"version":{}}}"#,
                quote(&endpoint.tools.catalog().name),
                quote(version)
            );
            endpoint.modern_meta = format!(
                r#","io.modelcontextprotocol/serverInfo":{}"#,
                endpoint.server_info
            );
            // Always private: every answer depends on the caller's credential.
            endpoint.cacheable = format!(
                r#""resultType":"complete","ttlMs":{LIST_TTL_MS},"cacheScope":"private","_meta":{{{}}},"#,
                &endpoint.modern_meta[1..]
            );
        })
    }

    /// Admits requests from a browser page at `origin`, such as `https://app.example.com`.
    ///
    /// A request with any other `Origin` gets 403. This sends no CORS headers.
    pub fn allow_origin(self, origin: impl AsRef<str>) -> Self {
        self.with(|endpoint| {
            endpoint
                .origins
                .push(origin.as_ref().trim_end_matches('/').to_owned())
        })
    }

    /// Points each authentication challenge at the OAuth metadata. Serve that with [`ProtectedResource::router`].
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
        Box::pin(Arc::clone(&self.0).serve(head, Body::new(body)))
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
