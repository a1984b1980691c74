//! Proves at start-up that a route is mounted, with no handler or middleware running.
//!
//! The guard answers a request whose method no route has. It reports the path
//! that matched, and axum adds that path's methods as `Allow`.

use axum::Router;
use axum::body::Body;
use axum::http::{Request, header};
use tower::ServiceExt;

use super::guard::Stopped;
use crate::Route;

/// What is wrong with `route` on the guarded `router`, if anything is.
pub(super) async fn fault(router: &Router, route: Route) -> Option<String> {
    let path = route
        .0
        .route
        .mounted_path(|_| String::new())
        .replace("{}", "toolroute-probe");
    let Ok(probe) = Request::builder()
        .method("TOOLROUTE-PROBE")
        .uri(path)
        .body(Body::empty())
    else {
        return Some("its path is not a valid URI".to_owned());
    };
    let Ok(response) = router.clone().oneshot(probe).await;
    let Some(matched) = response
        .extensions()
        .get::<Stopped>()
        .and_then(|stopped| stopped.matched.as_ref())
    else {
        return Some("no route has this path, or it lies under `nest_service` or a fallback, where no call can be guarded".to_owned());
    };
    if !route.0.route.is_mounted_as(matched.as_str()) {
        return Some(format!("its path would reach `{}`", matched.as_str()));
    }
    // `any` and `route_service` give no `Allow`, and take every method.
    let allowed = response
        .headers()
        .get(header::ALLOW)?
        .to_str()
        .unwrap_or_default();
    let has_method = allowed
        .split(',')
        .any(|method| method.trim() == route.method());
    (!has_method).then(|| format!("`{}` has only {allowed}", matched.as_str()))
}
