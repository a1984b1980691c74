//! The MCP endpoint.

use axum::Router;

use crate::{AppState, catalog, labels};

toolroute::mounted!(list_labels = labels::list_labels);
toolroute::mounted!(get_invoice = tracker_billing::get_invoice);

/// `api`, and its tools at `/mcp`.
pub async fn with_mcp(api: Router, state: AppState) -> Result<Router, toolroute::SetupError> {
    let tools = catalog::tools(api.clone(), state).await?;
    Ok(toolroute::Mcp::for_models(tools).mount("/mcp", api))
}
