//! Who is calling: the scope, and the few parts of their request that a call inherits.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap, HeaderName, HeaderValue, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::Tools;
use super::flight::{self, Interruption};
use crate::generated::catalog::Caller;
use crate::generated::serving::Boxed;

pub(crate) type Authenticate =
    Box<dyn Fn(Parts) -> Boxed<Result<Arc<dyn Caller>, Response>> + Send + Sync>;

pub(super) struct Forwarding {
    pub headers: Vec<HeaderName>,
    pub extensions: Vec<fn(&Extensions, &mut Extensions)>,
}

#[derive(Clone)]
pub(crate) struct Identity {
    pub(crate) caller: Arc<dyn Caller>,
    pub(crate) headers: HeaderMap,
    pub(crate) extensions: Extensions,
}

/// Marks a response as the refusal of the API's `Scope` extractor.
#[derive(Clone)]
pub(crate) struct ScopeRefusal;

impl Forwarding {
    /// A fresh request's head, with nothing of `source` but what is forwarded.
    fn fresh(&self, source: &Parts) -> Parts {
        let (mut parts, ()) = Request::new(()).into_parts();
        for (name, value) in source
            .headers
            .iter()
            .filter(|(name, _)| self.headers.contains(name))
        {
            let mut value = value.clone();
            value.set_sensitive(
                value.is_sensitive() || name == header::AUTHORIZATION || name == "x-api-key",
            );
            parts.headers.append(name, value);
        }
        // HTTP/2 has the host in the URI.
        if let Some(authority) = source
            .uri
            .authority()
            .filter(|_| !parts.headers.contains_key(header::HOST))
        {
            parts.headers.extend(
                HeaderValue::from_str(authority.as_str())
                    .ok()
                    .map(|host| (header::HOST, host)),
            );
        }
        self.extensions
            .iter()
            .for_each(|copy| copy(&source.extensions, &mut parts.extensions));
        parts
    }
}

impl Tools {
    /// Runs the API's `Scope` extractor. A refusal is always an HTTP error.
    pub(crate) async fn identify(&self, source: &Parts) -> Result<Identity, Response> {
        let shared = &self.0.shared;
        // The extractor may change its copy, so the call gets its own.
        let own = shared.forwarding.fresh(source);
        let (headers, extensions) = (own.headers.clone(), own.extensions.clone());
        let mut extraction = (shared.authenticate)(own);
        match flight::contain(shared.limits.call_time, &mut extraction).await {
            Ok(Ok(caller)) => Ok(Identity {
                caller,
                headers,
                extensions,
            }),
            Ok(Err(mut refusal)) => {
                refusal.extensions_mut().insert(ScopeRefusal);
                Err(as_refusal(refusal))
            }
            Err(Interruption::Panicked) => Err(StatusCode::INTERNAL_SERVER_ERROR.into_response()),
            Err(Interruption::TimedOut) => Err(StatusCode::SERVICE_UNAVAILABLE.into_response()),
        }
    }
}

/// Makes the API's refusal fit to pass on to an MCP client.
pub(super) fn as_refusal(mut response: Response) -> Response {
    // A rejection such as a `String` answers 200, and one for browsers redirects to a sign-in page.
    if !response.status().is_client_error() && !response.status().is_server_error() {
        *response.status_mut() = StatusCode::UNAUTHORIZED;
    }
    if response.status() == StatusCode::UNAUTHORIZED {
        response
            .headers_mut()
            .entry(header::WWW_AUTHENTICATE)
            .or_insert(HeaderValue::from_static("Bearer"));
    }
    response.headers_mut().remove(header::SET_COOKIE);
    response
}
