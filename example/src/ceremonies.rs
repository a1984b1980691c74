//! Routes that create access. They work over REST, and the catalog keeps them from ever being tools.

use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::{delete, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::AnyConnection;

use crate::auth::{self, Key, Permission};
use crate::catalog::Scope;
use crate::error::{Error, Result};
use crate::workspaces::{self, NewWorkspace};
use crate::{AppState, InboxId, ids, inboxes, projects};

/// Anyone may register, so a new workspace gets a small quota.
const REGISTERED_QUOTA: i64 = 100;

type Body<T> = std::result::Result<Json<T>, JsonRejection>;

pub fn router() -> Router<AppState> {
    Router::new()
        .route("/v1/register", post(register))
        .route("/v1/claim", post(claim))
        .route("/v1/api-keys", post(issue_key))
        .route("/v1/api-keys/{id}", delete(revoke_key))
}

/// The person who owns a workspace. No API key can stand in for one.
pub struct Owner {
    pub workspace_id: String,
}

impl FromRequestParts<AppState> for Owner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self> {
        let found = sqlx::query_scalar("SELECT workspace_id FROM owners WHERE token_hash = $1")
            .bind(ids::hash(auth::bearer(&parts.headers)?))
            .fetch_optional(&state.database)
            .await?;
        if let Some(workspace_id) = found {
            return Ok(Self { workspace_id });
        }
        auth::authenticate(state, &parts.headers).await?;
        Err(Error::refused(
            StatusCode::FORBIDDEN,
            "owner_required",
            "This needs the owner's token, not an API key.",
        ))
    }
}

fn checked_name<'a>(name: Option<&'a str>, default: &'a str) -> Result<&'a str> {
    Some(name.unwrap_or(default))
        .filter(|name| (1..=100).contains(&name.chars().count()))
        .ok_or(Error::invalid("A name has 1 to 100 characters."))
}

#[derive(Deserialize)]
struct Registration {
    name: Option<String>,
}

/// Gives an API key and nothing else: only the operator can issue a claim code.
async fn register(
    State(state): State<AppState>,
    body: std::result::Result<Option<Json<Registration>>, JsonRejection>,
) -> Result<(StatusCode, Json<NewWorkspace>)> {
    let name = body?.and_then(|Json(registration)| registration.name);
    let mut transaction = state.database.begin().await?;
    let workspace = workspaces::create(
        &mut transaction,
        checked_name(name.as_deref(), "Workspace")?,
        REGISTERED_QUOTA,
    )
    .await?;
    transaction.commit().await?;
    Ok((StatusCode::CREATED, Json(workspace)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Claim {
    code: String,
    name: Option<String>,
}

async fn claim(State(state): State<AppState>, body: Body<Claim>) -> Result<Json<Value>> {
    let Json(claim) = body?;
    let (name, owner_token) = (claim.name.as_deref(), ids::new_secret("mo"));
    let mut transaction = state.database.begin().await?;
    let workspace_id = redeem(&mut transaction, &claim.code, name, &owner_token).await?;
    transaction.commit().await?;
    Ok(Json(
        json!({ "workspace_id": workspace_id, "owner_token": owner_token }),
    ))
}

/// Spends a claim code, gives the workspace an owner with this token, and returns the workspace's id.
pub async fn redeem(
    transaction: &mut AnyConnection,
    code: &str,
    name: Option<&str>,
    owner_token: &str,
) -> Result<String> {
    let workspace_id: String = sqlx::query_scalar(
        "DELETE FROM claim_codes WHERE code_hash = $1 AND expires_at > $2 RETURNING workspace_id",
    )
    .bind(ids::hash(code.trim()))
    .bind(ids::now())
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or(Error::refused(
        StatusCode::FORBIDDEN,
        "invalid_claim_code",
        "This code is wrong, used or expired.",
    ))?;
    let name = checked_name(name, "Owner")?;
    workspaces::set_owner(transaction, &workspace_id, name, owner_token).await?;
    Ok(workspace_id)
}

/// An unknown field is refused. If a misspelt `permissions` were ignored, the key would get them all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewKey {
    scope: String,
    project_id: Option<String>,
    inbox_id: Option<String>,
    /// All of them if left out.
    permissions: Option<Vec<Permission>>,
    /// Only `false` lets the key's calls skip approval.
    enforce_approval: Option<bool>,
}

async fn issue_key(
    State(state): State<AppState>,
    owner: Owner,
    body: Body<NewKey>,
) -> Result<(StatusCode, Json<Value>)> {
    let Json(new) = body?;
    let whole_workspace = Key::new(&owner.workspace_id, Scope::Workspace, Permission::ALL);
    let scope = match (new.scope.as_str(), new.project_id, new.inbox_id) {
        ("workspace", None, None) => Scope::Workspace,
        ("project", Some(project_id), None) => {
            projects::require_visible(&state, &whole_workspace, &project_id).await?;
            Scope::Project { project_id }
        }
        ("inbox", None, Some(inbox_id)) => {
            let id = InboxId(inbox_id);
            let inbox =
                inboxes::authorize(&state, &whole_workspace, Permission::ReadInboxes, &id).await?;
            Scope::Inbox {
                project_id: inbox.project_id,
                inbox_id: inbox.id,
            }
        }
        _ => {
            return Err(Error::invalid(
                "`scope` is `workspace`, `project` with a `project_id`, or `inbox` with an `inbox_id`.",
            ));
        }
    };
    let permissions = new.permissions.as_deref().unwrap_or(Permission::ALL);
    let key = Key {
        enforce_approval: new.enforce_approval.unwrap_or(true),
        ..Key::new(&owner.workspace_id, scope, permissions)
    };
    let secret = key.issue(&mut *state.database.acquire().await?).await?;
    Ok((
        StatusCode::CREATED,
        Json(json!({
            "id": key.id,
            "key": secret,
            "scope": new.scope,
            "permissions": key.permissions,
            "enforce_approval": key.enforce_approval,
        })),
    ))
}

async fn revoke_key(
    State(state): State<AppState>,
    owner: Owner,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    let deleted = sqlx::query("DELETE FROM api_keys WHERE id = $1 AND workspace_id = $2")
        .bind(id)
        .bind(owner.workspace_id)
        .execute(&state.database)
        .await?;
    if deleted.rows_affected() == 0 {
        Err(Error::not_found("API key"))
    } else {
        Ok(StatusCode::NO_CONTENT)
    }
}
