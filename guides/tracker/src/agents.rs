//! The MCP endpoint.

use axum::Router;
use axum::extract::Path;

use crate::{AppState, catalog};

toolroute::mounted!(list_labels(), get_invoice(Path<usize>));

/// `api`, and its tools at `/mcp`.
pub async fn with_mcp(api: Router, state: AppState) -> Result<Router, toolroute::SetupError> {
    let tools = catalog::tools(api.clone(), state).await?;
    Ok(toolroute::Mcp::for_models(tools).mount("/mcp", api))
}
