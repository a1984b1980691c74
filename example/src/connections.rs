//! A workspace's accounts at other apps: three tools, and the owner's ceremonies.

use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Response, Result as Answer};
use axum::routing::{delete, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use toolroute::Input;
use toolroute_ledger::Attempt;
use toolroute_ledger::connected::{Connection, McpProvider, Pin};

use crate::auth::{Key, Permission};
use crate::catalog::{DiscoverAppTools, RunAppTool};
use crate::ceremonies::Owner;
use crate::error::{Error, Result};
use crate::{AppState, ids};

impl AppState {
    /// Adds a provider, given as `TOOLKIT=URL` of an MCP server, or as `TOOLKIT=disabled`.
    pub fn with_provider(mut self, setting: &str) -> std::result::Result<Self, String> {
        let (toolkit, url) = (setting.split_once('='))
            .map(|(toolkit, url)| (toolkit.trim(), url.trim()))
            .filter(|(toolkit, _)| !toolkit.is_empty() && !toolkit.contains(['/', ':']))
            .ok_or("write a provider as TOOLKIT=URL or TOOLKIT=disabled")?;
        self.apps = match url {
            "disabled" => self.apps.disabled(toolkit),
            url => {
                let provider = McpProvider::new(url);
                let provider = provider.map_err(|error| format!("provider {toolkit}: {error}"))?;
                self.apps.provider(toolkit, provider)
            }
        };
        Ok(self)
    }
}

/// The workspace's connection, as it is now.
pub async fn load(state: &AppState, workspace_id: &str, id: &str) -> Result<Connection> {
    let (toolkit, account, credential, revision): (String, String, String, i64) = sqlx::query_as(
        "SELECT toolkit, account, credential, revision FROM connections WHERE id = $1 AND workspace_id = $2",
    )
    .bind(id)
    .bind(workspace_id)
    .fetch_optional(&state.database)
    .await?
    .ok_or(Error::not_found("connection"))?;
    let connection = Connection::new(workspace_id, id, revision, toolkit);
    Ok(connection.with_user(account).with_credential(credential))
}

/// The permission check of `run_app_tool`. Its handler makes it, and the ledger does before a replay.
pub async fn authorize(state: &AppState, key: &Key, id: &str) -> Result<Connection> {
    key.require(Permission::RunAppTools)?;
    load(state, &key.workspace_id, id).await
}

fn shown(id: &str, toolkit: &str, account: &str, revision: i64) -> Value {
    json!({ "id": id, "toolkit": toolkit, "account": account, "revision": revision })
}

#[toolroute::handler(list_connections)]
async fn list(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
) -> Result<Json<Value>> {
    key.require(Permission::ReadConnections)?;
    let rows: Vec<(String, String, String, i64)> = sqlx::query_as(
        "SELECT id, toolkit, account, revision FROM connections WHERE workspace_id = $1 ORDER BY id",
    )
    .bind(&key.workspace_id)
    .fetch_all(&state.database)
    .await?;
    let connections: Vec<_> = (rows.iter())
        .map(|(id, toolkit, account, revision)| shown(id, toolkit, account, *revision))
        .collect();
    Ok(Json(json!({ "connections": connections })))
}

#[toolroute::handler(discover_app_tools)]
async fn discover(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(query): Input<DiscoverAppTools>,
) -> Answer<Json<Value>> {
    key.require(Permission::ReadConnections)?;
    let connection = load(&state, &key.workspace_id, &query.connection_id).await?;
    let tools = state.apps.discover(&connection).await?;
    Ok(Json(json!({ "tools": tools })))
}

#[toolroute::handler(run_app_tool)]
async fn run(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    attempt: Attempt,
    Input(call): Input<RunAppTool>,
) -> Answer<Response> {
    let pin = Pin::deserialize(json!(call)).map_err(|error| Error::invalid(error.to_string()))?;
    // Nothing has been sent yet, so if the database fails here the call is rejected, not uncertain.
    let current = async || {
        let connection = authorize(&state, &key, &call.connection_id).await;
        connection.map_err(|error| (toolroute::Outcome::Rejected, error))
    };
    let arguments = json!(call.arguments);
    let checked = state.apps.check(&current().await?, &pin, arguments).await?;
    Ok(checked.execute(&current().await?, &attempt).await?)
}

pub fn ceremonies() -> Router<AppState> {
    Router::new()
        .route("/v1/connections", post(connect))
        .route("/v1/connections/{connection_id}/reconnect", post(reconnect))
        .route("/v1/connections/{connection_id}", delete(disconnect))
}

/// It has no URL: only the operator chooses where this server sends requests.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Account {
    toolkit: String,
    account: String,
    #[serde(default)]
    credential: String,
}

type Body = std::result::Result<Json<Account>, JsonRejection>;

impl Account {
    fn read(body: Body) -> Result<Self> {
        let Json(mut new) = body?;
        new.credential = new.credential.trim().to_owned();
        let is_token = new.credential.bytes().all(|byte| byte.is_ascii_graphic());
        if !(1..=254).contains(&new.account.chars().count()) {
            Err(Error::invalid("An account has 1 to 254 characters."))
        } else if !is_token || new.credential.len() > 8192 {
            Err(Error::invalid(
                "A credential is a bearer token: up to 8192 ASCII characters, with no space.",
            ))
        } else {
            Ok(new)
        }
    }
}

async fn connect(
    State(state): State<AppState>,
    owner: Owner,
    body: Body,
) -> Answer<(StatusCode, Json<Value>)> {
    let (id, new) = (ids::new_id("con"), Account::read(body)?);
    state.apps.require(&new.toolkit)?;
    sqlx::query(
        "INSERT INTO connections (id, workspace_id, toolkit, account, credential, revision) VALUES ($1, $2, $3, $4, $5, 1)",
    )
    .bind(&id)
    .bind(&owner.workspace_id)
    .bind(&new.toolkit)
    .bind(&new.account)
    .bind(&new.credential)
    .execute(&state.database)
    .await
    .map_err(Error::from)?;
    let connection = shown(&id, &new.toolkit, &new.account, 1);
    Ok((StatusCode::CREATED, Json(connection)))
}

async fn reconnect(
    State(state): State<AppState>,
    owner: Owner,
    Path(id): Path<String>,
    body: Body,
) -> Answer<Json<Value>> {
    let new = Account::read(body)?;
    state.apps.require(&new.toolkit)?;
    let revision = sqlx::query_scalar(
        "UPDATE connections SET toolkit = $1, account = $2, credential = $3, revision = revision + 1
         WHERE id = $4 AND workspace_id = $5 RETURNING revision",
    )
    .bind(&new.toolkit)
    .bind(&new.account)
    .bind(&new.credential)
    .bind(&id)
    .bind(&owner.workspace_id)
    .fetch_optional(&state.database)
    .await
    .map_err(Error::from)?
    .ok_or(Error::not_found("connection"))?;
    Ok(Json(shown(&id, &new.toolkit, &new.account, revision)))
}

async fn disconnect(
    State(state): State<AppState>,
    owner: Owner,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    let deleted = sqlx::query("DELETE FROM connections WHERE id = $1 AND workspace_id = $2")
        .bind(id)
        .bind(owner.workspace_id)
        .execute(&state.database)
        .await?;
    match deleted.rows_affected() {
        0 => Err(Error::not_found("connection")),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/connected-apps.md")]
struct ConnectedAppsPage;
