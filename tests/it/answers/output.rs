//! `output`: an agent sees only what the catalog declares.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use serde_json::{Value, json};
use toolroute::Mcp;
use toolroute::report::{self, Sent, Verdict};
use toolroute::testing::Coverage;

use crate::support::results::{call, call_on, tools, tools_with};
use crate::support::{REVISIONS, rpc, send};

const ISSUES: &str = r#"{"issues":[{"id":9007199254740993,"state":"triaged","body":"b","added_later":1,
    "author":{"name":"Ada","email":"a@b.c","hash":"x"},"extra":{"kept":[1.10]},
    "comments":[{"body":"c","replies":[{"body":"d"}]}]}],"next":null,"debug":true}"#;

#[tokio::test]
async fn only_declared_members_are_shown_and_they_keep_every_digit() {
    let answer = call(ISSUES, "list_issues", json!({})).await;

    let shown = r#"{"issues":[{"id":9007199254740993,"state":"triaged","author":{},"extra":{"kept":[1.10]},"comments":[{"replies":[{}]}]}],"next":null}"#;
    assert_eq!(answer.content(), shown);
    let members = shown.trim_end_matches('}');
    assert!(
        answer
            .text
            .contains(&format!(r#""structuredContent":{members},"_note""#)),
        "{}",
        answer.text
    );
    // `redact` removes the required `name`, which is no fault of the API.
    let mut note = answer.note();
    note.as_object_mut().unwrap().remove("advice");
    assert_eq!(
        note,
        json!({ "exactIntegers": { "/issues/0/id": "9007199254740993" } })
    );
}

#[tokio::test]
async fn include_names_members_on_request_and_is_not_sent() {
    let echo_uri = |request: Request| {
        ISSUES.replace(r#""next":null"#, &format!(r#""next":"{}""#, request.uri()))
    };
    let mcp = Mcp::new(tools_with(|api| api, echo_uri).await);
    let list = async |include: Value| {
        call_on(mcp.clone(), "list_issues", json!({ "include": include })).await
    };

    let (outer, inner) = (
        list(json!(["issues.body", "email"])).await,
        list(json!(["issues.comments.body"])).await,
    );

    let issue = |answer: &crate::support::Answer| answer.structured()["issues"][0].clone();
    assert_eq!(outer.structured()["next"], "/issues?order=newest");
    assert_eq!(
        [
            &issue(&outer)["body"],
            &issue(&outer)["author"],
            &issue(&outer)["comments"]
        ],
        [
            &json!("b"),
            &json!({ "email": "a@b.c" }),
            &json!([{ "replies": [{}] }])
        ]
    );
    assert_eq!(
        [&issue(&inner)["body"], &issue(&inner)["comments"]],
        [
            &Value::Null,
            &json!([{ "body": "c", "replies": [{ "body": "d" }] }])
        ]
    );
    assert!(list(json!(["hash"])).await.violations()[0].starts_with("/include/0 must be "));
}

#[tokio::test]
async fn the_schema_is_published_loosely_in_the_revisions_that_have_it() {
    let app = Router::new().route_service("/mcp", Mcp::new(tools(ISSUES).await));
    for revision in REVISIONS {
        let listed = send(&app, rpc(revision, "tools/list", json!({})))
            .await
            .json["result"]["tools"]
            .take();
        let called = send(
            &app,
            rpc(revision, "tools/call", json!({ "name": "list_issues" })),
        )
        .await;

        let has_it = revision != REVISIONS[0];
        assert_eq!(
            (
                listed[0]["outputSchema"].is_object(),
                called.structured().is_object()
            ),
            (has_it, has_it)
        );
        assert_eq!(
            listed[0]["inputSchema"]["properties"]["include"]["items"]["enum"],
            json!(["issues.body", "email", "issues.comments.body"])
        );
        for strict in [
            "required",
            "format",
            "minimum",
            "enum",
            "const",
            "oneOf",
            "additionalProperties",
        ] {
            let schemas =
                Value::from_iter((0..3).map(|index| listed[index]["outputSchema"].clone()))
                    .to_string();
            assert!(
                !schemas.contains(&format!("\"{strict}\"")),
                "{strict} in {schemas}"
            );
        }
        if has_it {
            let issue = &listed[0]["outputSchema"]["properties"]["issues"]["items"];
            assert_eq!(
                issue["properties"]["id"],
                json!({ "type": "integer", "description": "The issue's number." })
            );
        }
    }
}

#[tokio::test]
async fn a_value_of_another_type_is_left_out_and_named() {
    let body = r#"{"id":"7","labels":["a",2,null],"score":1e999,"extra":"\ud800","event":{"kind":"new","by":"x"},"created":"soon"}"#;

    let answer = call(body, "create_issue", json!({})).await;

    assert_eq!(answer.content(), r#"{"labels":["a"],"created":"soon"}"#);
    assert_eq!(
        answer.note()["leftOut"],
        json!([
            "/id",
            "/labels/1",
            "/labels/2",
            "/score",
            "/extra",
            "/event"
        ])
    );
    assert_eq!(answer.structured()["_note"], answer.note());
}

#[tokio::test]
async fn a_union_shows_the_members_of_the_branch_that_its_tag_names() {
    let answer = call(
        r#"{"event":{"by":"Ada","cents":5,"kind":"paid"}}"#,
        "create_issue",
        json!({}),
    )
    .await;

    assert_eq!(answer.content(), r#"{"event":{"cents":5,"kind":"paid"}}"#);
}

#[tokio::test]
async fn a_success_that_cannot_be_shaped_is_withheld_and_still_completed() {
    for body in [
        "<p>secret</p>",
        r#"["secret"]"#,
        r#""secret""#,
        r#"{"id":1} secret"#,
    ] {
        let answer = call(body, "create_issue", json!({})).await;

        assert_eq!(answer.facts()["outcome"], "completed");
        assert!(
            !answer.text.contains("secret") && answer.content().contains("withheld"),
            "{}",
            answer.text
        );
        assert!(
            answer.structured()["_note"]["advice"]
                .as_str()
                .unwrap()
                .starts_with("The call completed.")
        );
    }
    let empty = call(StatusCode::NO_CONTENT, "create_issue", json!({})).await;
    assert_eq!(
        (empty.content(), empty.structured()),
        (r#"{"status":204}"#, &json!({ "_note": empty.note() }))
    );
    assert!(empty.advice().contains("sent no body"));
}

#[tokio::test]
async fn a_root_that_is_no_object_is_wrapped_and_the_client_still_gives_the_body() {
    let answer = call(([("etag", "\"1\"")], r#"["a",1]"#), "add_labels", json!({})).await;

    let report = report::decode(
        Sent::write(1),
        report::Answer::http(answer.status, answer.text.as_bytes()),
    );

    assert_eq!(answer.structured()["result"], json!(["a"]));
    let Verdict::Completed(output) = report.verdict() else {
        panic!("{report}")
    };
    assert_eq!(
        (output.json::<Value>().unwrap(), output.content().len()),
        (json!(["a"]), 1)
    );
    assert_eq!(
        report.note().unwrap().parse::<Value>().unwrap(),
        answer.note()
    );
    assert!(report.for_model().contains("ETag") && !report.for_model().contains(r#""result""#));
}

#[tokio::test]
async fn coverage_holds_an_answer_to_its_output_strictly() {
    for (body, fault) in [
        (r#"{"issues":[{"id":1,"added_later":1}],"next":null}"#, None),
        (r#"{"issues":[{"id":1}]}"#, Some("`/next` is required")),
        (
            r#"{"issues":[{"id":0}],"next":null}"#,
            Some("`/issues/0/id` must be at least 1"),
        ),
        (
            r#"{"issues":[{"id":1,"state":"triaged"}],"next":null}"#,
            Some("`/issues/0/state` must be"),
        ),
        (
            r#"{"issues":[{"id":1,"body":2}],"next":null}"#,
            Some("another type at `/issues/0/body`"),
        ),
        ("[]", Some("it has no body of that type")),
    ] {
        let coverage = Coverage::new(&tools(body).await.read_only()).bearer("any");

        let findings = coverage
            .public("list_issues")
            .public("export")
            .public("find_order")
            .public("tail_log")
            .check()
            .await
            .unwrap_err();

        let about_output: Vec<_> = findings
            .iter()
            .filter(|finding| {
                finding.contains("`list_issues`") && finding.contains("does not fit `output`")
            })
            .collect();
        assert_eq!(
            about_output.len(),
            usize::from(fault.is_some()),
            "{findings}"
        );
        assert!(
            about_output
                .iter()
                .zip(fault)
                .all(|(finding, fault)| finding.contains(fault)),
            "{findings}"
        );
    }
}
