//! Each kind of REST response, as a tool result.

use std::time::{Duration, SystemTime};

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use serde_json::{Value, json};
use toolroute::{Metadata, Outcome};

use crate::support::scripted::Scripted;
use crate::support::{Answer, call, list, send, with};

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).unwrap()
}

async fn typed(tool: &str, media_type: &'static str, body: impl Into<Bytes>) -> Answer {
    let body = body.into();
    Scripted::answering(move || ([("content-type", media_type)], body.clone()))
        .call(tool)
        .await
}

#[tokio::test]
async fn text_and_json_come_back_byte_for_byte() {
    let long = "é\"\\\n\u{1}🙂".repeat(20_000);
    for body in [
        "[1,2]",
        r#""ok""#,
        "null",
        "{ \"id\": 9007199254740993, \"code\": \"SALE\" }\n",
        "not json",
        &long,
    ] {
        for media_type in [
            "application/json",
            "text/csv; charset=UTF-8",
            "text/csv; charset=utf8",
            "application/problem+xml",
        ] {
            let answer = typed("read", media_type, body.to_owned()).await;

            assert_eq!(
                answer.json["result"],
                json!({ "content": [{ "type": "text", "text": body }], "isError": false, "_meta": { "toolroute/result": { "outcome": "completed", "status": 200 } } })
            );
        }
    }
}

#[tokio::test]
async fn an_empty_answer_states_its_status() {
    assert_eq!(
        Scripted::answering(|| status(204))
            .call("erase")
            .await
            .content(),
        r#"{"status":204}"#
    );
}

#[tokio::test]
async fn bytes_stay_bytes() {
    let resource = |media_type: &str, blob: &str| json!({ "type": "resource", "resource": { "uri": "toolroute://result/read", "mimeType": media_type, "blob": blob } });
    for (media_type, body, item) in [
        (
            "image/jpeg",
            crate::support::results::JPEG,
            json!({ "type": "image", "mimeType": "image/jpeg", "data": "/9j/4A==" }),
        ),
        (
            "Audio/WAV",
            b"RIFF",
            json!({ "type": "audio", "mimeType": "audio/wav", "data": "UklGRg==" }),
        ),
        (
            "application/pdf",
            b"%PDF",
            resource("application/pdf", "JVBERg=="),
        ),
        ("text/plain", b"caf\xe9", resource("text/plain", "Y2Fm6Q==")),
        (
            "text/plain; charset=utf-16",
            b"h\0i\0",
            resource("text/plain; charset=utf-16", "aABpAA=="),
        ),
    ] {
        let content = typed("read", media_type, body).await.json["result"]["content"].take();

        assert_eq!(content[0], item);
        assert_eq!(
            content[1]["text"]
                .as_str()
                .unwrap()
                .parse::<Value>()
                .unwrap()["size"],
            4
        );
    }
}

#[tokio::test]
async fn metadata_adds_to_the_type_and_the_size() {
    let api = Scripted::answering(|| {
        (
            Metadata::new().with("name", "a").with("size", 0),
            [("content-type", "image/gif")],
            [&b"GIF89a"[..], &[7; 29_994]].concat(),
        )
    });

    let content = api.call("read").await.json["result"]["content"].take();

    assert_eq!(
        content[0]["data"],
        format!("R0lGODlh{}", "BwcH".repeat(9_998))
    );
    assert_eq!(
        content[1]["text"]
            .as_str()
            .unwrap()
            .parse::<Value>()
            .unwrap(),
        json!({ "name": "a", "size": 30_000, "mimeType": "image/gif" })
    );
}

#[tokio::test]
async fn each_status_has_its_outcome() {
    for (code, outcomes) in [
        (201, ["completed", "completed", "completed"]),
        (302, ["failed", "uncertain", "uncertain"]),
        (403, ["failed", "failed", "failed"]),
        (408, ["failed", "uncertain", "uncertain"]),
        (409, ["failed", "failed", "uncertain"]),
        (422, ["failed", "failed", "failed"]),
        (503, ["failed", "uncertain", "uncertain"]),
    ] {
        let api = Scripted::answering(move || (status(code), [("location", "/thing")], "body"));
        for (tool, outcome) in ["read", "write", "keyed"].into_iter().zip(outcomes) {
            let answer = api.call(tool).await;

            assert_eq!(
                (answer.facts(), answer.content()),
                (&json!({ "outcome": outcome, "status": code }), "body")
            );
            assert_eq!(answer.json["result"]["isError"], code != 201);
        }
        assert_eq!(api.runs(), 3, "no redirect is followed");
    }
}

#[tokio::test]
async fn a_stated_outcome_wins_but_never_makes_an_error_a_success() {
    for (code, stated, outcome) in [
        (503, Outcome::Rejected, "rejected"),
        (200, Outcome::Uncertain, "uncertain"),
        (200, Outcome::Failed, "failed"),
        (401, Outcome::Uncertain, "uncertain"),
        (500, Outcome::Completed, "uncertain"),
        (404, Outcome::Completed, "failed"),
    ] {
        let answer = Scripted::answering(move || (status(code), stated, "body"))
            .call("write")
            .await;

        assert_eq!(
            (
                &answer.facts()["outcome"],
                &answer.json["result"]["isError"]
            ),
            (&json!(outcome), &json!(true))
        );
    }
}

#[tokio::test]
async fn an_errors_body_status_code_and_delay_all_arrive() {
    let body = r#"{"error": {"code": "slow_down"}}"#;
    let headers = [
        ("retry-after", "7"),
        ("x-request-id", "r1"),
        ("idempotent-replayed", "true"),
        ("set-cookie", "a=b"),
    ];

    let answer = Scripted::answering(move || (status(429), headers, body))
        .call("write")
        .await;

    assert_eq!(answer.content(), body);
    assert_eq!(
        answer.facts(),
        &json!({ "outcome": "failed", "status": 429, "code": "slow_down", "requestId": "r1", "retryAfter": 7, "replayed": true })
    );
    assert!(!answer.headers.contains_key("set-cookie"));
    assert_eq!(
        Scripted::answering(|| (status(422), r#"{"code":"bad"}"#))
            .call("write")
            .await
            .facts()["code"],
        "bad"
    );
}

#[tokio::test]
async fn a_retry_date_becomes_seconds() {
    let in_2100 = SystemTime::UNIX_EPOCH + Duration::from_secs(4_102_444_800);
    let latest = in_2100.duration_since(SystemTime::now()).unwrap().as_secs() + 1;

    let answer = Scripted::answering(|| {
        (
            status(503),
            [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")],
        )
    })
    .call("read")
    .await;

    assert!((latest - 3600..=latest).contains(&answer.facts()["retryAfter"].as_u64().unwrap()));
    assert_eq!(answer.facts()["code"], "operation_failed");
}

#[tokio::test]
async fn a_success_that_is_cut_short_is_no_success() {
    let broken = || {
        Body::from_stream(futures_util::stream::iter([
            Ok("{\"sent\":"),
            Err(std::io::Error::other("gone")),
        ]))
    };
    let api = Scripted::answering(broken);

    assert_eq!(
        api.call("read").await.facts(),
        &json!({ "outcome": "failed", "status": 200, "code": "operation_failed" })
    );
    assert_eq!(api.call("write").await.facts()["outcome"], "uncertain");
}

#[tokio::test]
async fn redaction_removes_its_pointers_and_nothing_else() {
    let body = r#"{"secret":1,"s\u0065cret":2,"id":9007199254740993,"items":[{"token":"x","n":1.50},3],"a/b":0}"#;
    let kept = r#"{"id":9007199254740993,"items":[{"n":1.50},3]}"#;

    assert_eq!(
        typed("redacted", "application/octet-stream", body)
            .await
            .content(),
        kept
    );
    assert_eq!(
        Scripted::answering(move || (status(400), body))
            .call("redacted")
            .await
            .content(),
        kept
    );
}

#[tokio::test]
async fn a_body_that_cannot_be_redacted_is_withheld() {
    for (code, outcome) in [(200, "completed"), (500, "failed")] {
        let answer = Scripted::answering(move || (status(code), r#"{"secret":"MARKED""#))
            .call("redacted")
            .await;

        assert!(!answer.text.contains("MARKED") && answer.content().contains("withheld"));
        assert_eq!(answer.facts()["outcome"], outcome);
    }
}

#[tokio::test]
async fn every_hint_is_stated() {
    let app = Scripted::ok().app().await;

    let tools = send(&app, list()).await.json["result"]["tools"].take();

    let hints = |index: usize| {
        [
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
        ]
        .map(|hint| tools[index]["annotations"][hint].as_bool().unwrap())
    };
    assert_eq!(
        [0, 1, 2, 3].map(hints),
        [
            [true, false, true, false],
            [false; 4],
            [false, false, true, true],
            [false, true, false, false]
        ]
    );
    assert_eq!(
        tools[2]["_meta"]["toolroute/tool"],
        json!({ "sensitivity": "write", "approval": "required", "operationKey": true })
    );
    assert_eq!(tools[3]["description"], "Deprecated. Erase.");
    assert_eq!(
        send(&app, with(call("read", "{}"), &[("x-request-id", "mine")]))
            .await
            .facts()["requestId"],
        "mine"
    );
}
