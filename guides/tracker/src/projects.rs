//! Projects.

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::AppState;
use crate::auth::User;
use crate::store::{Answer, Store};

#[derive(Clone, Serialize)]
pub struct Project {
    pub id: u64,
    pub name: String,
    archived: bool,
}

#[derive(Deserialize, ToSchema)]
struct ProjectName {
    /// Shown in lists.
    name: String,
}

pub fn router() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(get_project, rename_project, delete_project))
        .routes(routes!(archive_project))
}

/// List your projects.
#[utoipa::path(get, path = "/", tag = "projects")]
#[toolroute::handler(list_projects)]
async fn list_projects(
    State(store): State<Store>,
    Extension(user): Extension<User>,
) -> Answer<Vec<Project>> {
    store.of(user, |all| Some(all.projects.values().cloned().collect()))
}

/// Create a project.
#[utoipa::path(post, path = "/", tag = "projects")]
async fn create_project(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Json(new): Json<ProjectName>,
) -> Answer<Project> {
    store.of(user, |all| {
        let id = all.next_id();
        let project = Project {
            id,
            name: new.name,
            archived: false,
        };
        Some(all.projects.entry(id).or_insert(project).clone())
    })
}

/// Get a project.
#[utoipa::path(get, path = "/{id}", tag = "projects")]
async fn get_project(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Project> {
    store.of(user, |all| all.projects.get(&id).cloned())
}

/// Rename a project.
#[utoipa::path(put, path = "/{id}", tag = "projects")]
async fn rename_project(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
    Json(new): Json<ProjectName>,
) -> Answer<Project> {
    store.of(user, |all| {
        let project = all.projects.get_mut(&id)?;
        project.name = new.name;
        Some(project.clone())
    })
}

/// Delete a project.
#[utoipa::path(delete, path = "/{id}", tag = "projects")]
async fn delete_project(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Project> {
    store.of(user, |all| all.projects.remove(&id))
}

/// Archive a project.
#[utoipa::path(post, path = "/{id}/archive", tag = "projects")]
async fn archive_project(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Project> {
    store.of(user, |all| {
        let project = all.projects.get_mut(&id)?;
        project.archived = true;
        Some(project.clone())
    })
}
