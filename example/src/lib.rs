//! Inboxes for agents: the API that shows how toolroute is used.
//!
//! All policy lives in the REST handlers. The MCP tools come from
//! `catalog.yaml`, and have no code of their own.

mod auth;
mod ceremonies;
mod database;
mod error;
mod ids;
mod inboxes;
mod messages;
mod projects;
mod send;
mod usage;
mod workspaces;

use axum::Router;
use axum::middleware::from_fn_with_state;
pub use error::Error;
use sqlx::AnyPool;
use toolroute::{Mcp, SetupError, Tools};
pub use workspaces::{Seed, claim_code, is_empty, seed};

toolroute::catalog!(pub mod catalog = "mailroom", state = AppState);

/// What the handlers share.
#[derive(Clone, Debug)]
pub struct AppState {
    database: AnyPool,
}

impl AppState {
    /// Opens the database at `url`, creating and migrating it as needed.
    pub async fn open(url: &str) -> Result<Self, sqlx::Error> {
        Ok(Self {
            database: database::open(url).await?,
        })
    }

    /// The connection pool.
    pub fn database(&self) -> &AnyPool {
        &self.database
    }
}

/// The REST API with the MCP endpoint at `/mcp`, and the tools behind it.
pub async fn app(state: AppState) -> Result<(Router, Tools), SetupError> {
    let api = catalog::router()
        .route_layer(from_fn_with_state(state.clone(), auth::require_key))
        .merge(ceremonies::router())
        .with_state(state.clone());
    let tools = catalog::tools(api.clone(), state).await?;
    Ok((api.route_service("/mcp", Mcp::new(tools.clone())), tools))
}
