//! The least that an endpoint can do: decode the call into a struct, send it through the router, and wrap the answer.
//!
//! It validates nothing, knows no revision, and has no limit, guard, log or `_meta`.

use std::convert::Infallible;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderValue, Method, Request, Uri, header};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use toolroute_bench::{Keys, api, serve};
use tower::{Service, service_fn};

const JSON: HeaderValue = HeaderValue::from_static("application/json");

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
    arguments: Arguments<'a>,
}

/// The arguments of both tools, so that the message is read in one pass and nothing is copied.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(skip_serializing)]
    id: &'a str,
    name: &'a str,
    owner: &'a str,
    quantity: i64,
    tags: Vec<&'a str>,
    active: bool,
    note: Option<&'a str>,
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

async fn call(mut api: Router, request: Request<Body>) -> Option<Vec<u8>> {
    let (mut head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.ok()?;
    let Message { id, params } = serde_json::from_slice(&body).ok()?;
    let credential = head.headers.remove(header::AUTHORIZATION)?;
    let request = Request::builder().header(header::AUTHORIZATION, credential);
    let request = match params.name {
        "get_item" => (request.uri(format!("/items/{}", params.arguments.id))).body(Body::empty()),
        _ => (request.method(Method::POST).uri(Uri::from_static("/items")))
            .header(header::CONTENT_TYPE, JSON)
            .body(serde_json::to_vec(&params.arguments).ok()?.into()),
    };
    let Ok(response) = api.call(request.ok()?).await;
    let is_error = !response.status().is_success();
    let answer = to_bytes(response.into_body(), usize::MAX).await.ok()?;
    let content = [Text {
        text: str::from_utf8(&answer).ok()?,
    }];
    let result = ToolResult { content, is_error };
    let mut text = Vec::with_capacity(2 * answer.len() + 128);
    serde_json::to_writer(
        &mut text,
        &Reply {
            jsonrpc: "2.0",
            id,
            result,
        },
    )
    .ok()?;
    Some(text)
}

async fn endpoint(api: Router, request: Request<Body>) -> Result<Response, Infallible> {
    let mut response = Response::new(call(api, request).await.unwrap_or_default().into());
    response.headers_mut().insert(header::CONTENT_TYPE, JSON);
    Ok(response)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let api = api(&Keys::default(), 100);
    let behind = api.clone();
    let endpoint = service_fn(move |request| endpoint(behind.clone(), request));
    serve(api.route_service("/mcp", endpoint)).await
}
