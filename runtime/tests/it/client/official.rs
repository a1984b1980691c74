//! Against servers built on the official SDKs, which all offer the same three tools.

use std::borrow::Cow;
use std::process::Stdio;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
    Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;
use toolroute::Outcome::{Failed, Rejected, Uncertain};
use toolroute::client::Client;

use super::mock::serve;

const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";
const MODES: [[&str; 2]; 4] = [
    ["stateful", "sse"],
    ["stateful", "json"],
    ["stateless", "sse"],
    ["stateless", "json"],
];

async fn lists_and_calls(url: &str, revision: &str) {
    let client = Client::builder(url).build().unwrap();
    assert_eq!(client.revision().await.unwrap(), revision);
    let tools = client.tools().await.unwrap();
    let listed: Vec<_> = tools
        .iter()
        .map(|tool| (tool.name(), tool.is_read_only()))
        .collect();
    assert_eq!(
        listed,
        [("add", true), ("picture", false), ("refuse", false)]
    );

    let call = async |tool, arguments| client.call(tool, arguments).await.unwrap();
    let sum = call("add", json!({ "a": 2, "b": 40 }))
        .await
        .into_output()
        .unwrap();
    assert_eq!(sum.json::<Value>().unwrap(), json!({ "sum": 42 }));
    assert_eq!(call("refuse", json!({})).await.outcome(), Failed);
    // The SDKs differ on whether these are protocol errors or error results.
    for (tool, arguments) in [
        ("add", json!({ "a": 1, "b": "many" })),
        ("missing", json!({})),
    ] {
        let report = call(tool, arguments).await;
        assert!(
            matches!(report.outcome(), Rejected | Failed) && report.fault().is_none(),
            "{report:?}"
        );
    }

    client.close().await;
    let picture = call("picture", json!({})).await.into_output().unwrap();
    let media = picture.media().next().unwrap();
    assert_eq!(
        (media.mime_type(), media.bytes()),
        ("image/png", &b"\x89PNG"[..])
    );
}

async fn run(variable: &str, script: &str, arguments: &[&str], revision: &str) {
    let (_server, url) = start(variable, script, arguments).await;
    lists_and_calls(&url, revision).await;
}

/// Starts a server, which stops when it is dropped, and gives its URL.
async fn start(variable: &str, script: &str, arguments: &[&str]) -> (Child, String) {
    println!("{script} {arguments:?}");
    let program = std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
    let mut server = tokio::process::Command::new(program)
        .arg(format!(
            "{}/../tests/interop/servers/{script}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .args(arguments)
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let url = lines
        .next_line()
        .await
        .unwrap()
        .expect("the server prints its URL");
    (server, url)
}

#[tokio::test]
#[ignore = "needs Node and the TypeScript and Python SDKs"]
async fn a_write_whose_result_the_sdk_refuses_is_uncertain() {
    for (variable, script, arguments) in [
        ("TOOLROUTE_NODE", "typescript_invalid_result.js", &["1"][..]),
        ("TOOLROUTE_NODE", "typescript_invalid_result.js", &["2"]),
        ("TOOLROUTE_PYTHON_MCP2", "python_invalid_result.py", &[]),
    ] {
        let (_server, url) = start(variable, script, arguments).await;
        let client = Client::builder(url).build().unwrap();

        let report = client.call("pay", json!({})).await.unwrap();

        let code = report.protocol_error().map(|error| error.code());
        assert_eq!(
            (report.outcome(), code),
            (Uncertain, Some(-32602)),
            "{script} {arguments:?}"
        );
        let payments = client.call("count", json!({})).await.unwrap();
        assert_eq!(payments.into_output().unwrap().text(), Some("1"));
    }
}

#[tokio::test]
#[ignore = "needs the Python SDK"]
async fn python_sdk() {
    for mode in MODES {
        run("TOOLROUTE_PYTHON_MCP1", "python_server.py", &mode, LEGACY).await;
        run("TOOLROUTE_PYTHON_MCP2", "python_server.py", &mode, MODERN).await;
    }
}

#[tokio::test]
#[ignore = "needs Node and the TypeScript SDK"]
async fn typescript_sdk() {
    for [state, framing] in MODES {
        let newest = if state == "stateless" { MODERN } else { LEGACY };
        run(
            "TOOLROUTE_NODE",
            "typescript_server.js",
            &["1", state, framing],
            LEGACY,
        )
        .await;
        run(
            "TOOLROUTE_NODE",
            "typescript_server.js",
            &["2", state, framing],
            newest,
        )
        .await;
    }
}

#[tokio::test]
async fn rust_sdk() {
    for (version, revision) in [
        (ProtocolVersion::V_2025_11_25, LEGACY),
        (ProtocolVersion::V_2026_07_28, MODERN),
    ] {
        for [state, framing] in MODES {
            println!("{revision} {state} {framing}");
            let config = StreamableHttpServerConfig::default()
                .with_legacy_session_mode(state == "stateful")
                .with_json_response(framing == "json");
            let version = version.clone();
            let sessions = Arc::new(LocalSessionManager::default());
            let service =
                StreamableHttpService::new(move || Ok(Rmcp(version.clone())), sessions, config);
            let address = serve(axum::Router::new().route_service("/mcp", service)).await;
            lists_and_calls(&format!("http://{address}/mcp"), revision).await;
        }
    }
}

struct Rmcp(ProtocolVersion);

impl ServerHandler for Rmcp {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        vec![self.0.clone()].into()
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |name| Tool::new(name, "", JsonObject::new());
        let mut page = ListToolsResult::default();
        if request.and_then(|request| request.cursor).is_none() {
            page.tools = vec![tool("add").annotate(ToolAnnotations::new().read_only(true))];
            page.next_cursor = Some("more".into());
        } else {
            page.tools = vec![tool("picture"), tool("refuse")];
        }
        Ok(page)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::from(request.arguments.unwrap_or_default());
        let result = match (
            &*request.name,
            arguments["a"].as_i64().zip(arguments["b"].as_i64()),
        ) {
            ("add", Some((a, b))) => CallToolResult::structured(json!({ "sum": a + b })),
            ("picture", _) => {
                CallToolResult::success(vec![ContentBlock::image("iVBORw==", "image/png")])
            }
            ("refuse", _) => CallToolResult::error(vec![ContentBlock::text("out of stamps")]),
            _ => return Err(ErrorData::invalid_params("no such call", None)),
        };
        Ok(result.into())
    }
}
