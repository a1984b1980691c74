//! Inboxes for agents: the API that shows how toolroute is used.
//!
//! All policy lives in the REST handlers. The MCP tools come from
//! `catalog.yaml`, and have no code of their own.

mod assistant;
mod auth;
mod ceremonies;
mod connections;
mod console;
mod database;
mod error;
mod ids;
mod inboxes;
mod messages;
mod operations;
mod projects;
mod send;
mod sends;
mod settled_mail;
mod smtp;
mod usage;
mod workspaces;

use std::fmt::Display;
use std::time::Duration;

pub use assistant::agent;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
pub use error::Error;
pub use ids::{AttachmentId, InboxId, MessageId};
pub use operations::decide;
pub use settled_mail::keep_in_step;
use smtp::Smtp;
use sqlx::AnyPool;
use toolroute::{Mcp, SetupError, Tools};
use toolroute_ledger::Ledger;
use toolroute_ledger::connected::Apps;
pub use workspaces::{Seed, claim_code, is_empty, seed};

toolroute::catalog!(pub mod catalog = "mailroom", state = AppState);

const OPENAPI: &str = include_str!(env!("TOOLROUTE_OPENAPI_mailroom"));

/// What the handlers share.
#[derive(Clone, Debug)]
pub struct AppState {
    database: AnyPool,
    ledger: Ledger,
    apps: Apps,
    smtp: Option<Smtp>,
    public_url: String,
}

/// What an operator may set, beside the database.
#[derive(Clone, Default)]
pub struct Settings {
    /// The mail server for outside addresses. Without one, they are refused.
    pub smtp_url: Option<String>,
    /// How long after a process dies its sends become uncertain.
    pub lease: Option<Duration>,
}

/// Why the mailroom could not start.
pub type OpenError = Box<dyn std::error::Error + Send + Sync>;

impl AppState {
    /// Opens the database at `url`, creating and migrating it as needed.
    pub async fn open(url: &str) -> Result<Self, OpenError> {
        Self::open_with(url, Settings::default()).await
    }

    /// The same, with settings.
    pub async fn open_with(url: &str, settings: Settings) -> Result<Self, OpenError> {
        let smtp = settings
            .smtp_url
            .as_deref()
            .map(Smtp::from_url)
            .transpose()?;
        let unusable = |error: &dyn Display| format!("cannot open DATABASE_URL: {error}");
        let database = database::pool(url).map_err(|error| unusable(&error))?;
        let for_inquiries = database.clone();
        let mut ledger = Ledger::builder()
            .reconcile_with(move |inquiry| operations::reconcile(for_inquiries.clone(), inquiry));
        if let Some(lease) = settings.lease {
            ledger = ledger.lease(lease);
        }
        let ledger = ledger
            .connect(url)
            .await
            .map_err(|error| unusable(&error))?;
        database::migrate(&database)
            .await
            .map_err(|error| unusable(&error))?;
        Ok(Self {
            database,
            apps: Apps::new(ledger.clone()),
            ledger,
            smtp,
            public_url: "http://127.0.0.1:3000".to_owned(),
        })
    }

    /// Sets where a browser reaches this server, for the addresses of approval pages.
    pub fn with_public_url(self, url: &str) -> Self {
        Self {
            public_url: url.trim_end_matches('/').to_owned(),
            ..self
        }
    }

    /// The record of keyed operations.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The connection pool.
    pub fn database(&self) -> &AnyPool {
        &self.database
    }
}

/// The REST API with the MCP endpoint at `/mcp`, and the tools behind it.
pub async fn app(state: AppState) -> Result<(Router, Tools), SetupError> {
    let api = catalog::router()
        .route_layer(operations::layer(&state))
        .route_layer(from_fn_with_state(state.clone(), auth::require_key))
        .route(
            "/openapi.json",
            get(([(CONTENT_TYPE, "application/json")], OPENAPI)),
        )
        .merge(ceremonies::router())
        .merge(connections::ceremonies())
        .merge(console::router(&state))
        .with_state(state.clone());
    let tools = catalog::tools(api.clone(), state.clone()).await?;
    let api = api.merge(assistant::router(agent(state, tools.clone())?));
    let app = Mcp::new(tools.clone()).mount("/mcp", api);
    let app = Mcp::for_models(tools.clone()).mount("/mcp/models", app);
    let app = Mcp::for_models(tools.searchable()).mount("/mcp/search", app);
    Ok((app, tools))
}
