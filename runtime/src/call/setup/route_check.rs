//! Finds out at start-up how a route is mounted, with no handler or middleware running.
//!
//! The guard answers each probe. For a method that no route has, it reports the path that matched,
//! and axum adds that path's methods as `Allow`. For the real method, it reports the ledgers inside it.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, header};
use axum::response::Response;
use toolroute_model::route::Route;
use tower::ServiceExt;

use crate::Operation;
use crate::call::guard::{Probe, Stopped};
use crate::generated::catalog::Catalog;

/// A method that no route has.
const NO_METHOD: &str = "TOOLROUTE-PROBE";

/// A route, as the router has it.
pub(in crate::call) struct Mounted {
    /// With the router's own names for the parameters.
    pub path: String,
    /// Whether it is mounted with `any` or `route_service`.
    pub takes_every_method: bool,
    /// The operations of each ledger's layer on it.
    pub ledgers: Vec<Arc<[Operation]>>,
}

async fn probe(router: &Router, method: &str, route: &Route) -> Result<Response, String> {
    let path = route.shape().replace("{*}", "{}");
    let request = (Request::builder().method(method))
        .uri(path.replace("{}", "toolroute-probe"))
        .extension(Probe)
        .body(Body::empty());
    let request = request.map_err(|_| "its path is not a valid URI".to_owned())?;
    let Ok(response) = router.clone().oneshot(request).await;
    Ok(response)
}

/// How the guarded `router` has `route`, or what is wrong with the route there.
pub(in crate::call) async fn mounted(router: &Router, route: &Route) -> Result<Mounted, String> {
    let response = probe(router, NO_METHOD, route).await?;
    let stopped = response.extensions().get::<Stopped>();
    let Some(matched) = stopped.and_then(|stopped| stopped.matched.as_ref()) else {
        return Err("no route has this path. Write it whole, with any prefix of `nest`; no call can be guarded under `nest_service` or a fallback".to_owned());
    };
    if !route.is_mounted_as(matched.as_str()) {
        return Err(format!("its path would reach `{}`", matched.as_str()));
    }
    let allowed = response.headers().get(header::ALLOW);
    if let Some(allowed) = allowed.map(|allowed| allowed.to_str().unwrap_or_default())
        && !(allowed.split(',')).any(|method| method.trim() == route.method.as_str())
    {
        return Err(format!("`{}` has only {allowed}", matched.as_str()));
    }
    // Each method of a path can have layers of its own.
    let mut with_method = probe(router, route.method.as_str(), route).await?;
    let stopped = with_method.extensions_mut().remove::<Stopped>();
    Ok(Mounted {
        path: matched.as_str().to_owned(),
        takes_every_method: allowed.is_none(),
        ledgers: stopped.map(|stopped| stopped.ledgers).unwrap_or_default(),
    })
}

/// What is wrong with `authenticate = "GET path"`, if anything is.
pub(in crate::call) async fn authentication_fault(
    router: &Router,
    path: &str,
    catalog: &Catalog,
) -> Option<String> {
    let text = format!("GET {path}");
    let fault = match Route::parse(&text) {
        _ if !catalog.definition().scopes.is_empty() => {
            "it is for a catalog without `scopes`".to_owned()
        }
        Ok(route) if route.parameters().next().is_none() => {
            format!(
                "the router given to `tools` does not have it: {}",
                mounted(router, &route).await.err()?
            )
        }
        _ => "write a whole path, without parameters or a query".to_owned(),
    };
    Some(format!("`authenticate` names `{text}`, but {fault}"))
}
