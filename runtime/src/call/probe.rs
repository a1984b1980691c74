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
        return Some("no route has this path. Write it whole, with any prefix of `nest`; no call can be guarded under `nest_service` or a fallback".to_owned());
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

#[cfg(feature = "testing")]
impl super::Tools {
    /// Whether a ledger's layer lies on the call's way; `None` if only the handler could tell.
    ///
    /// Unless it `may_run`, the request has a method that no route has, so it
    /// passes the middleware and meets no handler.
    pub(crate) async fn has_ledger(
        &self,
        call: super::run::Pending,
        may_run: bool,
    ) -> Option<bool> {
        use crate::__private::KeyProbe;

        let (mut request, _) = *call.ready.ok()?;
        let router = &self.0.shared.router;
        let probe = KeyProbe(request.method().clone());
        request.extensions_mut().insert(probe);
        if !may_run {
            let trial = Request::builder()
                .method("TOOLROUTE-PROBE")
                .uri(request.uri());
            let trial = trial.body(Body::empty()).ok()?;
            *request.method_mut() = trial.method().clone();
            let Ok(stopped) = router.clone().oneshot(trial).await;
            // Without `Allow`, the handler takes every method.
            stopped.headers().get(header::ALLOW)?;
        }
        let Ok(response) = router.clone().oneshot(request).await;
        Some(response.extensions().get::<KeyProbe>().is_some())
    }
}
