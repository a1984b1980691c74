//! Each kind of call, through the endpoint in this process.

use std::time::Instant;

use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;
use serde_json::json;
use toolroute::{CallError, Calls, Input, Mcp};
use tower::ServiceExt;

use crate::{Result, print_row};

toolroute::catalog!(pub mod catalog = "features", state = (), authenticate = "GET /me");

#[derive(Serialize)]
struct Row {
    id: i64,
    title: &'static str,
    secret: &'static str,
}

fn rows(count: i64) -> Vec<Row> {
    let row = |id| Row {
        id,
        title: "A title of ordinary length",
        secret: "not shown",
    };
    (0..count).map(row).collect()
}

#[toolroute::handler(whole, catalog = self::catalog)]
async fn whole(Input(size): Input<catalog::Whole>) -> impl IntoResponse {
    Json(rows(size.count))
}

#[toolroute::handler(shaped, catalog = self::catalog)]
async fn shaped(Input(size): Input<catalog::Shaped>) -> impl IntoResponse {
    Json(rows(size.count))
}

#[toolroute::handler(failing, catalog = self::catalog)]
async fn failing(Input(size): Input<catalog::Failing>) -> impl IntoResponse {
    (StatusCode::CONFLICT, Json(rows(size.count)))
}

#[toolroute::handler(streamed, catalog = self::catalog)]
async fn streamed(Input(size): Input<catalog::Streamed>) -> impl IntoResponse {
    let line = |row: Row| serde_json::to_string(&row).map(|line| line + "\n");
    let lines = futures_util::stream::iter(rows(size.count).into_iter().map(line));
    (
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(lines),
    )
}

#[toolroute::handler(composed, catalog = self::catalog)]
async fn composed(
    calls: Calls,
    Input(size): Input<catalog::Composed>,
) -> std::result::Result<&'static str, CallError> {
    for _ in 0..size.count {
        calls.send(catalog::Whole { count: 1 }).await?;
    }
    Ok("A title")
}

#[toolroute::handler(status, catalog = self::catalog)]
async fn status(Input(size): Input<catalog::Status>) -> impl IntoResponse {
    #[derive(Serialize)]
    struct Status {
        state: &'static str,
        rows: Vec<Row>,
    }
    Json(Status {
        state: "done",
        rows: rows(size.count),
    })
}

#[toolroute::handler(job, catalog = self::catalog)]
async fn job(_: Input<catalog::Job>) -> &'static str {
    "{}"
}

/// The least of five rounds, for one call.
async fn milliseconds(endpoint: &Mcp, tool: &str, count: usize) -> Result<f64> {
    const CALLS: u32 = 200;
    let params = json!({ "name": tool, "arguments": { "count": count } });
    let message =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string();
    let mut least = f64::MAX;
    for _ in 0..5 {
        let (started, mut answer) = (Instant::now(), Default::default());
        for _ in 0..CALLS {
            let request = Request::post("/mcp")
                .header(header::CONTENT_TYPE, "application/json")
                .header("mcp-protocol-version", "2025-11-25")
                .body(Body::from(message.clone()))?;
            let Ok(response) = endpoint.clone().oneshot(request).await;
            answer = to_bytes(response.into_body(), usize::MAX).await?;
        }
        least = least.min((started.elapsed() / CALLS).as_secs_f64() * 1000.0);
        let text = String::from_utf8_lossy(&answer);
        if !text.contains("A title") || text.contains("not shown") != (tool == "whole") {
            return Err(format!("`{tool}` answered {text:.600}").into());
        }
    }
    Ok(least)
}

pub async fn measure() -> Result<()> {
    let api: Router = catalog::router().route("/me", get(())).with_state(());
    let endpoint = Mcp::for_models(catalog::tools(api, ()).await?);
    for (title, tool, count) in [
        ("50 rows, passed whole", "whole", 50),
        ("50 rows, shaped", "shaped", 50),
        (
            "500 rows, shaped; the larger is cut to the budget",
            "shaped",
            500,
        ),
        ("an error of 50 rows, shaped", "failing", 50),
        ("a stream of 50 rows", "streamed", 50),
        ("a job that ends with 50 rows", "job", 50),
        ("a composed tool of 3 steps", "composed", 3),
    ] {
        let small = milliseconds(&endpoint, tool, count).await?;
        print_row(
            title,
            [small, milliseconds(&endpoint, tool, 10 * count).await?],
        );
    }
    Ok(())
}
