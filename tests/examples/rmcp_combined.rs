//! Adds a catalog's tools to an `rmcp` server that has tools of its own.

mod notes;

use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_router};
use toolroute::rmcp::RmcpTools;

struct Server {
    catalog: RmcpTools,
}

#[tool_router]
impl Server {
    #[tool(description = "Say hello.")]
    fn greet(&self) -> String {
        "Hello.".to_owned()
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        self.catalog.get_info()
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = self.catalog.list_tools(request, context).await?;
        list.tools.extend(Self::tool_router().list_all());
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.catalog.has_tool(&request.name) {
            return self.catalog.call_tool(request, context).await;
        }
        Self::tool_router()
            .call(ToolCallContext::new(self, request, context))
            .await
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let catalog = RmcpTools::new(notes::tools().await?).bearer_from_env("NOTES_TOKEN")?;
    Server { catalog }
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}
