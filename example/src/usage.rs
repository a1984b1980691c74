//! How many messages were sent, and the workspace's quota of them.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde_json::{Value, json};
use sqlx::AnyConnection;

use crate::auth::{Key, Permission};
use crate::error::{Error, Result};
use crate::inboxes::Inbox;
use crate::{AppState, InboxId, inboxes, projects};

/// Counts one message. The check and the count are one statement, so concurrent sends cannot pass the quota.
pub async fn charge(database: &mut AnyConnection, workspace_id: &str, inbox: &Inbox) -> Result<()> {
    let charged =
        sqlx::query("UPDATE workspaces SET sent = sent + 1 WHERE id = $1 AND sent < quota")
            .bind(workspace_id)
            .execute(&mut *database)
            .await?;
    if charged.rows_affected() == 0 {
        return Err(Error::refused(
            StatusCode::TOO_MANY_REQUESTS,
            "quota_exceeded",
            "The workspace has used its sending quota.",
        ));
    }
    sqlx::query("UPDATE projects SET sent = sent + 1 WHERE id = $1")
        .bind(&inbox.project_id)
        .execute(&mut *database)
        .await?;
    sqlx::query("UPDATE inboxes SET sent = sent + 1 WHERE id = $1")
        .bind(&inbox.id)
        .execute(database)
        .await?;
    Ok(())
}

/// Takes back a [`charge`] for a message that was not sent.
pub async fn refund(
    database: &mut AnyConnection,
    workspace_id: &str,
    project_id: &str,
    inbox_id: &str,
) -> Result<()> {
    for (sql, id) in [
        (
            "UPDATE workspaces SET sent = sent - 1 WHERE id = $1",
            workspace_id,
        ),
        (
            "UPDATE projects SET sent = sent - 1 WHERE id = $1",
            project_id,
        ),
        ("UPDATE inboxes SET sent = sent - 1 WHERE id = $1", inbox_id),
    ] {
        sqlx::query(sql).bind(id).execute(&mut *database).await?;
    }
    Ok(())
}

#[toolroute::handler(get_usage::workspace)]
async fn of_workspace(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
) -> Result<Json<Value>> {
    key.require(Permission::ReadUsage)?;
    let (sent, quota): (i64, i64) =
        sqlx::query_as("SELECT sent, quota FROM workspaces WHERE id = $1")
            .bind(&key.workspace_id)
            .fetch_one(&state.database)
            .await?;
    Ok(Json(
        json!({ "scope": "workspace", "workspace_id": key.workspace_id, "messages_sent": sent, "quota": quota }),
    ))
}

#[toolroute::handler(get_usage::project)]
async fn of_project(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Path(id): Path<String>,
) -> Result<Json<Value>> {
    key.require(Permission::ReadUsage)?;
    projects::require_visible(&state, &key, &id).await?;
    let sent: i64 = sqlx::query_scalar("SELECT sent FROM projects WHERE id = $1")
        .bind(&id)
        .fetch_one(&state.database)
        .await?;
    Ok(Json(
        json!({ "scope": "project", "project_id": id, "messages_sent": sent }),
    ))
}

#[toolroute::handler(get_usage::inbox)]
async fn of_inbox(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Path(id): Path<InboxId>,
) -> Result<Json<Value>> {
    inboxes::authorize(&state, &key, Permission::ReadUsage, &id).await?;
    let sent: i64 = sqlx::query_scalar("SELECT sent FROM inboxes WHERE id = $1")
        .bind(&id.0)
        .fetch_one(&state.database)
        .await?;
    Ok(Json(
        json!({ "scope": "inbox", "inbox_id": id, "messages_sent": sent }),
    ))
}
