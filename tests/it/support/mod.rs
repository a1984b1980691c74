//! What the tests share: an MCP caller, and two kinds of API to call.

#[macro_use]
pub mod echo;
pub mod results;
pub mod scripted;

use std::net::SocketAddr;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request, StatusCode};
use serde_json::{Value, json};
use tower::ServiceExt;

pub const REVISIONS: [&str; 4] = ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
pub const MODERN: &str = REVISIONS[3];

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Answer {
    /// `_meta["toolroute/result"]`.
    pub fn facts(&self) -> &Value {
        &self.json["result"]["_meta"]["toolroute/result"]
    }

    /// The first content item's text.
    pub fn content(&self) -> &str {
        self.json["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("no text in {}", self.text))
    }

    pub fn code(&self) -> &Value {
        &self.json["error"]["code"]
    }

    /// Each violation as `pointer message`.
    pub fn violations(&self) -> Vec<String> {
        assert_eq!(
            (self.status, self.code()),
            (StatusCode::OK, &json!(-32602)),
            "{}",
            self.text
        );
        let line = |violation: &Value| {
            format!(
                "{} {}",
                violation["pointer"].as_str().unwrap(),
                violation["message"].as_str().unwrap()
            )
        };
        self.json["error"]["data"]["violations"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.json["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap())
            .collect()
    }
}

pub async fn send(app: &Router, request: Request<Body>) -> Answer {
    let (head, body) = app.clone().oneshot(request).await.unwrap().into_parts();
    let text =
        String::from_utf8(axum::body::to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
    Answer {
        status: head.status,
        headers: head.headers,
        json: serde_json::from_str(&text).unwrap_or_default(),
        text,
    }
}

/// A POST to `/mcp` with the admin's token.
pub fn post(body: impl Into<Body>) -> Request<Body> {
    Request::post("/mcp")
        .header("authorization", "Bearer admin")
        .header("content-type", "application/json")
        .body(body.into())
        .unwrap()
}

/// Sets headers; an empty value removes one.
pub fn with(mut request: Request<Body>, headers: &[(&'static str, &str)]) -> Request<Body> {
    for &(name, value) in headers {
        match value {
            "" => request.headers_mut().remove(name),
            value => request.headers_mut().insert(name, value.parse().unwrap()),
        };
    }
    request
}

/// A call whose arguments are JSON text, so that they can be spelt oddly.
pub fn call(tool: &str, arguments: &str) -> Request<Body> {
    post(format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    ))
}

/// A request as a client of `revision` makes it.
pub fn rpc(revision: &str, method: &str, mut params: Value) -> Request<Body> {
    let name = params["name"].as_str().unwrap_or_default().to_owned();
    let mut headers = vec![(
        "mcp-protocol-version",
        if revision == REVISIONS[0] {
            ""
        } else {
            revision
        },
    )];
    if revision == MODERN {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = revision.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        headers.extend([("mcp-method", method), ("mcp-name", &name)]);
    }
    with(
        post(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()),
        &headers,
    )
}

pub fn list() -> Request<Body> {
    rpc(REVISIONS[2], "tools/list", json!({}))
}

/// Serves `app` on loopback until the test's runtime ends.
pub async fn listen(app: Router) -> SocketAddr {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(
        axum::serve(
            listener,
            app.into_make_service_with_connect_info::<SocketAddr>(),
        )
        .into_future(),
    );
    address
}

pub fn outside(variable: &str) -> std::path::PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set; run scripts/test-outside.sh"))
        .into()
}

/// The `jsonschema` crate's validator. `contentEncoding` only annotates, so this checks it as a format.
pub fn reference_validator(schema: &Value) -> jsonschema::Validator {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let text =
        (schema.to_string()).replace(r#""contentEncoding":"base64""#, r#""format":"base64""#);
    jsonschema::options()
        .should_validate_formats(true)
        .with_format("base64", |text: &str| BASE64_STANDARD.decode(text).is_ok())
        .build(&serde_json::from_str(&text).unwrap())
        .unwrap()
}
