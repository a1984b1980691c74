//! Proves at start-up that a route is mounted, with no handler or middleware running.
//!
//! The guard answers a request whose method no route has. It reports the path
//! that matched, and axum adds that path's methods as `Allow`.

use axum::Router;
use axum::body::Body;
use axum::http::{Request, header};
use toolroute_model::route::Route;
use tower::ServiceExt;

use super::guard::Stopped;
use crate::generated::catalog::Catalog;

/// A method that no route has.
const NO_METHOD: &str = "TOOLROUTE-PROBE";

/// The path of `route` as the guarded `router` spells it, or what is wrong with the route there.
pub(super) async fn mounted_path(router: &Router, route: &Route) -> Result<String, String> {
    let path = route
        .mounted_path(|_| String::new())
        .replace("{}", "toolroute-probe");
    let Ok(probe) = Request::builder()
        .method(NO_METHOD)
        .uri(path)
        .body(Body::empty())
    else {
        return Err("its path is not a valid URI".to_owned());
    };
    let Ok(response) = router.clone().oneshot(probe).await;
    let Some(matched) = response
        .extensions()
        .get::<Stopped>()
        .and_then(|stopped| stopped.matched.as_ref())
    else {
        return Err("no route has this path. Write it whole, with any prefix of `nest`; no call can be guarded under `nest_service` or a fallback".to_owned());
    };
    if !route.is_mounted_as(matched.as_str()) {
        return Err(format!("its path would reach `{}`", matched.as_str()));
    }
    // `any` and `route_service` give no `Allow`, and take every method.
    if let Some(allowed) = response.headers().get(header::ALLOW) {
        let allowed = allowed.to_str().unwrap_or_default();
        if !allowed
            .split(',')
            .any(|method| method.trim() == route.method.as_str())
        {
            return Err(format!("`{}` has only {allowed}", matched.as_str()));
        }
    }
    Ok(matched.as_str().to_owned())
}

/// What is wrong with `authenticate = "GET path"`, if anything is.
pub(super) async fn authentication_fault(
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
                mounted_path(router, &route).await.err()?
            )
        }
        _ => "write a whole path, without parameters or a query".to_owned(),
    };
    Some(format!("`authenticate` names `{text}`, but {fault}"))
}

/// Whether the route that `uri` reaches takes only some methods, so that a request with another meets no handler.
#[cfg(feature = "testing")]
async fn has_own_methods(router: &Router, uri: &axum::http::Uri) -> bool {
    let Ok(probe) = Request::builder()
        .method(NO_METHOD)
        .uri(uri)
        .body(Body::empty())
    else {
        return false;
    };
    let Ok(stopped) = router.clone().oneshot(probe).await;
    stopped.headers().contains_key(header::ALLOW)
}

#[cfg(feature = "testing")]
impl super::tools::Tools {
    /// Whether a ledger's layer lies on the call's way; `None` if only the handler could tell.
    ///
    /// Unless the call `may_run`, its request has a method that no route has, so it
    /// passes the middleware and meets no handler.
    pub(crate) async fn has_ledger(
        &self,
        call: super::prepare::Pending,
        may_run: bool,
    ) -> Option<bool> {
        use super::key_probe::KeyProbe;

        let super::prepare::Stage::Ready(ready) = call.stage else {
            return None;
        };
        let (mut request, router) = (ready.request, &self.shared().guarded_router);
        let probe = KeyProbe(request.method().clone());
        request.extensions_mut().insert(probe);
        if !may_run {
            let uri = request.uri().clone();
            has_own_methods(router, &uri).await.then_some(())?;
            *request.method_mut() = NO_METHOD.parse().ok()?;
        }
        let Ok(response) = router.clone().oneshot(request).await;
        Some(response.extensions().get::<KeyProbe>().is_some())
    }
}
