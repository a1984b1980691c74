//! Workspaces, and the operator's commands on them.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use sqlx::AnyConnection;

use crate::auth::{Key, Permission};
use crate::catalog::{CreateInbox, Scope};
use crate::error::{Error, Result};
use crate::projects::Project;
use crate::{AppState, ids, inboxes};

const SEED_QUOTA: i64 = 100_000;
const CLAIM_CODE_LIFETIME: SignedDuration = SignedDuration::from_hours(1);

#[derive(Serialize)]
pub struct NewWorkspace {
    workspace_id: String,
    project_id: String,
    workspace_key: String,
}

/// A workspace with its default project and its first key, and no owner.
pub async fn create(database: &mut AnyConnection, name: &str, quota: i64) -> Result<NewWorkspace> {
    let (workspace_id, project) = (ids::new_id("wsp"), Project::new("Default"));
    sqlx::query("INSERT INTO workspaces (id, name, default_project_id, quota, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(&workspace_id)
        .bind(name)
        .bind(&project.id)
        .bind(quota)
        .bind(ids::now())
        .execute(&mut *database)
        .await?;
    project.insert(database, &workspace_id).await?;
    let workspace_key = Key::new(&workspace_id, Scope::Workspace, Permission::ALL)
        .issue(database)
        .await?;
    Ok(NewWorkspace {
        workspace_id,
        project_id: project.id,
        workspace_key,
    })
}

/// Makes `name` the owner, in place of any other.
pub async fn set_owner(
    database: &mut AnyConnection,
    workspace_id: &str,
    name: &str,
    token: &str,
) -> Result<()> {
    sqlx::query(
        "INSERT INTO owners (workspace_id, name, token_hash) VALUES ($1, $2, $3)
         ON CONFLICT (workspace_id) DO UPDATE SET name = excluded.name, token_hash = excluded.token_hash",
    )
    .bind(workspace_id)
    .bind(name)
    .bind(ids::hash(token))
    .execute(database)
    .await?;
    Ok(())
}

/// A code with which a person claims the workspace, once and within an hour. It replaces any earlier one.
pub async fn claim_code(state: &AppState, workspace_id: &str) -> Result<String> {
    let code = ids::new_secret("mc");
    let stored = sqlx::query(
        "INSERT INTO claim_codes (code_hash, workspace_id, expires_at) SELECT $1, id, $2 FROM workspaces WHERE id = $3
         ON CONFLICT (workspace_id) DO UPDATE SET code_hash = excluded.code_hash, expires_at = excluded.expires_at",
    )
    .bind(ids::hash(&code))
    .bind(ids::format_time(Timestamp::now() + CLAIM_CODE_LIFETIME))
    .bind(workspace_id)
    .execute(&state.database)
    .await?;
    if stored.rows_affected() == 0 {
        Err(Error::not_found("workspace"))
    } else {
        Ok(code)
    }
}

/// Whether the database has no workspace yet.
pub async fn is_empty(state: &AppState) -> Result<bool> {
    Ok(sqlx::query("SELECT id FROM workspaces LIMIT 1")
        .fetch_optional(&state.database)
        .await?
        .is_none())
}

/// The credentials and ids of a demo workspace.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Seed {
    pub workspace_key: String,
    /// A workspace key whose calls wait for the owner, if they need approval.
    pub agent_key: String,
    pub project_key: String,
    pub inbox_key: String,
    pub owner_token: String,
    pub project_id: String,
    pub inbox_id: String,
    pub inbox_address: String,
}

/// Creates a claimed workspace with one inbox, and a key of each scope with every permission.
pub async fn seed(state: &AppState) -> Result<Seed> {
    let mut transaction = state.database.begin().await?;
    let NewWorkspace {
        workspace_id,
        project_id,
        workspace_key,
    } = create(&mut transaction, "Demo", SEED_QUOTA).await?;
    let username = format!("demo{}", &ids::hash(&workspace_id)[..8]);
    let inbox = inboxes::insert(
        &mut transaction,
        &project_id,
        CreateInbox {
            username,
            display_name: None,
        },
    )
    .await?;
    let key = |scope| Key::new(&workspace_id, scope, Permission::ALL);
    let agent_key = Key {
        enforce_approval: true,
        ..key(Scope::Workspace)
    };
    let seed = Seed {
        workspace_key,
        agent_key: agent_key.issue(&mut transaction).await?,
        project_key: key(Scope::Project {
            project_id: project_id.clone(),
        })
        .issue(&mut transaction)
        .await?,
        inbox_key: key(Scope::Inbox {
            project_id: project_id.clone(),
            inbox_id: inbox.id.clone(),
        })
        .issue(&mut transaction)
        .await?,
        owner_token: ids::new_secret("mo"),
        project_id,
        inbox_id: inbox.id,
        inbox_address: inbox.address,
    };
    let token = &seed.owner_token;
    set_owner(&mut transaction, &workspace_id, "Demo owner", token).await?;
    transaction.commit().await?;
    Ok(seed)
}
