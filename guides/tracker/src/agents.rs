//! The MCP endpoint.

use axum::extract::FromRequestParts;
use axum::http::{StatusCode, request::Parts};
use axum::{Router, middleware::from_fn_with_state, routing::any_service};

use crate::{AppState, auth, catalog};

toolroute::mounted!(list_labels, get_invoice);

impl FromRequestParts<AppState> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &AppState) -> Result<Self, StatusCode> {
        let user = parts.extensions.get::<auth::User>();
        user.map(|_| Self::Any).ok_or(StatusCode::UNAUTHORIZED)
    }
}

/// `api`, and its tools at `/mcp`.
pub async fn with_mcp(api: Router, state: AppState) -> Result<Router, toolroute::SetupError> {
    let jwt = from_fn_with_state(state.keys.clone(), auth::require_user);
    let tools = catalog::tools(api.clone(), state).forward_extension::<auth::User>();
    let mcp = any_service(toolroute::Mcp::new(tools.await?));
    Ok(api.route("/mcp", mcp.layer(jwt)))
}
