use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use toolroute::Outcome::{self, Completed, Failed, Rejected, Uncertain};
use toolroute::report::{Answer, Content, Fault, Sent, Stage, decode};

use super::{ID, error, explanation, read, result, stated, text, write};

/// The outcomes for a write and for a read.
fn outcomes(status: u16, body: impl ToString) -> (Outcome, Outcome) {
    let body = body.to_string();
    (
        write(status, &body).outcome(),
        read(status, &body).outcome(),
    )
}

#[test]
fn an_http_refusal_is_rejected_and_keeps_its_code() {
    for status in [401, 403, 429] {
        let report = write(status, json!({ "error": { "code": "invalid_key" } }));
        assert_eq!(report.outcome(), Rejected);
        assert_eq!(report.stage(), Stage::Http);
        assert_eq!(report.http_status().unwrap(), status);
        assert_eq!(report.code(), Some("invalid_key"));
        assert!(report.protocol_error().is_none());
    }
}

#[test]
fn any_other_http_failure_establishes_nothing() {
    for status in [302, 307, 400, 404, 408, 413, 422, 500, 502, 503] {
        assert_eq!(outcomes(status, ""), (Uncertain, Failed), "{status}");
        assert_eq!(
            outcomes(status, text("ok", false)),
            (Uncertain, Failed),
            "{status}"
        );
    }
    assert_eq!(outcomes(500, error(-32602, "")), (Uncertain, Failed));
    assert_eq!(outcomes(500, text("no", true)), (Uncertain, Failed));
}

#[test]
fn a_page_from_a_proxy_is_never_a_result() {
    let page = "<html><body><h1>Success! Sign in to the Wi-Fi</h1></body></html>";
    assert_eq!(outcomes(502, page), (Uncertain, Failed));
    assert_eq!(outcomes(200, page), (Uncertain, Failed));
    let report = write(200, page);
    assert_eq!(report.fault(), Some(Fault::Malformed));
    assert_eq!(explanation(&report), [Content::Text(page.into())]);
}

#[test]
fn four_protocol_errors_show_that_nothing_ran() {
    for status in [200, 400] {
        for code in [-32700, -32600, -32601, -32602] {
            assert_eq!(outcomes(status, error(code, "no")), (Rejected, Rejected));
        }
        for code in [-32603, -32000, -32001, -32021, 0, 401] {
            assert_eq!(outcomes(status, error(code, "no")), (Uncertain, Failed));
        }
    }
    let report = write(200, error(-32603, "Internal error"));
    let error = report.protocol_error().unwrap();
    assert_eq!((error.code(), error.message()), (-32603, "Internal error"));
    assert_eq!((report.stage(), report.code()), (Stage::Protocol, None));
}

#[test]
fn a_servers_own_refusal_of_the_headers_or_the_revision_is_rejected() {
    for code in [-32020, -32022] {
        assert_eq!(outcomes(400, error(code, "no")), (Rejected, Rejected));
        // With a 200, the error is one that a handler relays.
        assert_eq!(outcomes(200, error(code, "no")), (Uncertain, Failed));
    }
}

#[test]
fn invalid_params_is_no_rejection_where_an_sdk_says_it_after_the_handler() {
    for message in [
        "MCP error -32602: Invalid tools/call result: [{}]",
        "Invalid tools/call result: content is required",
        "MCP error -32602: Invalid task creation result: no task",
        "MCP error -32602: Output validation error: Invalid structured content for tool pay",
        "Elicitation response content does not match requested schema: name",
        "Invalid request parameters",
        "Client does not support sampling tools capability",
    ] {
        assert_eq!(
            outcomes(200, error(-32602, message)),
            (Uncertain, Failed),
            "{message}"
        );
    }
    let relayed =
        "MCP error -32600: Tool pay has an output schema but did not return structured content";
    assert_eq!(outcomes(200, error(-32600, relayed)), (Uncertain, Failed));
    let mut missing_resource = error(-32602, "Unknown resource");
    missing_resource["error"]["data"] = json!({ "uri": "file:///a" });
    assert_eq!(outcomes(200, missing_resource), (Uncertain, Failed));
    let as_result = text(
        "Output validation error: 'sum' is a required property",
        true,
    );
    assert_eq!(outcomes(200, as_result), (Uncertain, Failed));

    for message in [
        "MCP error -32602: Invalid tools/call request: name is required",
        "Input validation error: 'Invalid tools/call result' is not an integer",
        "Tool pay not found",
    ] {
        assert_eq!(
            outcomes(200, error(-32602, message)),
            (Rejected, Rejected),
            "{message}"
        );
    }
}

#[test]
fn a_numeric_code_is_read_from_an_error_body() {
    assert_eq!(
        write(200, text(json!({ "code": 4001 }), true)).code(),
        Some("4001")
    );
}

#[test]
fn an_error_may_lack_the_id_and_a_result_may_not() {
    let with_id = |mut body: Value, id: Value| {
        body["id"] = id;
        body
    };
    assert_eq!(
        write(400, with_id(error(-32700, ""), Value::Null)).outcome(),
        Rejected
    );
    assert_eq!(
        write(400, with_id(error(-32600, ""), json!("server-error"))).outcome(),
        Rejected
    );
    for body in [
        with_id(text("ok", false), json!(8)),
        with_id(text("ok", false), json!("7")),
        with_id(text("ok", false), Value::Null),
        with_id(error(-32602, ""), json!(8)),
    ] {
        let report = write(200, body);
        assert_eq!(
            (report.outcome(), report.fault()),
            (Uncertain, Some(Fault::WrongId))
        );
        assert_eq!(explanation(&report), []);
    }
}

#[test]
fn violations_are_kept_from_an_error_and_from_a_result() {
    let details =
        json!({ "violations": [{ "pointer": "/limit", "message": "must be an integer" }] });
    let mut as_error = error(-32602, "Invalid arguments");
    as_error["error"]["data"] = details.clone();
    for body in [as_error, text(details, true)] {
        let report = write(200, body);
        let [violation] = report.violations() else {
            panic!()
        };
        assert_eq!(
            (violation.pointer(), violation.message()),
            ("/limit", "must be an integer")
        );
    }
}

#[test]
fn the_error_flag_outranks_text_that_looks_like_success() {
    let report = write(
        200,
        text(json!({ "success": true, "code": "quota_exceeded" }), true),
    );
    assert_eq!(
        (report.outcome(), report.stage()),
        (Failed, Stage::Operation)
    );
    assert_eq!(report.code(), Some("quota_exceeded"));
    assert!(matches!(explanation(&report), [Content::Json(_)]));
    assert!(report.into_output().is_err());
}

#[test]
fn an_error_in_prose_has_no_code() {
    let report = write(200, text("operation_failed: the disk is full", true));
    assert_eq!((report.outcome(), report.code()), (Failed, None));
    assert!(matches!(explanation(&report), [Content::Text(_)]));
}

#[test]
fn operation_failed_leaves_a_write_uncertain() {
    for body in [
        json!({ "code": "operation_failed" }),
        json!({ "error": { "code": "operation_failed" } }),
    ] {
        assert_eq!(
            outcomes(200, text(format!(" {body}\n"), true)),
            (Uncertain, Failed)
        );
    }
}

#[test]
fn a_json_value_survives_digit_for_digit() {
    let body = r#"{"id": 9007199254740993, "big": 123456789012345678901234567890, "code": "operation_failed"}"#;
    let report = write(200, text(body, false));
    assert_eq!(report.code(), None);
    assert!(serde_json::to_string(&report).unwrap().contains(body));
    let output = report.into_output().unwrap();
    assert_eq!(output.text(), Some(body));
    assert_eq!(output.json::<Value>().unwrap()["id"], 9007199254740993_u64);
}

#[test]
fn structured_content_is_the_value_where_there_is_some() {
    let mut body = text("three", false);
    body["result"]["structuredContent"] = json!({ "sum": 3 });
    let output = read(200, body).into_output().unwrap();
    assert_eq!(output.json::<Value>().unwrap(), json!({ "sum": 3 }));
    assert_eq!(output.text(), Some("three"));
}

#[test]
fn media_is_bytes_with_its_metadata() {
    let metadata = json!({ "mimeType": "image/png", "size": 4, "page": 2 });
    let report = read(
        200,
        result(json!({ "content": [
        { "type": "image", "data": "iVBORw==", "mimeType": "image/png" },
        { "type": "text", "text": metadata.to_string() },
        { "type": "resource", "resource": { "uri": "x:1", "blob": "JVBERg==", "mimeType": "application/pdf" } },
        { "type": "text", "text": "[1]" },
    ] })),
    );
    let output = report.into_output().unwrap();
    let [
        Content::Media(image),
        Content::Media(file),
        Content::Json(_),
    ] = output.content()
    else {
        panic!("{output:?}")
    };
    assert_eq!(
        (image.mime_type(), image.bytes()),
        ("image/png", &b"\x89PNG"[..])
    );
    assert_eq!(
        image.metadata().unwrap().parse::<Value>().unwrap(),
        metadata
    );
    assert_eq!(
        (file.uri(), file.bytes(), file.metadata()),
        (Some("x:1"), &b"%PDF"[..], None)
    );
}

#[test]
fn an_unknown_content_type_is_explicit_and_gives_no_value() {
    let content = json!([{ "type": "hologram", "text": "{\"success\":true}" }]);
    let report = write(200, result(json!({ "content": content })));
    assert!(report.to_string().contains("cannot be read"));
    let output = report.into_output().unwrap();
    assert!(matches!(output.content(), [Content::Unsupported(_)]));
    assert!(output.json::<Value>().is_err() && output.text().is_none());

    assert_eq!(
        write(200, result(json!({ "content": content, "isError": true }))).outcome(),
        Failed
    );
}

#[test]
fn a_malformed_answer_establishes_nothing() {
    let results = [
        "null",
        "[]",
        "{}",
        "true",
        r#"[null,false,[],null,null]"#,
        r#"{"content":"ok"}"#,
        r#"{"content":[7]}"#,
        r#"{"content":[{"type":"text"}]}"#,
        r#"{"content":[{"type":"image","data":"not base64","mimeType":"image/png"}]}"#,
        r#"{"content":[],"isError":"true"}"#,
        r#"{"content":[],"isError":true,"isError":false}"#,
        r#"{"content":[],"resultType":"pending"}"#,
        r#"{"content":[],"resultType":"input_required"}"#,
        r#"{"content":[],"_meta":{"toolroute/result":{"outcome":"done"}}}"#,
        r#"{"content":[]},"error":{"code":-32602,"message":""}"#,
    ];
    let bodies = results.map(|result| format!(r#"{{"jsonrpc":"2.0","id":7,"result":{result}}}"#));
    let others = [
        "",
        r#"{"id":7,"result":{"content":[]}}"#,
        r#"{"jsonrpc":"2.0","id":7,"result":{"content":[]}"#,
    ];
    for body in bodies.iter().map(String::as_str).chain(others) {
        assert_eq!(outcomes(200, body), (Uncertain, Failed), "{body}");
        assert!(write(200, body).fault().is_some(), "{body}");
    }
}

#[test]
fn the_servers_own_account_is_used() {
    let report = write(
        200,
        stated(
            true,
            json!({
                "outcome": "rejected", "status": 429, "code": "overloaded", "requestId": "req_1", "retryAfter": 3,
            }),
        ),
    );
    assert_eq!(report.outcome(), Rejected);
    assert_eq!(report.http_status().unwrap(), 200);
    assert_eq!(report.operation_status().unwrap(), 429);
    assert_eq!(
        (report.code(), report.request_id()),
        (Some("overloaded"), Some("req_1"))
    );
    assert_eq!(
        (report.retry_after(), report.call_id()),
        (Some(Duration::from_secs(3)), ID)
    );

    let account = |is_error, meta| write(200, stated(is_error, meta)).outcome();
    assert_eq!(
        account(true, json!({ "outcome": "uncertain", "status": 500 })),
        Uncertain
    );
    assert_eq!(
        account(
            true,
            json!({ "outcome": "failed", "code": "operation_failed" })
        ),
        Failed
    );
    assert_eq!(account(false, json!({ "outcome": "failed" })), Failed);
    assert_eq!(
        account(false, json!({ "outcome": "completed", "status": 201 })),
        Completed
    );
    assert_eq!(account(true, json!({ "outcome": "completed" })), Uncertain);
    assert_eq!(
        account(false, json!({ "outcome": "completed", "status": 500 })),
        Uncertain
    );
}

#[test]
fn only_a_call_that_never_left_is_rejected_without_an_answer() {
    assert_eq!(
        decode(Sent::write(ID), Answer::not_sent(Fault::Unreachable)).outcome(),
        Rejected
    );
    for fault in [Fault::Timeout, Fault::Cut, Fault::TooLarge] {
        assert_eq!(
            decode(Sent::write(ID), Answer::lost(fault)).outcome(),
            Uncertain
        );
        assert_eq!(
            decode(Sent::read(ID), Answer::lost(fault)).outcome(),
            Failed
        );
    }
}

#[test]
fn retry_after_is_read_in_both_forms() {
    for value in ["90", "Sun, 06 Nov 1994 08:51:07 GMT"] {
        let mut headers = HeaderMap::new();
        headers.insert("retry-after", value.parse().unwrap());
        headers.insert("date", "Sun, 06 Nov 1994 08:49:37 GMT".parse().unwrap());
        headers.insert("x-request-id", "req_2".parse().unwrap());
        let report = decode(
            Sent::write(ID),
            Answer::http(StatusCode::TOO_MANY_REQUESTS, b"").headers(&headers),
        );
        assert_eq!(report.retry_after(), Some(Duration::from_secs(90)));
        assert_eq!(report.request_id(), Some("req_2"));
    }
}
