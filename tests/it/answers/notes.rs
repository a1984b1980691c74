//! What a model reads beside the body: headers and uncertainty.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use toolroute::Mcp;

use crate::support::results::{call, tools};
use crate::support::{REVISIONS, rpc, send};

fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
    pairs
        .iter()
        .map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
        .collect()
}

#[tokio::test]
async fn a_page_has_its_link_and_its_total_and_a_plain_success_has_no_note() {
    let link = r#"</items?cursor=x>; rel="next"; cursor="0:100:0""#;
    let paged = headers(&[
        ("link", link),
        ("x-total-count", "731"),
        ("set-cookie", "a=b"),
        ("x-debug", "1"),
    ]);

    let answer = call((paged, "[1,2]"), "export", json!({})).await;

    assert_eq!(answer.content(), "[1,2]");
    assert_eq!(
        answer.note(),
        json!({ "headers": { "Link": link, "X-Total-Count": "731" } })
    );
    assert_eq!(call("[1,2]", "export", json!({})).await.note(), Value::Null);
}

#[tokio::test]
async fn an_address_and_a_tag_are_shown_and_no_redirect_is_followed() {
    for (status, name, value) in [
        (201, "Location", "/items/8841"),
        (307, "Location", "https://API.test/items"),
        (200, "ETag", r#"W/"7""#),
        (206, "Content-Range", "items 0-1/9"),
    ] {
        let answer = call(
            (
                StatusCode::from_u16(status).unwrap(),
                headers(&[(name, value)]),
            ),
            "export",
            json!({}),
        )
        .await;

        assert_eq!(answer.note()["headers"], json!({ name: value }));
        assert_eq!(answer.text.contains("not followed"), status == 307);
    }
}

#[tokio::test]
async fn a_url_on_another_host_and_a_header_beside_redact_need_the_catalog_to_name_them() {
    for url in [
        "https://bucket.test/a?sig=SIGNED",
        "//bucket.test/SIGNED",
        "/\\bucket.test/SIGNED",
        "https://api.test@bucket.test/SIGNED",
        "https:SIGNED",
    ] {
        let both = headers(&[
            ("location", url),
            ("link", &format!("</a>; rel=prev, <{url}>; rel=next")),
        ]);

        let (unnamed, named) = (
            call((both.clone(), "{}"), "export", json!({})).await,
            call((both, "{}"), "upload", json!({})).await,
        );

        assert_eq!(
            unnamed.note(),
            json!({ "headersWithheld": ["Link", "Location"] }),
            "{url}"
        );
        assert_eq!(named.note(), json!({ "headers": { "Location": url } }));
    }
    let anchored = headers(&[("link", r#"</a>; anchor="https://bucket.test/SIGNED""#)]);
    let anchored = call((anchored, "{}"), "export", json!({})).await;
    assert_eq!(anchored.note(), json!({ "headersWithheld": ["Link"] }));
    let beside_redact = call(
        (headers(&[("etag", "1")]), r#"{"issues":[],"next":null}"#),
        "list_issues",
        json!({}),
    )
    .await;
    assert_eq!(beside_redact.note(), json!({ "headersWithheld": ["ETag"] }));
}

#[tokio::test]
async fn an_uncertain_write_says_so_and_what_to_do() {
    let failing = (
        StatusCode::BAD_GATEWAY,
        headers(&[("retry-after", "7"), ("toolroute-operation-id", "op_1")]),
        "try again",
    );

    let plain = call(failing.clone(), "create_issue", json!({})).await;
    let keyed = call(failing.clone(), "pay", json!({ "operation_key": "k" })).await;
    let read = call(failing, "export", json!({})).await;

    assert_eq!(
        (plain.content(), &plain.note()["outcome"]),
        ("try again", &json!("uncertain"))
    );
    assert!(
        plain.advice().starts_with(
            "The call may have taken effect, and repeating it could repeat the effect."
        )
    );
    assert!(keyed.advice().contains("with the same `operation_key`"));
    // Only the ledger can name an operation, and a handler may have relayed this header.
    assert!(keyed.note()["operationId"].is_null());
    assert_eq!(read.note(), json!({ "retryAfter": 7 }));
}

#[tokio::test]
async fn for_models_shows_a_violation_as_a_result_in_every_revision() {
    let app = Router::new().route_service("/mcp", Mcp::for_models(tools("{}").await));
    for revision in REVISIONS {
        let params = json!({ "name": "list_issues", "arguments": { "limit": 1000 } });

        let answer = send(&app, rpc(revision, "tools/call", params)).await;

        assert_eq!(
            (
                &answer.json["result"]["isError"],
                &answer.facts()["outcome"]
            ),
            (&json!(true), &json!("rejected"))
        );
        assert!(answer.content().contains("must be at most 100"));
    }
}

#[tokio::test]
async fn an_empty_string_for_an_optional_value_is_to_be_left_out() {
    let found = call("{}", "list_issues", json!({ "open": "", "order": "" }))
        .await
        .violations();

    assert_eq!(
        found,
        [
            "/open must be a boolean, not a string; leave it out instead",
            r#"/order must be `"newest"` or `"oldest"`; leave it out instead"#
        ]
    );
}

#[tokio::test]
async fn only_four_types_are_images_and_other_bytes_are_labelled_truly() {
    let (latin, gzip): (&[u8], &[u8]) = (b"caf\xe9", b"\x1f\x8b\x08");
    for (stated, body, item) in [
        (
            vec![("content-type", "image/svg+xml")],
            &b"<svg/>"[..],
            ["text", ""],
        ),
        (
            vec![("content-type", "image/webp")],
            b"RIFF\xff\0\0\0WEBP",
            ["image", "image/webp"],
        ),
        (
            vec![("content-type", "image/tiff")],
            latin,
            ["resource", "image/tiff"],
        ),
        (
            vec![("content-type", "text/csv; charset=ISO-8859-1")],
            latin,
            ["resource", "text/csv; charset=iso-8859-1"],
        ),
        (
            vec![
                ("content-type", "application/json"),
                ("content-encoding", "gzip"),
            ],
            gzip,
            ["resource", "application/gzip"],
        ),
    ] {
        let answer = call((headers(&stated), body), "export", json!({})).await;

        let first = &answer.json["result"]["content"][0];
        let media_type = first["mimeType"]
            .as_str()
            .or(first["resource"]["mimeType"].as_str());
        assert_eq!(
            [
                first["type"].as_str().unwrap(),
                media_type.unwrap_or_default()
            ],
            item
        );
    }
}
