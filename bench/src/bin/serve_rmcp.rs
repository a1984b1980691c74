//! The API with rmcp at its fastest: stateless, JSON answers, a tool router built once, and calls in process.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::request::{Builder, Parts};
use axum::http::{Request, header};
use axum::middleware::from_fn_with_state;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::Extension;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, ServerHandler, tool, tool_handler, tool_router};
use toolroute_bench::{Keys, NewItem, api, require_key, serve};
use tower::ServiceExt;

const TOOLS: usize = 100;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct GetItem {
    id: String,
}

#[derive(Clone)]
struct Server {
    api: Router,
    tools: Arc<ToolRouter<Self>>,
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

#[tool_router]
impl Server {
    #[tool(description = "Show an item.")]
    async fn get_item(
        &self,
        Extension(caller): Extension<Parts>,
        Parameters(item): Parameters<GetItem>,
    ) -> Result<CallToolResult, ErrorData> {
        self.forward(
            &caller,
            Request::get(format!("/items/{}", item.id)),
            Body::empty(),
        )
        .await
    }

    #[tool(description = "Create an item.")]
    async fn create_item(
        &self,
        Extension(caller): Extension<Parts>,
        Parameters(item): Parameters<NewItem>,
    ) -> Result<CallToolResult, ErrorData> {
        let request = Request::post("/items").header(header::CONTENT_TYPE, "application/json");
        self.forward(
            &caller,
            request,
            serde_json::to_vec(&item).map_err(internal)?.into(),
        )
        .await
    }

    async fn forward(
        &self,
        caller: &Parts,
        request: Builder,
        body: Body,
    ) -> Result<CallToolResult, ErrorData> {
        let request = request
            .header(
                header::AUTHORIZATION,
                &caller.headers[header::AUTHORIZATION],
            )
            .body(body)
            .map_err(internal)?;
        let Ok(response) = self.api.clone().oneshot(request).await;
        let status = response.status();
        let body = axum::body::to_bytes(response.into_body(), 4 << 20)
            .await
            .map_err(internal)?;
        let content = vec![ContentBlock::text(
            String::from_utf8(body.into()).map_err(internal)?,
        )];
        Ok(if status.is_success() {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        })
    }
}

#[tool_handler(router = self.tools)]
impl ServerHandler for Server {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let keys = Keys::default();
    let api = api(&keys, TOOLS);
    let mut tools = Server::tool_router();
    for index in 0..TOOLS - 2 {
        let mut filler = tools.map["create_item"].clone();
        filler.attr.name = format!("op{index}").into();
        tools.add_route(filler);
    }
    let server = Server {
        api: api.clone(),
        tools: Arc::new(tools),
    };
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let mcp = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    serve(
        api.merge(
            Router::new()
                .route_service("/mcp", mcp)
                .layer(from_fn_with_state(keys, require_key)),
        ),
    )
    .await
}
