//! [`Tools`] as a handler for `rmcp`, the official Rust SDK.
//!
//! Serve [`RmcpTools`] on its own, as over stdio, or call it from a handler
//! that you already have. For HTTP alone, [`Mcp`](crate::Mcp) is faster, and
//! can answer 401 where the SDK can send only a JSON-RPC error.

use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, header};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ErrorCode, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use toolroute_model::json::{Json, Parser};

use crate::call::{Answer, Call, Tool, ToolResult, call, identify, presume};
use crate::protocol::error::RpcError;
use crate::protocol::request::Meta;
use crate::protocol::response::{LIST_TTL_MS, RpcResult, ServerInfo};
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::METHOD_NOT_FOUND;
use crate::protocol::tool_list::ToolLists;
use crate::protocol::writer::Writer;
use crate::{Channel, SetupError, Tools};

/// An `rmcp` server handler whose tools run through the API's router.
///
/// Over HTTP, each call uses its own request's headers, as with [`Mcp`](crate::Mcp).
///
/// ```
/// use toolroute::{SetupError, Tools, rmcp::RmcpTools};
///
/// // Over stdio there are no headers, so the user's token comes from the environment.
/// fn handler(tools: Tools) -> Result<RmcpTools, SetupError> {
///     RmcpTools::for_models(tools).bearer_from_env("API_TOKEN")
/// }
/// ```
#[derive(Clone, Debug)]
pub struct RmcpTools {
    tools: Tools,
    lists: std::sync::Arc<ToolLists>,
    /// Stands in for the HTTP request, where the transport has none.
    local_request: Parts,
}

impl RmcpTools {
    /// Like [`Self::new`], with the errors and the budget of [`Mcp::for_models`](crate::Mcp::for_models).
    pub fn for_models(tools: Tools) -> Self {
        Self::new(tools.for_models())
    }

    /// A handler with no credential of its own.
    pub fn new(tools: Tools) -> Self {
        Self {
            lists: ToolLists::new(&tools).into(),
            tools,
            local_request: Request::new(()).into_parts().0,
        }
    }

    /// For stdio, which has no headers: takes the user's bearer token from an environment variable.
    ///
    /// A request that arrives over HTTP never uses it.
    ///
    /// # Errors
    ///
    /// If the variable is not set, or cannot be a header.
    pub fn bearer_from_env(mut self, variable: &str) -> Result<Self, SetupError> {
        let token = std::env::var(variable)
            .ok()
            .filter(|token| !token.trim().is_empty());
        let header =
            token.and_then(|token| HeaderValue::try_from(format!("Bearer {}", token.trim())).ok());
        let mut header =
            header.ok_or_else(|| SetupError::new(format!("set {variable} to your API key")))?;
        header.set_sensitive(true);
        self.local_request
            .headers
            .insert(header::AUTHORIZATION, header);
        Ok(self)
    }

    /// Whether `name` is one of these tools, for a handler that has others too.
    pub fn has_tool(&self, name: &str) -> bool {
        self.tools.has_tool(name)
    }

    fn request_of<'a>(&'a self, context: &'a RequestContext<RoleServer>) -> &'a Parts {
        context.extensions.get().unwrap_or(&self.local_request)
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<ToolResult, ErrorData> {
        let source = self.request_of(context);
        let arguments = serde_json::to_string(&request.arguments).map_err(internal)?;
        let meta_text = serde_json::to_string(&context.meta).map_err(internal)?;
        let mut identity = match presume(&self.tools, source, arguments.len()) {
            Some(presumed) => presumed,
            None => match identify(&self.tools, source).await {
                Ok(identity) => identity,
                Err(refusal) => return Ok(ToolResult::refused(refusal.status())),
            },
        };
        let mut meta = Meta::default();
        // serde_json has just written this text, from a map.
        let _ = meta.read(&mut Parser::new(&meta_text));
        meta.continue_trace(&mut identity.headers);
        let wanted = Call {
            tool: Tool::Listed(&request.name),
            arguments: Some(Json::assume(&arguments)),
            channel: Channel::Mcp,
            context: meta.call_context().map_err(to_rmcp)?,
        };
        let (_, answer) = call(&self.tools, (source, identity), wanted, self.tools.budget());
        match answer.await {
            Answer::Result(result) => Ok(result),
            Answer::Refused(refusal) => Ok(ToolResult::refused(refusal.status())),
            Answer::UnknownTool(name) => {
                let message = format!("Unknown tool: `{name}`.");
                Err(to_rmcp(RpcError::new(METHOD_NOT_FOUND, message)))
            }
            Answer::Invalid(violations) if self.tools.is_for_models() => {
                Ok(ToolResult::invalid(&violations))
            }
            Answer::Invalid(violations) => Err(to_rmcp(RpcError::invalid_arguments(&violations))),
        }
    }
}

fn to_rmcp(error: RpcError) -> ErrorData {
    let code = i32::try_from(error.code).map_or(ErrorCode::INTERNAL_ERROR, ErrorCode);
    ErrorData::new(code, error.message, error.data.map(|data| *data))
}

fn internal(_: serde_json::Error) -> ErrorData {
    ErrorData::internal_error("toolroute and rmcp disagree on a message's form", None)
}

impl ServerHandler for RmcpTools {
    fn get_info(&self) -> ServerConfig {
        let catalog = self.tools.catalog();
        let mut config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config.instructions.clone_from(&catalog.description);
        config.with_server_info(Implementation::new(&catalog.name, "1"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let refused = |status| {
            ErrorData::invalid_request(
                format!("The API answered {status} to this credential."),
                None,
            )
        };
        let identity = (identify(&self.tools, self.request_of(&context)).await)
            .map_err(|refusal| refused(refusal.status()))?;
        let tools = self
            .lists
            .get(&self.tools, &*identity.caller, Revision::July2026);
        let tools = serde_json::from_slice(&tools).map_err(internal)?;
        let mut result = ListToolsResult::with_all_items(tools);
        result.ttl_ms = Some(LIST_TTL_MS);
        result.cache_scope = Some(CacheScope::Private);
        Ok(result)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = self.call(request, &context).await?;
        let mut writer = Writer::for_text(result.content.size());
        RpcResult::CallTool(result).write(
            Revision::November2025,
            &ServerInfo::default(),
            &mut writer,
        );
        let mut result: CallToolResult =
            serde_json::from_slice(&writer.into_bytes()).map_err(internal)?;
        result.result_type = Some(rmcp::model::ResultType::COMPLETE);
        Ok(result.into())
    }
}
