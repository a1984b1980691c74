//! The labels that all users share, with a state that `AppState` does not hold.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Json;
use axum::extract::{Path, State};
use utoipa_axum::{router::OpenApiRouter, routes};

#[derive(Clone, Default)]
pub struct Labels(Arc<Mutex<BTreeSet<String>>>);

impl Labels {
    fn lock(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(|poison| poison.into_inner())
    }
}

pub fn router() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_labels))
        .routes(routes!(add_label, remove_label))
        .with_state(Labels::default())
}

/// List the labels.
#[utoipa::path(get, path = "/", tag = "labels")]
pub async fn list_labels(State(labels): State<Labels>) -> Json<BTreeSet<String>> {
    Json(labels.lock().clone())
}

/// Add a label, and say whether it is new.
#[utoipa::path(put, path = "/{name}", tag = "labels")]
async fn add_label(State(labels): State<Labels>, Path(name): Path<String>) -> Json<bool> {
    Json(labels.lock().insert(name))
}

/// Remove a label, and say whether it was there.
#[utoipa::path(delete, path = "/{name}", tag = "labels")]
async fn remove_label(State(labels): State<Labels>, Path(name): Path<String>) -> Json<bool> {
    Json(labels.lock().remove(&name))
}
