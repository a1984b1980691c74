//! The least that an endpoint can do: decode the call into a struct, send it through the router, and wrap the answer.
//!
//! It validates nothing, knows no revision, and has no limit, guard, log or `_meta`.

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Request, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::post;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use toolroute_bench::{Keys, NewItem, api, serve};
use tower::ServiceExt;

#[derive(Deserialize)]
struct Message<'a> {
    id: u64,
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    name: &'a str,
    #[serde(borrow)]
    arguments: &'a RawValue,
}

#[derive(Deserialize)]
struct GetItem<'a> {
    id: &'a str,
}

#[derive(Serialize)]
struct Reply<'a> {
    jsonrpc: &'static str,
    id: u64,
    result: ToolResult<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    content: [Text<'a>; 1],
    is_error: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Text<'a> {
    text: &'a str,
}

async fn call(api: Router, headers: &HeaderMap, body: &[u8]) -> Option<Vec<u8>> {
    let Message { id, params } = serde_json::from_slice(body).ok()?;
    let request =
        Request::builder().header(header::AUTHORIZATION, headers.get(header::AUTHORIZATION)?);
    let request = match params.name {
        "get_item" => {
            let item: GetItem<'_> = serde_json::from_str(params.arguments.get()).ok()?;
            request
                .uri(format!("/items/{}", item.id))
                .body(Body::empty())
        }
        _ => {
            let item: NewItem = serde_json::from_str(params.arguments.get()).ok()?;
            let request = request.method("POST").uri("/items");
            (request.header(header::CONTENT_TYPE, "application/json"))
                .body(serde_json::to_vec(&item).ok()?.into())
        }
    };
    let Ok(response) = api.oneshot(request.ok()?).await;
    let is_error = !response.status().is_success();
    let answer = to_bytes(response.into_body(), usize::MAX).await.ok()?;
    let content = [Text {
        text: str::from_utf8(&answer).ok()?,
    }];
    let result = ToolResult { content, is_error };
    serde_json::to_vec(&Reply {
        jsonrpc: "2.0",
        id,
        result,
    })
    .ok()
}

async fn endpoint(State(api): State<Router>, request: Request<Body>) -> impl IntoResponse {
    let (head, body) = request.into_parts();
    let body: Bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let reply = call(api, &head.headers, &body)
        .await
        .ok_or(StatusCode::BAD_REQUEST);
    ([(header::CONTENT_TYPE, "application/json")], reply)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let api = api(&Keys::default(), 100);
    serve(api.clone().route("/mcp", post(endpoint).with_state(api))).await
}
