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
use toolroute_model::json::Json;
use toolroute_model::words;

use crate::call::{Answer, Call, Identity, ToolResult};
use crate::server::message::Meta;
use crate::{Channel, SetupError, Tools};

/// An `rmcp` server handler whose tools run through the API's router.
///
/// Over HTTP, each call uses its own request's headers, as with [`Mcp`](crate::Mcp).
#[derive(Clone, Debug)]
pub struct RmcpTools {
    tools: Tools,
    authorization: Option<HeaderValue>,
}

impl RmcpTools {
    /// A handler with no credential of its own.
    pub fn new(tools: Tools) -> Self {
        Self {
            tools,
            authorization: None,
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
        self.authorization = Some(header);
        Ok(self)
    }

    /// Whether `name` is one of these tools, for a handler that has others too.
    pub fn has_tool(&self, name: &str) -> bool {
        self.tools
            .operations()
            .any(|operation| operation.name() == name)
    }

    async fn identify(
        &self,
        context: &RequestContext<RoleServer>,
    ) -> Result<Identity, axum::http::StatusCode> {
        let (mut own, ()) = Request::new(()).into_parts();
        own.headers.extend(
            self.authorization
                .clone()
                .map(|value| (header::AUTHORIZATION, value)),
        );
        self.tools
            .identify(context.extensions.get::<Parts>().unwrap_or(&own))
            .await
            .map_err(|refusal| refusal.status())
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<ToolResult, ErrorData> {
        let mut identity = match self.identify(context).await {
            Ok(identity) => identity,
            Err(status) => return Ok(ToolResult::refused(status)),
        };
        let arguments = serde_json::to_string(&request.arguments).map_err(internal)?;
        let meta = serde_json::to_string(&context.meta).map_err(internal)?;
        let meta = Meta::parse(&meta);
        meta.continue_trace(&mut identity.headers);
        let context = meta
            .call_context()
            .map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let call = Call {
            name: &request.name,
            arguments: Some(Json::assume(&arguments)),
            channel: Channel::Mcp,
            context,
        };
        match self.tools.run(self.tools.prepare(identity, call)).await {
            Answer::Result(result) => Ok(result),
            Answer::Refused(response) => Ok(ToolResult::refused(response.status())),
            Answer::UnknownTool => Err(ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("Unknown tool: `{}`.", words::clip(&request.name)),
                None,
            )),
            Answer::Invalid(violations) => Err(ErrorData::invalid_params(
                crate::wire::input::describe(&violations),
                Some(serde_json::json!({ "violations": violations })),
            )),
        }
    }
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
        let identity = self.identify(&context).await.map_err(refused)?;
        let tools =
            serde_json::from_slice(&self.tools.list(&*identity.caller, true)).map_err(internal)?;
        let mut result = ListToolsResult::with_all_items(tools);
        result.ttl_ms = Some(crate::server::LIST_TTL_MS);
        result.cache_scope = Some(CacheScope::Private);
        Ok(result)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut text = br#"{"resultType":"complete","#.to_vec();
        self.call(request, &context)
            .await?
            .write_members("", &mut text);
        text.push(b'}');
        serde_json::from_slice::<CallToolResult>(&text)
            .map(Into::into)
            .map_err(internal)
    }
}
