use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use serde_json::{Value, json};
use toolroute::Outcome::{Completed, Failed, Rejected, Uncertain};
use toolroute::client::{Client, ErrorKind};
use toolroute::report::{Fault, NextStep, Stage};

use super::mock::{Mock, closed_port, status};

#[tokio::test]
async fn a_modern_request_carries_its_revision_and_mirrors_its_values() {
    let mock = Mock::modern().await;
    let marked = |kind: &str, name: &str| json!({ "type": kind, "x-mcp-header": name });
    let tool = |name: &str, properties: Value| json!({ "name": name, "inputSchema": { "properties": properties } });
    let tools = json!([
        tool(
            "café",
            json!({
                "region": marked("string", "Region"),
                "absent": marked("string", "Absent"),
                "x-mcp-header": { "properties": { "n": marked("integer", "N") } },
            })
        ),
        tool(
            "twice",
            json!({ "a": marked("string", "A"), "b": marked("string", "a") })
        ),
        tool("number", json!({ "a": marked("number", "A") })),
        tool(
            "in_array",
            json!({ "a": { "items": marked("string", "A") } })
        ),
        tool("spaced", json!({ "a": marked("string", "A B") })),
    ]);
    mock.on("tools/list", move |seen| {
        seen.result(json!({ "tools": tools }))
    });
    let client = mock.client();
    assert_eq!(client.tools().await.unwrap().len(), 1);

    let arguments = json!({ "region": "eu\r\nx: y", "x-mcp-header": { "n": 42 } });
    assert_eq!(
        client.call("café", arguments).await.unwrap().outcome(),
        Completed
    );

    let call = &mock.calls()[0];
    for (name, value) in [
        ("authorization", Some("Bearer s3cret")),
        ("mcp-protocol-version", Some("2026-07-28")),
        ("mcp-method", Some("tools/call")),
        ("mcp-name", Some("=?base64?Y2Fmw6k=?=")),
        ("mcp-param-region", Some("=?base64?ZXUNCng6IHk=?=")),
        ("mcp-param-n", Some("42")),
        ("mcp-param-absent", None),
    ] {
        assert_eq!(call.header(name), value, "{name}");
    }
    assert_eq!(
        call.body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"],
        "2026-07-28"
    );
}

#[tokio::test]
async fn the_revision_follows_the_answer_to_discovery() {
    for (code, data, revision) in [
        (-32601, Value::Null, Ok("2025-06-18")),
        (
            -32022,
            json!({ "supported": ["2025-06-18"] }),
            Ok("2025-06-18"),
        ),
        (
            -32022,
            json!({ "supported": ["2031-01-01"] }),
            Err(Some(Fault::Revision)),
        ),
        (-32021, Value::Null, Ok("2026-07-28")),
    ] {
        let mock = Mock::modern().await;
        mock.on("server/discover", move |seen| seen.error(code, data));
        assert_eq!(
            mock.client()
                .revision()
                .await
                .map_err(|report| report.fault()),
            revision
        );
    }
}

#[tokio::test]
async fn a_failed_discovery_decides_nothing_and_sends_no_call() {
    for code in [401, 403, 429, 502] {
        let mock = Mock::modern().await;
        let client = mock.client();
        mock.on("server/discover", status(code));
        let report = client.call("post", ()).await.unwrap();
        assert_eq!(
            (report.outcome(), report.stage()),
            (Rejected, Stage::Connection)
        );
        assert_eq!(report.http_status().unwrap(), code);
        assert_eq!(mock.all().len(), 1);
        assert_eq!(client.revision().await.unwrap(), "2026-07-28");
    }
}

#[tokio::test]
async fn a_refused_connection_is_rejected() {
    let (_port, client) = closed_port();
    let report = client.call("post", ()).await.unwrap();
    assert_eq!(
        (report.outcome(), report.fault()),
        (Rejected, Some(Fault::Unreachable))
    );
    assert_eq!(report.next_step(), Some(NextStep::Wait));
    assert!(report.cause().unwrap().contains("refused"), "{report:?}");
}

#[tokio::test]
async fn a_session_is_opened_once_carried_and_ended() {
    let mock = Mock::stateful().await;
    let client = mock.client();
    let calls = (0..4).map(|_| {
        let client = client.clone();
        tokio::spawn(async move { client.call("look", ()).await.unwrap().outcome() })
    });
    for call in calls.collect::<Vec<_>>() {
        assert_eq!(call.await.unwrap(), Completed);
    }
    client.close().await;

    let all = mock.all();
    let methods: Vec<_> = all.iter().map(|seen| seen.method()).collect();
    assert_eq!(
        methods[..3],
        ["server/discover", "initialize", "notifications/initialized"]
    );
    assert_eq!(methods.last(), Some(&"DELETE"));
    for seen in &all[2..] {
        assert_eq!(seen.header("mcp-session-id"), Some("session-0"));
        assert_eq!(seen.header("mcp-protocol-version"), Some("2025-06-18"));
    }
}

#[tokio::test]
async fn an_expired_session_is_renewed_and_no_write_is_sent_twice() {
    let mock = Mock::stateful().await;
    let client = mock.client();
    client.tools().await.unwrap();

    mock.expire_session();
    client.tools().await.unwrap();
    mock.expire_session();
    assert_eq!(client.call("look", ()).await.unwrap().outcome(), Completed);
    assert_eq!(mock.calls().len(), 2);

    client.tools().await.unwrap();
    mock.expire_session();
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert_eq!(client.call("post", ()).await.unwrap().outcome(), Completed);
    assert_eq!(mock.calls().len(), 3);

    mock.on_call(status(404));
    assert_eq!(client.call("post", ()).await.unwrap().outcome(), Uncertain);
    assert_eq!(mock.calls().len(), 4);
}

#[tokio::test]
async fn every_page_is_listed_and_a_loop_of_pages_ends() {
    let mock = Mock::modern().await;
    let pages = |cursors: [Value; 3]| {
        for (number, cursor) in cursors.into_iter().enumerate() {
            let page = json!({ "tools": [{ "name": format!("t{number}"), "inputSchema": {} }], "nextCursor": cursor });
            mock.on("tools/list", move |seen| seen.result(page));
        }
    };
    pages([json!(""), json!("b"), Value::Null]);
    let tools = mock.client().tools().await.unwrap();
    assert_eq!(
        tools.iter().map(|tool| tool.name()).collect::<Vec<_>>(),
        ["t0", "t1", "t2"]
    );
    let cursors: Vec<_> = mock
        .seen("tools/list")
        .iter()
        .map(|seen| seen.body["params"]["cursor"].clone())
        .collect();
    assert_eq!(cursors, [Value::Null, json!(""), json!("b")]);

    pages([json!("a"), json!("b"), json!("a")]);
    assert_eq!(
        mock.client().tools().await.unwrap_err().fault(),
        Some(Fault::Malformed)
    );
}

#[tokio::test]
async fn the_list_is_remembered_until_the_server_contradicts_it() {
    for code in [-32601, -32020] {
        let mock = Mock::modern().await;
        let client = mock.client();
        let lists_after_a_call = async || {
            let _ = client.call("look", ()).await.unwrap();
            mock.seen("tools/list").len()
        };
        assert_eq!(lists_after_a_call().await, 1);
        mock.on_call(move |seen| seen.error(code, Value::Null));
        assert_eq!(lists_after_a_call().await, 1);
        assert_eq!(lists_after_a_call().await, 2);
    }
}

#[tokio::test]
async fn only_a_tool_known_to_read_escapes_doubt() {
    let mock = Mock::modern().await;
    let wary = Client::builder(mock.url())
        .trust_hints(false)
        .build()
        .unwrap();
    for (client, tool, outcome) in [
        (mock.client(), "look", Failed),
        (mock.client(), "post", Uncertain),
        (mock.client(), "unlisted", Uncertain),
        (wary, "look", Uncertain),
    ] {
        mock.on_call(status(502));
        assert_eq!(
            client.call(tool, ()).await.unwrap().outcome(),
            outcome,
            "{tool}"
        );
    }
    assert_eq!(mock.calls().len(), 4);
}

#[tokio::test]
async fn no_redirect_carries_the_credential_elsewhere() {
    let (mock, elsewhere) = (Mock::modern().await, Mock::modern().await);
    for (method, outcome) in [("server/discover", Rejected), ("tools/call", Uncertain)] {
        let url = elsewhere.url();
        mock.on(method, move |_| Redirect::temporary(&url).into_response());
        let report = mock.client().call("post", ()).await.unwrap();
        assert_eq!(
            (report.outcome(), report.fault()),
            (outcome, Some(Fault::Redirect))
        );
    }
    assert!(elsewhere.all().is_empty());
}

#[tokio::test]
async fn discovery_follows_a_redirect_within_the_origin() {
    let mock = Mock::modern().await;
    mock.on("server/discover", |_| {
        Redirect::temporary("/mcp/").into_response()
    });
    assert_eq!(
        mock.client().call("post", ()).await.unwrap().outcome(),
        Completed
    );
    assert_eq!(mock.calls()[0].path, "/mcp/");
}

#[tokio::test]
async fn an_answer_over_the_limit_is_not_read() {
    let mock = Mock::modern().await;
    let client = Client::builder(mock.url())
        .max_answer_bytes(2000)
        .build()
        .unwrap();
    for kind in ["application/json", "text/event-stream"] {
        mock.on_call(move |_| {
            (StatusCode::OK, [("content-type", kind)], "x".repeat(2001)).into_response()
        });
        let report = client.call("post", ()).await.unwrap();
        assert_eq!(
            (report.outcome(), report.fault()),
            (Uncertain, Some(Fault::TooLarge)),
            "{kind}"
        );
    }
}

#[tokio::test]
async fn bad_settings_and_arguments_are_refused_without_repeating_a_secret() {
    // Building opens no connection.
    for (url, token, kind) in [
        ("localhost:3000/mcp", "s3cret", ErrorKind::Configuration),
        (
            "https://me:s3cret@api.invalid/mcp",
            "s3cret",
            ErrorKind::Configuration,
        ),
        (
            "http://localhost/mcp",
            "s3cret\r\nx: y",
            ErrorKind::Configuration,
        ),
        ("http://api.invalid/mcp", "s3cret", ErrorKind::PlainHttp),
    ] {
        let error = Client::builder(url).bearer(token).build().unwrap_err();
        assert_eq!(error.kind(), kind, "{url}");
        assert!(!format!("{error} {error:?}").contains("s3cret"));
    }

    let mock = Mock::modern().await;
    let client = Client::builder(mock.url() + "?key=s3cret")
        .bearer("Bearer s3cret\n")
        .build()
        .unwrap();
    assert!(!format!("{client:?}").contains("s3cret"));
    assert_eq!(
        client.call("post", [1]).await.unwrap_err().kind(),
        ErrorKind::Arguments
    );
    client.revision().await.unwrap();
    assert_eq!(mock.all()[0].header("authorization"), Some("Bearer s3cret"));
}
