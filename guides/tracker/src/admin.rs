//! Administration, behind a layer of its own.

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::{Extension, Json};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::AppState;
use crate::auth::User;
use crate::store::Store;

pub fn router() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_users))
        .routes(routes!(erase_user))
        .routes(routes!(count_issues))
        .route_layer(from_fn(require_admin))
}

async fn require_admin(
    Extension(user): Extension<User>,
    request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    match user.admin {
        true => Ok(next.run(request).await),
        false => Err(StatusCode::FORBIDDEN),
    }
}

/// List the users who have records.
#[utoipa::path(get, path = "/users", tag = "admin")]
async fn list_users(State(store): State<Store>) -> Json<Vec<String>> {
    Json(store.all(|all| all.keys().cloned().collect()))
}

/// Erase a user's records.
#[utoipa::path(delete, path = "/users/{name}", tag = "admin")]
async fn erase_user(State(store): State<Store>, Path(name): Path<String>) -> Json<bool> {
    Json(store.all(|all| all.remove(&name).is_some()))
}

/// Count everyone's issues.
#[utoipa::path(get, path = "/issue-count", tag = "admin")]
async fn count_issues(State(store): State<Store>) -> Json<usize> {
    Json(store.all(|all| all.values().map(|records| records.issues.len()).sum()))
}
