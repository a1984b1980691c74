//! One endpoint for four revisions.

use axum::body::Body;
use axum::http::{Method, Request};
use serde_json::{Value, json};
use toolroute::Mcp;

use crate::support::scripted::{Scripted, mount};
use crate::support::{MODERN, REVISIONS, list, post, rpc, send, with};

fn modern_call() -> Request<Body> {
    rpc(MODERN, "tools/call", json!({ "name": "write" }))
}

fn using(method: Method) -> Request<Body> {
    let mut request = list();
    *request.method_mut() = method;
    request
}

/// Requests that must run nothing, each with its HTTP status and its error code.
pub fn wrong_requests() -> Vec<(Request<Body>, u16, i64)> {
    let version = |revision| [("mcp-protocol-version", revision)];
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let no_capabilities = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}"#;
    vec![
        (using(Method::GET), 405, -32600),
        (using(Method::DELETE), 405, -32600),
        (with(list(), &[("content-type", "text/plain")]), 415, -32600),
        (
            with(
                list(),
                &[("accept", "text/event-stream, application/json;q=0")],
            ),
            406,
            -32600,
        ),
        (post(""), 400, -32700),
        (post(r#"{"jsonrpc":"2.0","id":1,"#), 400, -32700),
        (post(&b"\"\xff\""[..]), 400, -32700),
        (post(format!("{ping} x")), 400, -32700),
        (post("7"), 400, -32600),
        (post("[]"), 400, -32600),
        (
            with(post(format!("[{ping}]")), &version(REVISIONS[1])),
            400,
            -32600,
        ),
        (post(ping.replace("2.0", "1.0")), 400, -32600),
        (post(ping.replace(":1,", ":null,")), 400, -32600),
        (post(ping.replace(":1,", ":1.5,")), 400, -32600),
        (post(ping.replace(r#""ping""#, "7")), 400, -32600),
        (
            post(ping.replace('}', r#","method":"tools/list"}"#)),
            400,
            -32600,
        ),
        (with(modern_call(), &version("")), 400, -32020),
        (with(modern_call(), &version(REVISIONS[2])), 400, -32020),
        (with(post(ping), &version("2024-11-05")), 400, -32022),
        (with(post(no_capabilities), &version(MODERN)), 400, -32602),
        (with(modern_call(), &[("mcp-method", "")]), 400, -32020),
        (with(modern_call(), &[("mcp-name", "read")]), 400, -32020),
        (
            with(modern_call(), &[("mcp-name", "=?base64?d3JpdGU?=")]),
            400,
            -32020,
        ),
        (rpc(MODERN, "ping", json!({})), 404, -32601),
        (rpc(MODERN, "initialize", json!({})), 404, -32601),
        (rpc(REVISIONS[2], "server/discover", json!({})), 200, -32601),
        (
            rpc(REVISIONS[2], "tools/list", json!({ "cursor": "x" })),
            200,
            -32602,
        ),
        (rpc(REVISIONS[2], "tools/call", json!({})), 200, -32602),
        (rpc(REVISIONS[2], "tools/call", json!(null)), 200, -32602),
        (
            post(
                r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read","name":"write"}}"#,
            ),
            200,
            -32602,
        ),
        (
            rpc(
                REVISIONS[2],
                "tools/call",
                json!({ "name": "write", "_meta": { "toolroute/context": { "task": "x".repeat(5000) } } }),
            ),
            200,
            -32602,
        ),
        (
            rpc(MODERN, "tools/call", json!({ "name": "rotate" })),
            200,
            -32601,
        ),
        (
            rpc(
                MODERN,
                "tools/call",
                json!({ "name": "write", "arguments": { "note": 1 } }),
            ),
            200,
            -32602,
        ),
    ]
}

#[tokio::test]
async fn each_wrong_request_gets_its_status_and_code() {
    let api = Scripted::ok();
    let app = api.app().await;
    for (index, (request, status, code)) in wrong_requests().into_iter().enumerate() {
        let answer = send(&app, request).await;

        assert_eq!(
            (answer.status.as_u16(), answer.code()),
            (status, &json!(code)),
            "number {index}: {}",
            answer.text
        );
    }
    assert_eq!(api.runs(), 0);
}

#[tokio::test]
async fn initialize_echoes_a_legacy_revision_and_starts_no_session() {
    let app = Scripted::ok().app().await;
    for (asked, given) in [
        (REVISIONS[0], REVISIONS[0]),
        (REVISIONS[1], REVISIONS[1]),
        ("2024-11-05", REVISIONS[2]),
        (MODERN, REVISIONS[2]),
    ] {
        let answer = send(
            &app,
            rpc(
                REVISIONS[0],
                "initialize",
                json!({ "protocolVersion": asked }),
            ),
        )
        .await;

        let expected = json!({ "protocolVersion": given, "capabilities": { "tools": {} }, "serverInfo": { "name": "endpoint", "version": "1" }, "instructions": "A fixture." });
        assert_eq!(answer.json["result"], expected);
        assert!(!answer.headers.contains_key("mcp-session-id"));
    }
}

#[tokio::test]
async fn each_revision_gets_what_it_defines() {
    let app = Scripted::ok().app().await;
    for revision in REVISIONS {
        let listed = send(&app, rpc(revision, "tools/list", json!({})))
            .await
            .json["result"]
            .take();
        let called = send(&app, rpc(revision, "tools/call", json!({ "name": "read" })))
            .await
            .json["result"]
            .take();

        let if_modern = |value: &str| {
            if revision == MODERN {
                json!(value)
            } else {
                Value::Null
            }
        };
        assert_eq!(
            (
                &listed["cacheScope"],
                &listed["resultType"],
                &called["resultType"]
            ),
            (
                &if_modern("private"),
                &if_modern("complete"),
                &if_modern("complete")
            )
        );
        assert_eq!(
            called["_meta"]["io.modelcontextprotocol/serverInfo"]["name"],
            if_modern("endpoint")
        );
        assert_eq!(
            (
                listed["tools"][0]["title"].is_string(),
                &listed["tools"][0]["annotations"]["title"]
            ),
            (revision != REVISIONS[0], &json!("Read it"))
        );
    }
    assert_eq!(
        send(&app, rpc(MODERN, "server/discover", json!({})))
            .await
            .json["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    assert_eq!(
        send(
            &app,
            with(modern_call(), &[("mcp-name", "=?base64?d3JpdGU=?=")])
        )
        .await
        .content(),
        "ok"
    );
}

#[tokio::test]
async fn an_id_is_echoed_exactly() {
    let app = Scripted::ok().app().await;
    for id in ["0", "-7", "18446744073709551617", r#""a\u0062\"""#, r#""""#] {
        for method in ["ping", "missing"] {
            let answer = send(
                &app,
                post(format!(
                    r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}"}}"#
                )),
            )
            .await;

            assert!(
                answer
                    .text
                    .starts_with(&format!(r#"{{"jsonrpc":"2.0","id":{id},"#)),
                "{}",
                answer.text
            );
        }
    }
}

#[tokio::test]
async fn a_notification_is_accepted_and_never_run() {
    let api = Scripted::ok();
    let notification = r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"write"}}"#;
    for body in [
        notification,
        &format!("[{notification}]"),
        r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
    ] {
        let answer = send(&api.app().await, post(body.to_owned())).await;

        assert_eq!(
            (answer.status.as_u16(), &*answer.text, api.runs()),
            (202, "", 0)
        );
    }
}

#[tokio::test]
async fn a_response_repeats_no_header_of_its_request() {
    let answer = send(&Scripted::ok().app().await, modern_call()).await;

    let names = answer.headers.keys().map(|name| name.as_str());
    let others: Vec<_> = names.filter(|&name| name != "content-length").collect();
    assert_eq!(answer.facts()["outcome"], "completed");
    assert_eq!(others, ["content-type"]);
}

pub fn batch() -> Request<Body> {
    let request = |id: u8, method: &str| json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": { "name": "write" } });
    post(json!([request(1, "tools/call"), { "jsonrpc": "2.0", "method": "notifications/initialized" }, request(2, "tools/list"), request(3, "initialize")]).to_string())
}

#[tokio::test]
async fn a_long_text_arrives_whole_in_a_batch_and_over_a_socket() {
    let long = "\"é\n".repeat(100_000);
    let body = long.clone();
    let app = Scripted::answering(move || body.clone()).app().await;
    let url = format!("http://{}/mcp", crate::support::listen(app.clone()).await);
    let client = toolroute::client::Client::builder(url).bearer("admin");

    let answers = send(&app, batch()).await.json;
    let report = client.build().unwrap().call("read", json!({})).await;

    assert_eq!(answers[0]["result"]["content"][0]["text"], long);
    assert_eq!(report.unwrap().into_output().unwrap().text(), Some(&*long));
}

#[tokio::test]
async fn a_batch_gets_one_answer_for_each_request() {
    let answers = send(&Scripted::ok().app().await, batch()).await.json;
    let refused = send(
        &Scripted::answering(|| axum::http::StatusCode::UNAUTHORIZED)
            .app()
            .await,
        batch(),
    )
    .await
    .json;

    assert_eq!(
        answers
            .as_array()
            .unwrap()
            .iter()
            .map(|answer| answer["id"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [1, 2, 3]
    );
    assert_eq!(
        (
            &answers[0]["result"]["isError"],
            answers[1]["result"]["tools"].is_array(),
            &answers[2]["error"]["code"]
        ),
        (&json!(false), true, &json!(-32600))
    );
    assert_eq!(
        refused[0]["result"]["_meta"]["toolroute/result"],
        json!({ "outcome": "rejected", "status": 401, "code": "unauthorized" })
    );
}

#[tokio::test]
async fn the_switch_selects_the_specifications_error_codes() {
    let app = mount(Mcp::new(Scripted::ok().tools().await).specification_errors(true));
    for revision in REVISIONS {
        let unknown = send(
            &app,
            rpc(revision, "tools/call", json!({ "name": "missing" })),
        )
        .await;
        let invalid = send(
            &app,
            rpc(
                revision,
                "tools/call",
                json!({ "name": "read", "arguments": { "note": 1 } }),
            ),
        )
        .await;

        assert_eq!(unknown.code(), -32602);
        if revision < REVISIONS[2] {
            assert_eq!(invalid.violations().len(), 1);
        } else {
            assert_eq!(
                invalid.facts(),
                &json!({ "outcome": "rejected", "code": "invalid_arguments" })
            );
            assert!(
                invalid.json["result"]["isError"] == true && invalid.content().contains("/note")
            );
        }
    }
}

#[tokio::test]
async fn a_version_header_with_two_different_values_is_refused() {
    let api = Scripted::ok();
    let app = api.app().await;
    for (second, status) in [(REVISIONS[2], 200), (REVISIONS[1], 400)] {
        let mut request = rpc(REVISIONS[2], "tools/call", json!({ "name": "write" }));
        (request.headers_mut()).append("mcp-protocol-version", second.parse().unwrap());

        assert_eq!(send(&app, request).await.status, status);
    }
    assert_eq!(api.runs(), 1);
}
