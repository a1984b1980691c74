//! One span for each call, and no secret in any log.

use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use serde_json::json;
use toolroute::Mcp;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::support::scripted::{Scripted, mount};
use crate::support::{MODERN, call, post, rpc, send, with};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// What `work` logs at TRACE.
pub async fn logs_of(work: impl Future<Output = ()>) -> String {
    // With one subscriber in the process, tracing caches what another test's thread has disabled.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_ansi(false);
    let _guard =
        tracing::subscriber::set_default(subscriber.with_writer(move || writer.clone()).finish());
    work.await;
    String::from_utf8(log.0.lock().unwrap().clone()).unwrap()
}

#[tokio::test]
async fn a_call_has_one_span_with_its_facts() {
    let app = Scripted::answering(|| StatusCode::CONFLICT).app().await;

    let log = logs_of(async {
        drop(send(&app, rpc(MODERN, "tools/call", json!({ "name": "write" }))).await)
    })
    .await;

    let closed: Vec<_> = log
        .lines()
        .filter(|line| line.contains(": close "))
        .collect();
    assert_eq!(closed.len(), 1, "{log}");
    for field in [
        r#"otel.name="tools/call write""#,
        r#"otel.kind="server""#,
        r#"mcp.method.name="tools/call""#,
        r#"mcp.protocol.version="2026-07-28""#,
        r#"gen_ai.tool.name="write""#,
        r#"toolroute.channel="mcp""#,
        r#"toolroute.scope="admin""#,
        "http.response.status_code=409",
        r#"toolroute.outcome="failed""#,
        r#"error.type="tool_error""#,
        "toolroute.duration_ms=",
    ] {
        assert!(closed[0].contains(field), "{field} is not in {}", closed[0]);
    }
}

#[tokio::test]
async fn a_protocol_errors_code_is_a_string_in_the_span() {
    let app = Scripted::ok().app().await;

    let log = logs_of(async { drop(send(&app, call("read", r#"{"note":1}"#)).await) }).await;

    for field in [
        r#"error.type="-32602""#,
        r#"rpc.response.status_code="-32602""#,
    ] {
        assert!(log.contains(field), "{field} is not in {log}");
    }
}

#[tokio::test]
async fn an_origin_that_admits_no_one_is_logged_with_what_to_write() {
    let tools = Scripted::ok().tools().await;
    for (origin, is_logged) in [
        ("*", true),
        ("https://*.app.test", true),
        ("app.test", true),
        ("https://app.test/chat", true),
        ("https://app.test/", false),
    ] {
        let log = logs_of(async { drop(Mcp::new(tools.clone()).allow_origin(origin)) }).await;

        let says_what_to_write =
            log.contains("ERROR") && log.contains(r#"allow_origin("https://app.example.com")"#);
        assert_eq!(says_what_to_write, is_logged, "{origin}: {log}");
    }
    let request = with(call("read", "{}"), &[("origin", "https://app.test")]);
    let refused = send(&mount(Mcp::new(tools).allow_origin("*")), request).await;
    assert_eq!(
        (
            refused.status.as_u16(),
            refused.text.contains("allow_origin")
        ),
        (403, true)
    );
}

#[tokio::test]
async fn no_token_argument_or_body_is_logged() {
    let log = logs_of(async {
        for status in [StatusCode::OK, StatusCode::UNAUTHORIZED, StatusCode::BAD_GATEWAY] {
            let app = Scripted::answering(move || (status, r#"{"code":"MARKED-body"}"#)).app().await;
            let context = json!({ "name": "write", "_meta": { "toolroute/context": { "purpose": "MARKED-purpose" } } });
            for request in [
                call("read", r#"{"note":"MARKED-query"}"#),
                call("write", r#"{"note":"MARKED-private"}"#),
                call("update_lock", r#"{"id":"MARKED-path"}"#),
                call("keyed", r#"{"operation_key":"MARKED-key"}"#),
                call("write", r#"{"MARKED-name":["MARKED-invalid"]}"#),
                call("MARKED-tool", "{}"),
                call("erase", "{}"),
                rpc(MODERN, "tools/call", context),
                post("MARKED-malformed"),
            ] {
                send(&app, with(request, &[("authorization", "Bearer tenant-MARKED-token")])).await;
            }
        }
    })
    .await;

    assert_eq!(log.matches(": close ").count(), 3 * 8);
    assert!(!log.contains("MARKED"), "{log}");
}
