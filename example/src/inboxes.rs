//! Inboxes.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::AnyConnection;
use toolroute::Input;

use crate::auth::{Key, Permission};
use crate::error::{Error, Result};
use crate::{AppState, InboxId, catalog, ids, projects};

/// The domain of every inbox's address.
pub const DOMAIN: &str = "mailroom.test";

#[derive(Serialize)]
pub struct Inbox {
    pub id: String,
    pub project_id: String,
    pub address: String,
    display_name: Option<String>,
    created_at: String,
}

/// The inboxes that `key` can see, or just the one with `id`. Every look-up goes through here.
async fn visible(state: &AppState, key: &Key, id: Option<&str>) -> Result<Vec<Inbox>> {
    let rows = sqlx::query_as(
        "SELECT inboxes.id, project_id, address, display_name, inboxes.created_at
         FROM inboxes JOIN projects ON projects.id = project_id
         WHERE workspace_id = $1 AND project_id = COALESCE($2, project_id)
           AND inboxes.id = COALESCE($3, inboxes.id) AND inboxes.id = COALESCE($4, inboxes.id)
         ORDER BY inboxes.id",
    )
    .bind(&key.workspace_id)
    .bind(key.project_id())
    .bind(key.inbox_id())
    .bind(id)
    .fetch_all(&state.database)
    .await?;
    let inbox = |(id, project_id, address, display_name, created_at)| Inbox {
        id,
        project_id,
        address,
        display_name,
        created_at,
    };
    Ok(rows.into_iter().map(inbox).collect())
}

/// The inbox, if `key` has `permission` and can see it.
pub async fn authorize(
    state: &AppState,
    key: &Key,
    permission: Permission,
    id: &InboxId,
) -> Result<Inbox> {
    key.require(permission)?;
    visible(state, key, Some(&id.0))
        .await?
        .pop()
        .ok_or(Error::not_found("inbox"))
}

pub async fn insert(
    database: &mut AnyConnection,
    project_id: &str,
    new: catalog::CreateInbox,
) -> Result<Inbox> {
    let inbox = Inbox {
        id: ids::new_id("inb"),
        project_id: project_id.to_owned(),
        address: format!("{}@{DOMAIN}", new.username),
        display_name: new.display_name,
        created_at: ids::now(),
    };
    let inserted = sqlx::query(
        "INSERT INTO inboxes (id, project_id, address, display_name, created_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (address) DO NOTHING",
    )
    .bind(&inbox.id)
    .bind(&inbox.project_id)
    .bind(&inbox.address)
    .bind(&inbox.display_name)
    .bind(&inbox.created_at)
    .execute(database)
    .await?;
    match inserted.rows_affected() {
        0 => Err(Error::refused(
            StatusCode::CONFLICT,
            "address_taken",
            "This username is taken; choose another.",
        )),
        _ => Ok(inbox),
    }
}

#[toolroute::handler(list_inboxes)]
async fn list(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
) -> Result<Json<Value>> {
    key.require(Permission::ReadInboxes)?;
    Ok(Json(
        json!({ "inboxes": visible(&state, &key, None).await? }),
    ))
}

#[toolroute::handler(get_inbox)]
async fn get(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Path(id): Path<InboxId>,
) -> Result<Json<Inbox>> {
    authorize(&state, &key, Permission::ReadInboxes, &id)
        .await
        .map(Json)
}

#[toolroute::handler(create_inbox::workspace)]
async fn create_in_default_project(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    new: Input<catalog::CreateInbox>,
) -> Result<(StatusCode, Json<Inbox>)> {
    let project_id = sqlx::query_scalar("SELECT default_project_id FROM workspaces WHERE id = $1")
        .bind(&key.workspace_id)
        .fetch_one(&state.database)
        .await?;
    create_in_project(State(state), Extension(key), Path(project_id), new).await
}

#[toolroute::handler(create_inbox::project)]
async fn create_in_project(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Path(project_id): Path<String>,
    Input(new): Input<catalog::CreateInbox>,
) -> Result<(StatusCode, Json<Inbox>)> {
    key.require(Permission::WriteInboxes)?;
    projects::require_visible(&state, &key, &project_id).await?;
    let inbox = insert(&mut *state.database.acquire().await?, &project_id, new).await?;
    Ok((StatusCode::CREATED, Json(inbox)))
}

#[toolroute::handler(update_inbox)]
async fn update(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(change): Input<catalog::UpdateInbox>,
) -> Result<Json<Inbox>> {
    let mut inbox = authorize(&state, &key, Permission::WriteInboxes, &change.inbox_id).await?;
    if let Some(display_name) = change.display_name.into_change() {
        sqlx::query("UPDATE inboxes SET display_name = $1 WHERE id = $2")
            .bind(&display_name)
            .bind(&inbox.id)
            .execute(&state.database)
            .await?;
        inbox.display_name = display_name;
    }
    Ok(Json(inbox))
}

#[toolroute::handler(delete_inbox)]
async fn delete(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Path(id): Path<InboxId>,
) -> Result<StatusCode> {
    let inbox = authorize(&state, &key, Permission::WriteInboxes, &id).await?;
    sqlx::query("DELETE FROM inboxes WHERE id = $1")
        .bind(&inbox.id)
        .execute(&state.database)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The ledger's check of a deletion. A repeat comes when the inbox is gone, and must still get its
/// answer, so an inbox that the workspace does not have is left for the handler to refuse.
pub async fn authorize_deletion(state: &AppState, key: &Key, id: &InboxId) -> Result<()> {
    key.require(Permission::WriteInboxes)?;
    let whole_workspace = Key::new(
        &key.workspace_id,
        catalog::Scope::Workspace,
        Permission::ALL,
    );
    match authorize(state, &whole_workspace, Permission::WriteInboxes, id).await {
        Err(Error::Refused {
            status: StatusCode::NOT_FOUND,
            ..
        }) => Ok(()),
        _ => authorize(state, key, Permission::WriteInboxes, id)
            .await
            .map(drop),
    }
}
