//! Projects.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::AnyConnection;
use toolroute::Input;

use crate::auth::{Key, Permission};
use crate::error::{Error, Result};
use crate::{AppState, catalog, ids};

#[derive(Serialize)]
pub struct Project {
    pub id: String,
    name: String,
    created_at: String,
}

impl Project {
    pub fn new(name: &str) -> Self {
        Self {
            id: ids::new_id("prj"),
            name: name.to_owned(),
            created_at: ids::now(),
        }
    }

    pub async fn insert(&self, database: &mut AnyConnection, workspace_id: &str) -> Result<()> {
        sqlx::query(
            "INSERT INTO projects (id, workspace_id, name, created_at) VALUES ($1, $2, $3, $4)",
        )
        .bind(&self.id)
        .bind(workspace_id)
        .bind(&self.name)
        .bind(&self.created_at)
        .execute(database)
        .await?;
        Ok(())
    }
}

/// Refuses a project that `key` cannot see.
pub async fn require_visible(state: &AppState, key: &Key, project_id: &str) -> Result<()> {
    let found = sqlx::query("SELECT id FROM projects WHERE id = $1 AND workspace_id = $2")
        .bind(project_id)
        .bind(&key.workspace_id)
        .fetch_optional(&state.database)
        .await?;
    found
        .filter(|_| key.project_id().is_none_or(|own| own == project_id))
        .map(drop)
        .ok_or(Error::not_found("project"))
}

#[toolroute::handler(list_projects)]
async fn list(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
) -> Result<Json<Value>> {
    key.require(Permission::ReadProjects)?;
    let rows = sqlx::query_as(
        "SELECT id, name, created_at FROM projects WHERE workspace_id = $1 ORDER BY id",
    )
    .bind(&key.workspace_id)
    .fetch_all(&state.database)
    .await?;
    let projects: Vec<_> = rows
        .into_iter()
        .map(|(id, name, created_at)| Project {
            id,
            name,
            created_at,
        })
        .collect();
    Ok(Json(json!({ "projects": projects })))
}

#[toolroute::handler(create_project)]
async fn create(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(new): Input<catalog::CreateProject>,
) -> Result<(StatusCode, Json<Project>)> {
    key.require(Permission::WriteProjects)?;
    let project = Project::new(&new.name);
    project
        .insert(&mut *state.database.acquire().await?, &key.workspace_id)
        .await?;
    Ok((StatusCode::CREATED, Json(project)))
}
