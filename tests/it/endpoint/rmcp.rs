//! The official Rust SDK: its client against the endpoint, and the adapter inside its server.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpClientTransport, StreamableHttpService, TokioChildProcess};
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use toolroute::rmcp::RmcpTools;

use crate::support::listen;
use crate::support::scripted::Scripted;

pub type Client = RunningService<RoleClient, ()>;

fn api() -> Scripted {
    Scripted::new(async |request: Request| match request.uri().path() {
        "/files/logo" => (
            [("content-type", "image/png")],
            crate::support::results::PNG,
        )
            .into_response(),
        "/thing" => (StatusCode::NOT_FOUND, r#"{"code":"not_found"}"#).into_response(),
        path => path.to_owned().into_response(),
    })
}

async fn connect(app: Router, token: &str, mode: ClientLifecycleMode) -> Client {
    // The SDK's HTTP client wants a provider even without TLS.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config =
        StreamableHttpClientTransportConfig::with_uri(format!("http://{}/mcp", listen(app).await))
            .auth_header(token);
    ().serve_with_lifecycle(StreamableHttpClientTransport::from_config(config), mode)
        .await
        .unwrap()
}

/// The stdio transport over a pipe, with the token `admin`, which the build script puts in the environment.
pub async fn connect_by_pipe(handler: RmcpTools) -> Client {
    let handler = handler.bearer_from_env("TOOLROUTE_TEST_TOKEN").unwrap();
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { handler.serve(far).await.unwrap().waiting().await });
    ().serve(near).await.unwrap()
}

/// The result as JSON, or the protocol error's code.
pub async fn call(client: &Client, tool: &'static str, arguments: Value) -> Result<Value, i32> {
    match client
        .call_tool(
            CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone()),
        )
        .await
    {
        Ok(result) => Ok(json!(result)),
        Err(ServiceError::McpError(error)) => Err(error.code.0),
        Err(other) => panic!("{other}"),
    }
}

async fn sees_every_kind_of_answer(app: Router) {
    for mode in [
        ClientLifecycleMode::Initialize,
        ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        },
    ] {
        let client = connect(app.clone(), "tenant-7", mode).await;

        let tools = client.list_all_tools().await.unwrap();
        assert!(tools.len() == 7 && tools.iter().all(|tool| tool.name != "erase"));
        assert_eq!(
            call(&client, "usage", json!({})).await.unwrap()["content"][0]["text"],
            "/tenants/7/usage"
        );
        assert_eq!(
            call(&client, "file", json!({ "path": "logo" }))
                .await
                .unwrap()["content"][0],
            json!({ "type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo=" })
        );
        let failed = call(&client, "read", json!({})).await.unwrap();
        assert_eq!(
            (
                &failed["isError"],
                &failed["_meta"]["toolroute/result"]["code"]
            ),
            (&json!(true), &json!("not_found"))
        );
        assert_eq!(
            call(&client, "read", json!({ "note": 1 })).await,
            Err(-32602)
        );
    }
}

#[tokio::test]
async fn the_rust_client_reads_the_endpoint() {
    let app = api().app().await;

    sees_every_kind_of_answer(app.clone()).await;

    assert_eq!(
        call(
            &connect(app, "admin", ClientLifecycleMode::Initialize).await,
            "missing",
            json!({})
        )
        .await,
        Err(-32601)
    );
}

fn sdk_server(handler: RmcpTools) -> Router {
    Router::new().route_service(
        "/mcp",
        StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(LocalSessionManager::default()),
            Default::default(),
        ),
    )
}

#[tokio::test]
async fn the_adapter_serves_each_caller_with_their_own_credential() {
    sees_every_kind_of_answer(sdk_server(RmcpTools::new(api().tools().await))).await;
}

#[tokio::test]
async fn the_environments_credential_never_serves_an_http_caller() {
    let api = api();
    // The build script sets this variable to `admin`.
    let handler = RmcpTools::new(api.tools().await)
        .bearer_from_env("TOOLROUTE_TEST_TOKEN")
        .unwrap();
    let client = connect(
        sdk_server(handler),
        "wrong",
        ClientLifecycleMode::Initialize,
    )
    .await;

    let refused = call(&client, "usage", json!({})).await.unwrap();

    assert_eq!(
        refused["_meta"]["toolroute/result"],
        json!({ "outcome": "rejected", "status": 401, "code": "unauthorized" })
    );
    assert!(client.list_all_tools().await.is_err() && api.runs() == 0);
}

async fn example(program: &str, token: &str) -> Client {
    let mut command = tokio::process::Command::new(program);
    command.env("NOTES_TOKEN", token);
    ().serve(TokioChildProcess::new(command).unwrap())
        .await
        .unwrap()
}

#[tokio::test]
async fn the_stdio_example_uses_the_environments_credential() {
    for (token, is_error) in [("demo", false), ("wrong", true)] {
        let client = example(env!("CARGO_BIN_EXE_rmcp-stdio"), token).await;

        assert_eq!(
            call(&client, "get_note", json!({ "id": 1 })).await.unwrap()["isError"],
            is_error
        );
    }
}

#[tokio::test]
async fn the_combined_example_serves_both_kinds_of_tool() {
    let client = example(env!("CARGO_BIN_EXE_rmcp-combined"), "demo").await;

    let names: Vec<_> = client
        .list_all_tools()
        .await
        .unwrap()
        .into_iter()
        .map(|tool| tool.name)
        .collect();

    assert_eq!(names, ["get_note", "greet"]);
    assert_eq!(
        call(&client, "greet", json!({})).await.unwrap()["content"][0]["text"],
        "Hello."
    );
    assert_eq!(
        call(&client, "get_note", json!({ "id": 1 })).await.unwrap()["content"][0]["text"],
        "This is note 1."
    );
}

#[tokio::test]
async fn the_adapter_serves_a_searchable_view() {
    let handler = RmcpTools::for_models(api().tools().await.searchable());
    assert!(handler.has_tool("search_tools") && handler.has_tool("call_read_tool"));
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(LocalSessionManager::default()),
        Default::default(),
    );
    let app = Router::new().route_service("/mcp", service);
    let client = connect(app, "tenant-7", ClientLifecycleMode::Initialize).await;

    let found = call(&client, "search_tools", json!({ "query": "usage" }))
        .await
        .unwrap();
    let result = call(&client, "call_read_tool", json!({ "name": "usage" }))
        .await
        .unwrap();

    assert_eq!(client.list_all_tools().await.unwrap().len(), 4);
    assert!(
        found["content"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with(r#"{"tools":[{"name":"usage""#)
    );
    assert_eq!(result["content"][0]["text"], "/tenants/7/usage");
}

#[tokio::test]
async fn the_adapter_for_models_shapes_cuts_and_shows_violations() {
    let issues =
        json!({ "issues": vec![json!({ "id": 1, "hidden": true }); 20_000], "next": null });
    let tools = crate::support::results::tools(issues.to_string()).await;
    let client = connect_by_pipe(RmcpTools::for_models(tools)).await;

    let listed = call(&client, "list_issues", json!({})).await.unwrap();
    let invalid = call(&client, "list_issues", json!({ "limit": 1000 }))
        .await
        .unwrap();

    assert!(
        client.list_all_tools().await.unwrap()[0]
            .output_schema
            .is_some()
    );
    assert_eq!(listed["structuredContent"]["issues"][0], json!({ "id": 1 }));
    assert_eq!(listed["structuredContent"]["_note"]["cut"][0]["of"], 20_000);
    assert_eq!(invalid["isError"], true);
}
