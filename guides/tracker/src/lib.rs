//! An issue tracker, as axum APIs are commonly built: nested routers, layers,
//! several state types, `utoipa-axum`, and JWT middleware. It keeps nothing on disk.

mod admin;
pub mod agents;
mod auth;
mod comments;
mod issues;
mod labels;
mod long;
mod projects;
mod store;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use utoipa::openapi::{Info, OpenApi};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::auth::Keys;
use crate::store::Store;

toolroute::catalog!(pub mod catalog = "tracker", state = AppState, authenticate = "GET /api/v1/me");

/// What the handlers share. Each takes only the part that it needs.
#[derive(Clone)]
pub struct AppState {
    store: Store,
    keys: Keys,
}

impl AppState {
    /// An empty tracker, whose tokens are signed with `secret`.
    pub fn new(secret: &str) -> Self {
        Self {
            store: Store::default(),
            keys: Keys::new(secret),
        }
    }
}

impl axum::extract::FromRef<AppState> for Store {
    fn from_ref(state: &AppState) -> Self {
        state.store.clone()
    }
}

fn documented(state: &AppState) -> OpenApiRouter {
    let signed_in = OpenApiRouter::new()
        .routes(routes!(auth::show_me))
        .nest("/projects", projects::router())
        .merge(issues::router())
        .merge(comments::router())
        .merge(long::router())
        .nest("/admin", admin::router())
        .with_state(state.clone())
        .nest("/labels", labels::router())
        .nest("/billing", tracker_billing::router().into())
        .layer(from_fn_with_state(state.keys.clone(), auth::require_user));
    OpenApiRouter::new().nest("/api/v1", signed_in.merge(auth::router(state.keys.clone())))
}

/// The REST API, with all its layers.
pub fn api(state: &AppState) -> Router {
    Router::from(documented(state)).layer(DefaultBodyLimit::max(64 << 10))
}

/// The API's specification, which lacks the billing routes.
pub fn openapi() -> OpenApi {
    let mut openapi = documented(&AppState::new("")).into_openapi();
    openapi.info = Info::new("tracker", "1");
    openapi
}
