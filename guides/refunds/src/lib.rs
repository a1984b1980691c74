//! A payments API for agents that its owner did not write. docs/approval.md walks through it.
//!
//! The handlers know nothing of approval or duplicates: the catalog states both, and the
//! ledger's layer enforces them.

mod approvals;
mod auth;
mod payments;

use std::sync::{Arc, Mutex};

use axum::middleware::from_fn;
use axum::{Router, routing::get};
use toolroute::{Mcp, SetupError};
use toolroute_ledger::Ledger;

pub use crate::payments::Refund;

toolroute::catalog!(pub mod catalog = "refunds", state = AppState, authenticate = "GET /me");

/// What the handlers share.
#[derive(Clone)]
pub struct AppState {
    /// Holds the keys, the actions and the audit.
    pub ledger: Ledger,
    /// Stands in for a payment provider.
    pub paid: Arc<Mutex<Vec<Refund>>>,
}

/// The API, its approval page, and MCP at `/mcp`. `public_url` is where a browser reaches it.
pub async fn app(state: AppState, public_url: String) -> Result<Router, SetupError> {
    let ledger = (state
        .ledger
        .layer(catalog::OPERATIONS, auth::identify, auth::authorize))
    .require_stated_rejection(true)
    .enforce_approval(move |action| format!("{public_url}/approvals/{}", action.id()));
    let api = catalog::router()
        .route("/me", get("You are signed in."))
        .layer(ledger)
        .layer(from_fn(auth::require_user))
        .with_state(state.clone());
    let tools = catalog::tools(api.clone(), state.clone()).await?;
    let page = approvals::router().with_state(state);
    Ok(Mcp::for_models(tools).mount("/mcp", api.merge(page)))
}
