//! The agent's report, which is made without a message, is the one that a client decodes.

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::{StatusCode, request::Parts};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use toolroute::agent::Agent;
use toolroute::report::{Answer, Sent, decode};
use toolroute::{CallContext, Mcp, Outcome};
use tower::ServiceExt;

toolroute::catalog!(pub mod catalog, file = "../../../doc/catalog.rs", state = ());

impl FromRequestParts<()> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(_: &mut Parts, (): &()) -> Result<Self, StatusCode> {
        Ok(Self::Any)
    }
}

/// A status, a media type and a body for each note.
const NOTES: [(u16, &str, &[u8]); 12] = [
    (
        200,
        "application/json",
        br#" {"id": 9007199254740993, "code": "x"}"#,
    ),
    (200, "text/plain", "caf\u{e9} \"\n".as_bytes()),
    (204, "text/plain", b""),
    (200, "image/png", b"\x89PNG"),
    (200, "image/svg+xml", b"<svg/>"),
    (200, "image/tiff", b"II*\0\xff"),
    (200, "audio/wav", b"RIFF\xff"),
    (200, "application/pdf", b"%PDF\xff"),
    (404, "application/json", br#"{"error":{"code":4001}}"#),
    (
        422,
        "application/json",
        br#"{"violations":[{"pointer":"/id","message":"no"}]}"#,
    ),
    (429, "application/json", br#"{"code":"slow down"}"#),
    (500, "text/html", b"<p>Sorry"),
];

#[toolroute::handler(get_note, catalog = self::catalog)]
async fn get_note(Path(id): Path<usize>) -> Response {
    let Some(&(status, media_type, body)) = NOTES.get(id) else {
        return (StatusCode::BAD_GATEWAY, Outcome::Uncertain, "Who knows").into_response();
    };
    let headers = [
        ("content-type", media_type),
        ("x-request-id", ["req_1", "no id"][id % 2]),
        ("retry-after", "3"),
        ("idempotent-replayed", ["true", "false", "false"][id % 3]),
    ];
    (StatusCode::from_u16(status).unwrap(), headers, body).into_response()
}

#[tokio::test]
async fn the_agent_and_a_client_get_the_same_report() {
    let tools = catalog::tools(catalog::router(), ()).await.unwrap();
    let agent = Agent::builder(tools.clone()).build().unwrap();
    let session = agent
        .session(&Request::new(()).into_parts().0)
        .await
        .unwrap();

    for id in 0..=NOTES.len() {
        let arguments = json!({ "id": id });
        let params = json!({ "name": "get_note", "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": params });
        let request = Request::post("/")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", "2025-11-25")
            .body(Body::from(call.to_string()));
        let response = Mcp::new(tools.clone()).oneshot(request.unwrap()).await;
        let (head, body) = response.unwrap().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let decoded = decode(Sent::write(0), Answer::http(head.status, &body));

        let context = CallContext::default();
        let reply = (session.call("get_note", &arguments.to_string(), &context)).await;

        assert_eq!(json!(reply.report()), json!(decoded), "{id}");
        assert_eq!(reply.for_model(), decoded.for_model(), "{id}");
    }
}
