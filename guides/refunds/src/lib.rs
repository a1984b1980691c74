//! A payments API for agents that its owner did not write. docs/approval.md walks through it.
//!
//! The handlers know nothing of approval or duplicates: the catalog states both, and the
//! ledger's layer enforces them.

mod auth;
mod follow;
mod payments;

use axum::extract::State;
use axum::http::StatusCode;
use axum::middleware::from_fn;
use axum::{Router, routing::get};
use toolroute::{Mcp, SetupError};
use toolroute_ledger::console::Console;

pub use crate::follow::follow;
pub use crate::payments::{AppState, Provider};

toolroute::catalog!(pub mod catalog = "refunds", state = AppState, authenticate = "GET /me");

/// The API, the console, metrics, and MCP at `/mcp`.
pub async fn app(state: AppState) -> Result<Router, SetupError> {
    let (ledger, url) = (state.ledger.clone(), state.public_url.clone());
    let layer = ledger
        .layer(catalog::OPERATIONS, auth::identify, auth::authorize)
        .enforce_approval(move |action| format!("{url}/console/actions/{}", action.id()));
    let api = catalog::router()
        .route("/me", get("You are signed in."))
        .route("/metrics", get(metrics))
        .layer(layer)
        .layer(from_fn(auth::require_user))
        .with_state(state.clone());
    let database = state.database.clone();
    let tools = catalog::tools(api.clone(), state).await?;
    let console = Console::new(ledger, catalog::OPERATIONS, auth::person)
        .name_with(move |call| payments::names(database.clone(), call))
        .may_settle(async |person| person.name() == "ann");
    let app = api.nest_service("/console", console.router());
    Ok(Mcp::for_models(tools).mount("/mcp", app))
}

async fn metrics(State(state): State<AppState>) -> Result<String, StatusCode> {
    let updated = state.ledger.update_metrics().await;
    updated.or(Err(StatusCode::SERVICE_UNAVAILABLE))?;
    Ok(state.metrics.render())
}
