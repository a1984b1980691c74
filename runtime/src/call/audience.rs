//! The OAuth audience of a call.

use std::sync::Arc;

/// The URL of the MCP endpoint that a call came through, as a request extension.
///
/// A client asks for a token whose audience is that URL. Where this extension is present, your
/// middleware should require that audience, and otherwise your REST API's own. An agent's token then
/// reaches the catalog's routes as tools, and nothing else. No network client can add an extension.
///
/// It is present only on an endpoint that has a [`ProtectedResource`](crate::ProtectedResource).
///
/// ```
/// fn required_audience(request: &axum::extract::Request) -> &str {
///     let endpoint = request.extensions().get::<toolroute::Audience>();
///     endpoint.map_or("https://api.example.com", |audience| audience.as_str())
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audience(Arc<str>);

impl Audience {
    pub(crate) fn new(url: &str) -> Self {
        Self(url.into())
    }

    /// The URL, exactly as [`ProtectedResource::new`](crate::ProtectedResource::new) was given it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
