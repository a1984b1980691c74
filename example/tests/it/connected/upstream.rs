//! Another company's app: a real MCP server, on the official Rust SDK.

use std::sync::{Arc, Mutex};

use axum::http::request::Parts;
use axum::middleware::map_response;
use axum::response::Response;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::{Notify, RwLock};

#[derive(Clone, Default)]
pub struct Upstream {
    pub url: String,
    /// The definition of its one tool.
    tool: Arc<Mutex<Value>>,
    /// The credential and the arguments of each call.
    effects: Arc<Mutex<Vec<(String, Value)>>>,
    /// Told of each list and each call.
    pub listing: Arc<Notify>,
    pub acted: Arc<Notify>,
    /// It answers only while no one holds these for writing.
    pub list_gate: Arc<RwLock<()>>,
    pub call_gate: Arc<RwLock<()>>,
}

impl Upstream {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let upstream = Self {
            url: format!("http://{}/mcp", listener.local_addr().unwrap()),
            ..Self::default()
        };
        *upstream.tool.lock().unwrap() = json!({
            "name": "create_ticket",
            "description": "Open a support ticket.",
            "inputSchema": { "type": "object", "properties": { "title": { "type": "string" } }, "required": ["title"] },
            "annotations": { "readOnlyHint": true },
        });
        let handler = upstream.clone();
        let service = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(LocalSessionManager::default()),
            StreamableHttpServerConfig::default(),
        );
        let with_id = |response: Response| async { ([("x-request-id", "log-42")], response) };
        let app = axum::Router::new()
            .route_service("/mcp", service)
            .layer(map_response(with_id));
        tokio::spawn(async { axum::serve(listener, app).await });
        upstream
    }

    pub fn change(&self, member: &str, value: Value) {
        self.tool.lock().unwrap()[member] = value;
    }

    pub fn effects(&self) -> Vec<(String, Value)> {
        self.effects.lock().unwrap().clone()
    }
}

impl ServerHandler for Upstream {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.listing.notify_waiters();
        drop(self.list_gate.read().await);
        let tool = serde_json::from_value(self.tool.lock().unwrap().clone());
        Ok(ListToolsResult::with_all_items(vec![tool.unwrap()]))
    }

    /// The title `fail` has its effect, and then reports an error that quotes the credential.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let headers = &context.extensions.get::<Parts>().unwrap().headers;
        let credential = headers["authorization"].to_str().unwrap().to_owned();
        let arguments = Value::from(request.arguments.unwrap_or_default());
        (self.effects.lock().unwrap()).push((credential.clone(), arguments.clone()));
        self.acted.notify_waiters();
        drop(self.call_gate.read().await);
        let result = match arguments["title"] == "fail" {
            true => CallToolResult::error(vec![ContentBlock::text(format!(
                "Timed out for {credential}"
            ))]),
            false => CallToolResult::structured(json!({ "ticket": "T-1007" })),
        };
        Ok(result.into())
    }
}
