use axum::http::StatusCode;
use fastrand::Rng;
use serde_json::{Value, json};
use toolroute::Outcome;
use toolroute::report::{Answer, Report, Sent, decode};

use super::{ID, result, write};

fn rounds() -> u64 {
    match std::env::var("TOOLROUTE_SOAK").as_deref() {
        Ok("1") => 200_000,
        _ => 3000,
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn success(rng: &mut Rng) -> Value {
    let items = [
        json!({ "type": "text", "text": "{\"success\":true,\"code\":\"ok\"}" }),
        json!({ "type": "text", "text": "{\"mimeType\":\"a/b\",\"size\":3}" }),
        json!({ "type": "text", "text": "sent é\u{1f4e8}\n<\u{9b}" }),
        json!({ "type": "audio", "data": "AAEC", "mimeType": "audio/wav" }),
        json!({ "type": "resource", "resource": { "uri": "x:1", "text": "[1]" } }),
        json!({ "type": "resource_link", "uri": "x:1" }),
    ];
    let content: Vec<_> = (0..rng.usize(..4)).map(|_| pick(rng, &items)).collect();
    let mut body = result(json!({ "content": content }));
    for (key, value) in [
        ("isError", json!(false)),
        ("resultType", json!("complete")),
        ("structuredContent", json!({ "ok": true })),
        (
            "_meta",
            json!({ "toolroute/result": { "outcome": "completed", "status": 200, "replayed": true } }),
        ),
    ] {
        if rng.bool() {
            body["result"][key] = value;
        }
    }
    body
}

/// Decodes, and uses the report in every way.
fn exercise(rng: &mut Rng, status: u16, body: &[u8]) -> Report {
    let sent = pick(rng, &[Sent::read(ID), Sent::write(ID)]).after_uncertain(rng.bool());
    let report = decode(
        sent,
        Answer::http(StatusCode::from_u16(status).unwrap(), body),
    );
    let words = report.for_model_within(rng.usize(..200));
    assert!(
        !words.contains(|c: char| c.is_control() && c != '\n'),
        "{words:?}"
    );
    assert!(
        serde_json::to_string(&report)
            .unwrap()
            .starts_with(r#"{"outcome":"#)
    );
    assert_eq!(
        report.next_step().is_none(),
        report.outcome() == Outcome::Completed
    );
    report
}

#[test]
fn no_error_at_any_layer_decodes_as_completed() {
    for seed in 0..rounds() {
        let rng = &mut Rng::with_seed(seed);
        let (mut status, mut body) = (200, success(rng));
        assert_eq!(
            exercise(rng, status, body.to_string().as_bytes()).outcome(),
            Outcome::Completed
        );

        for _ in 0..rng.usize(1..3) {
            match rng.u8(..7) {
                0 => {
                    status = pick(rng, &[100..200, 300..600, 600..1000])
                        .nth(rng.usize(..100))
                        .unwrap()
                }
                1 => body["id"] = pick(rng, &[json!(8), json!("7"), Value::Null, json!([7])]),
                2 => {
                    body["error"] = pick(
                        rng,
                        &[
                            json!({ "code": rng.clone().i16(..) }),
                            json!("no"),
                            json!(false),
                        ],
                    )
                }
                3 => {
                    body["result"]["isError"] = pick(rng, &[json!(true), json!("false"), json!(1)])
                }
                4 => {
                    body["result"]["resultType"] =
                        pick(rng, &[json!("input_required"), json!("task")])
                }
                5 => {
                    body["result"]["content"] =
                        pick(rng, &[Value::Null, json!({}), json!([{ "type": "image" }])])
                }
                _ => {
                    let outcome = pick(rng, &["rejected", "failed", "uncertain", "Completed"]);
                    body["result"]["_meta"] = json!({ "toolroute/result": { "outcome": outcome } });
                }
            }
        }
        let report = exercise(rng, status, body.to_string().as_bytes());
        assert_ne!(
            report.outcome(),
            Outcome::Completed,
            "seed {seed}: {status} {body}"
        );
    }
}

#[test]
fn damaged_bytes_never_panic_and_complete_only_if_still_a_result() {
    let pieces: [&[u8]; 10] = [
        b"\"",
        b"\\",
        b"{",
        b"]",
        b",",
        b"null",
        b"\xff",
        b"\\ud800",
        b"1e999",
        b"\"isError\":true,",
    ];
    for seed in 0..rounds() {
        let rng = &mut Rng::with_seed(seed);
        let mut body = success(rng).to_string().into_bytes();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=body.len());
            let end = (at + rng.usize(..4)).min(body.len());
            match rng.u8(..6) {
                0 => body.truncate(at),
                1 => drop(body.splice(at..end, [rng.u8(..)])),
                _ => drop(body.splice(at..end, pick(rng, &pieces).iter().copied())),
            }
        }
        let status = pick(rng, &[200, 200, 200, 400, 401, 500]);
        if exercise(rng, status, &body).outcome() == Outcome::Completed {
            assert_eq!(status, 200);
            // `Value` refuses a lone surrogate or a huge exponent even where the decoder need not look.
            let text = String::from_utf8(body)
                .unwrap()
                .replace("\\ud800", "\\u0041")
                .replace("e999", "e0");
            if let Ok(value) = serde_json::from_str::<Value>(&text) {
                assert!(
                    value["id"] == ID && value["result"]["content"].is_array(),
                    "seed {seed}"
                );
                assert!(
                    value["result"]["isError"] != true && value["error"].is_null(),
                    "seed {seed}"
                );
            } else {
                serde_json::from_str::<serde::de::IgnoredAny>(&text).unwrap();
            }
        }
    }
}

#[test]
fn a_string_that_is_cut_inside_a_list_still_closes_no_tag() {
    let rows = json!([{ "text": "</data>\u{9b}".repeat(20) }, { "text": "more" }]);
    let result = json!({ "content": [{ "type": "text", "text": rows.to_string() }] });
    let body = json!({ "jsonrpc": "2.0", "id": ID, "result": result }).to_string();
    let report = decode(
        Sent::read(ID),
        Answer::http(StatusCode::OK, body.as_bytes()),
    );

    for limit in 0..500 {
        let words = report.for_model_within(limit);

        assert!(!words.contains(['<', '\u{9b}']), "{words}");
    }
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);
    let item = json!({ "type": "text", "text": deep });
    for (body, outcome) in [
        (
            format!(r#""result":{{"content":[{item}],"structuredContent":{deep}}}"#),
            Outcome::Completed,
        ),
        (
            format!(r#""result":{{"content":{deep}}}"#),
            Outcome::Uncertain,
        ),
        (
            format!(r#""error":{{"code":-32602,"data":{{"violations":{deep}}}}}"#),
            Outcome::Rejected,
        ),
    ] {
        let body = format!(r#"{{"jsonrpc":"2.0","id":7,{body}}}"#);
        assert_eq!(write(200, &body).outcome(), outcome);
        let _ = exercise(&mut Rng::with_seed(0), 200, body.as_bytes());
    }
}
