//! Authenticates a caller, with the `Scope` extractor or with a route of the API.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use tower::ServiceExt;

use super::authentication::Method;
use super::contain::{Interruption, contain};
use super::identity::{Identity, Standing};
use super::result::refusal::{ScopeRefusal, as_refusal, limited_refusal, uniform_unauthorized};
use super::tools::{Shared, Tools};
use crate::generated::dispatch::Caller;

/// Authenticates the caller of `source`. A refusal is always an HTTP error.
pub(crate) async fn identify(tools: &Tools, source: &Parts) -> Result<Identity, Box<Response>> {
    let shared = tools.shared();
    let headers = shared.forwarding.headers_of(source);
    let mut extensions = shared.forwarding.extensions_of(source);
    // The API's code may change what it is given, so it gets a copy.
    let (mut copy, ()) = axum::http::Request::new(()).into_parts();
    (copy.headers, copy.extensions) = (headers.clone(), extensions.clone());
    let time = shared.limits.call_time;
    let judged = match &shared.authentication {
        Method::Extractor(extract) => {
            let judged = contain(time, extract(&mut copy)).await;
            for keep in &shared.forwarding.from_scope {
                keep(&copy.extensions, &mut extensions);
            }
            judged
        }
        Method::Route { path, only_scope } => {
            contain(time, Box::pin(ask_route(shared, path, copy, only_scope))).await
        }
    };
    let status = match judged {
        Ok(Ok(caller)) => {
            return Ok(Identity {
                caller,
                headers,
                extensions,
                standing: Standing::default(),
            });
        }
        Ok(Err(mut refusal)) => {
            refusal.extensions_mut().insert(ScopeRefusal);
            return Err(as_refusal(refusal));
        }
        Err(Interruption::Panicked) => StatusCode::INTERNAL_SERVER_ERROR,
        Err(Interruption::TimedOut) => StatusCode::SERVICE_UNAVAILABLE,
    };
    Err(status.into_response().into())
}

/// An identity whose credential no one has checked, for a call that the router will authenticate.
///
/// `None` if there is a `Scope` extractor, or if such callers have used up their limit. Then
/// [`identify`] must come first, so strangers can never keep a real caller out.
pub(crate) fn presume(tools: &Tools, source: &Parts, request_bytes: usize) -> Option<Identity> {
    let shared = tools.shared();
    let Method::Route { only_scope, .. } = &shared.authentication else {
        return None;
    };
    Some(Identity {
        standing: Standing(Some(shared.in_flight.admit_unauthenticated(request_bytes)?)),
        caller: Arc::clone(only_scope),
        headers: shared.forwarding.headers_of(source),
        extensions: shared.forwarding.extensions_of(source),
    })
}

async fn ask_route(
    shared: &Shared,
    path: &'static str,
    mut head: Parts,
    only_scope: &Arc<dyn Caller>,
) -> Result<Arc<dyn Caller>, Box<Response>> {
    // Start-up has checked that the path is a URI, and that it reaches its route.
    head.uri = Uri::try_from(path).unwrap_or_default();
    let request = Request::from_parts(head, Body::empty());
    let Ok(response) = shared.router.clone().oneshot(request).await;
    if response.status().is_success() {
        return Ok(Arc::clone(only_scope));
    }
    let refusal = limited_refusal(response, shared.limits.response_bytes, Some).await;
    Err(match refusal.status() {
        StatusCode::UNAUTHORIZED => uniform_unauthorized(refusal.headers()),
        _ => refusal,
    })
}
