//! API keys: who is calling, and what they may do.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::catalog::Scope;
use crate::error::{Error, Result};
use crate::{AppState, ids};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    ReadProjects,
    WriteProjects,
    ReadInboxes,
    WriteInboxes,
    ReadMessages,
    SendMessages,
    ReadUsage,
    ReadConnections,
    RunAppTools,
}

impl Permission {
    pub const ALL: &[Self] = &[
        Self::ReadProjects,
        Self::WriteProjects,
        Self::ReadInboxes,
        Self::WriteInboxes,
        Self::ReadMessages,
        Self::SendMessages,
        Self::ReadUsage,
        Self::ReadConnections,
        Self::RunAppTools,
    ];
}

/// An authenticated API key.
#[derive(Clone, Debug)]
pub struct Key {
    pub id: String,
    pub workspace_id: String,
    pub scope: Scope,
    pub permissions: Vec<Permission>,
    /// Whether its REST and MCP calls wait for the owner, if the catalog asks for approval.
    pub enforce_approval: bool,
}

pub fn bearer(headers: &HeaderMap) -> Result<&str> {
    let credentials = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim())
        .ok_or_else(Error::unauthorized)
}

/// The one check of an API key, for REST and for MCP.
pub async fn authenticate(state: &AppState, headers: &HeaderMap) -> Result<Key> {
    let (id, workspace_id, project_id, inbox_id, permissions, enforce_approval): (
        _,
        _,
        _,
        _,
        String,
        i64,
    ) = sqlx::query_as(
        "SELECT id, workspace_id, project_id, inbox_id, permissions, enforce_approval
            FROM api_keys WHERE secret_hash = $1",
    )
    .bind(ids::hash(bearer(headers)?))
    .fetch_optional(&state.database)
    .await?
    .ok_or_else(Error::unauthorized)?;
    let scope = match (project_id, inbox_id) {
        (Some(project_id), Some(inbox_id)) => Scope::Inbox {
            project_id,
            inbox_id,
        },
        (Some(project_id), None) => Scope::Project { project_id },
        (None, _) => Scope::Workspace,
    };
    Ok(Key {
        id,
        workspace_id,
        scope,
        permissions: serde_json::from_str(&permissions).unwrap_or_default(),
        enforce_approval: enforce_approval != 0,
    })
}

/// The REST middleware. Tool calls pass through it too.
pub async fn require_key(
    State(state): State<AppState>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let key = authenticate(&state, request.headers()).await?;
    request.extensions_mut().insert(key);
    Ok(next.run(request).await)
}

/// Tells toolroute which routes a key may take. The handlers decide what it owns.
impl FromRequestParts<AppState> for Scope {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self> {
        match parts.extensions.get::<Key>() {
            Some(key) => Ok(key.scope.clone()),
            None => Ok(authenticate(state, &parts.headers).await?.scope),
        }
    }
}

impl Key {
    pub fn new(workspace_id: &str, scope: Scope, permissions: &[Permission]) -> Self {
        Self {
            id: ids::new_id("key"),
            workspace_id: workspace_id.to_owned(),
            scope,
            permissions: permissions.to_vec(),
            enforce_approval: false,
        }
    }

    /// Stores the key, and returns its secret, which is not stored.
    pub async fn issue(&self, database: &mut AnyConnection) -> Result<String> {
        let secret = ids::new_secret("mk");
        sqlx::query(
            "INSERT INTO api_keys (id, secret_hash, workspace_id, project_id, inbox_id, permissions, created_at,
                enforce_approval)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(&self.id)
        .bind(ids::hash(&secret))
        .bind(&self.workspace_id)
        .bind(self.project_id())
        .bind(self.inbox_id())
        .bind(serde_json::json!(self.permissions).to_string())
        .bind(ids::now())
        .bind(i64::from(self.enforce_approval))
        .execute(database)
        .await?;
        Ok(secret)
    }

    /// The one project that the key is confined to, if any.
    pub fn project_id(&self) -> Option<&str> {
        match &self.scope {
            Scope::Workspace => None,
            Scope::Project { project_id } | Scope::Inbox { project_id, .. } => Some(project_id),
        }
    }

    /// The one inbox that the key is confined to, if any.
    pub fn inbox_id(&self) -> Option<&str> {
        match &self.scope {
            Scope::Workspace | Scope::Project { .. } => None,
            Scope::Inbox { inbox_id, .. } => Some(inbox_id),
        }
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.permissions.contains(&permission) {
            return Ok(());
        }
        Err(Error::missing_permission(format!(
            "This key lacks the permission {}.",
            serde_json::json!(permission)
        )))
    }
}
