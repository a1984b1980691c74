//! Each limit, and what happens to a call whose caller has gone. Time is tokio's paused clock.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use futures_util::{FutureExt, stream};
use serde_json::json;
use tokio::time::sleep;
use toolroute::Mcp;

use crate::support::scripted::{Scripted, mount};
use crate::support::{call, post, send, with};

const MINUTE: Duration = Duration::from_secs(60);

fn endless(chunk: &'static str) -> Body {
    Body::from_stream(stream::repeat(Ok::<_, Infallible>(Bytes::from(chunk))))
}

/// An API whose handler takes a minute, and the number of calls that it finished.
fn slow() -> (Scripted, impl Fn() -> usize) {
    let finished = Arc::new(AtomicUsize::new(0));
    let counter = finished.clone();
    let api = Scripted::new(move |_| {
        let counter = counter.clone();
        sleep(MINUTE).map(move |()| counter.fetch_add(1, Ordering::SeqCst).to_string())
    });
    (api, move || finished.load(Ordering::SeqCst))
}

#[tokio::test(start_paused = true)]
async fn requests_are_limited_in_size_time_and_number() {
    let api = Scripted::ok();
    let app = mount(
        Mcp::new(api.tools().await)
            .max_request_bytes(200)
            .max_batch_size(2)
            .request_timeout(MINUTE),
    );
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let stalled = Body::from_stream(stream::pending::<Result<Bytes, Infallible>>());

    assert_eq!(send(&app, post(format!("{ping:200}"))).await.status, 200);
    assert_eq!(send(&app, post(format!("{ping:201}"))).await.status, 413);
    assert_eq!(send(&app, post(endless(" "))).await.status, 413);
    assert_eq!(send(&app, post(stalled)).await.status, 408);
    assert_eq!(
        send(&app, post(format!("[{ping},{ping}]"))).await.status,
        200
    );
    assert_eq!(
        send(&app, post(format!("[{ping},{ping},{ping}]")))
            .await
            .status,
        400
    );
}

#[tokio::test]
async fn nesting_has_a_setter_and_a_ceiling() {
    let api = Scripted::ok();
    let app = mount(Mcp::new(api.builder().max_nesting(2).await.unwrap()));

    assert_eq!(
        send(&app, call("read", r#"{"note":[[]]}"#))
            .await
            .violations(),
        [" nests deeper than 2 levels"]
    );
    assert!(api.builder().max_nesting(101).await.is_err());
}

#[tokio::test]
async fn an_endless_response_ends_and_keeps_its_outcome() {
    for (status, outcome) in [(200, "completed"), (400, "failed"), (500, "uncertain")] {
        let api =
            Scripted::answering(move || (StatusCode::from_u16(status).unwrap(), endless("data")));
        let app = mount(Mcp::new(
            api.builder().max_response_bytes(1000).await.unwrap(),
        ));

        let answer = send(&app, call("write", "{}")).await;

        assert_eq!(
            (
                &answer.facts()["outcome"],
                &answer.json["result"]["isError"]
            ),
            (&json!(outcome), &json!(status != 200))
        );
        assert!(
            answer
                .content()
                .contains("larger than the limit of 1000 bytes")
        );
    }
}

#[tokio::test]
async fn a_body_that_is_always_ready_and_empty_still_times_out() {
    let api = Scripted::answering(|| endless(""));
    let app = mount(Mcp::new(
        api.builder()
            .call_timeout(Duration::from_millis(20))
            .await
            .unwrap(),
    ));

    assert_eq!(
        send(&app, call("read", "{}")).await.facts()["code"],
        "operation_failed"
    );
}

#[tokio::test(start_paused = true)]
async fn when_time_is_up_a_read_stops_and_a_write_runs_on() {
    for (tool, outcome, ends) in [("read", "failed", 0), ("write", "uncertain", 1)] {
        let (api, finished) = slow();
        let tools = api.builder().call_timeout(MINUTE / 2).await.unwrap();

        let answer = send(&mount(Mcp::new(tools.clone())), call(tool, "{}")).await;

        assert_eq!(
            (answer.facts(), finished()),
            (
                &json!({ "outcome": outcome, "code": "operation_failed" }),
                0
            )
        );
        tools.drain().await;
        assert_eq!(finished(), ends);
    }
}

#[tokio::test(start_paused = true)]
async fn when_its_client_leaves_a_read_stops_and_a_write_runs_on() {
    for (tool, ends) in [("read", 0), ("write", 1), ("erase", 1)] {
        let (api, finished) = slow();
        let tools = api.builder().call_timeout(MINUTE * 2).await.unwrap();
        let app = mount(Mcp::new(tools.clone()));

        assert!(
            tokio::time::timeout(MINUTE / 2, send(&app, call(tool, "{}")))
                .await
                .is_err()
        );

        tools.read_only().drain().await;
        assert_eq!((api.runs(), finished()), (1, ends));
    }
}

#[tokio::test(start_paused = true)]
async fn one_call_too_many_is_rejected_until_another_ends() {
    let (api, _) = slow();
    let app = mount(Mcp::new(
        api.builder()
            .max_calls_in_flight(2)
            .call_timeout(MINUTE * 2)
            .await
            .unwrap(),
    ));

    let answers =
        futures_util::future::join_all([(); 3].map(|()| send(&app, call("write", "{}")))).await;

    assert_eq!(
        (answers[2].facts(), api.runs()),
        (
            &json!({ "outcome": "rejected", "code": "overloaded", "retryAfter": 1 }),
            2
        )
    );
    assert_eq!(
        send(&app, call("write", "{}")).await.facts()["outcome"],
        "completed"
    );
}

#[tokio::test]
async fn a_panic_costs_one_call() {
    let api = Scripted::new(async |request: axum::extract::Request| {
        tokio::task::yield_now().await;
        assert_eq!(request.uri(), "/usage", "the handler panics on purpose");
    });
    let app = mount(Mcp::new(
        api.builder().max_calls_in_flight(1).await.unwrap(),
    ));
    for (tool, outcome) in [
        ("read", "failed"),
        ("write", "uncertain"),
        ("usage", "completed"),
    ] {
        let answer = send(&app, call(tool, "{}")).await;

        assert_eq!(answer.facts()["outcome"], outcome);
        assert!(!answer.text.contains("on purpose"));
    }
}

#[tokio::test(start_paused = true)]
async fn one_credential_cannot_take_every_place() {
    for (header, prefixes) in [
        ("authorization", ["Bearer ", "Bearer Bearer "]),
        ("x-api-key", ["", ""]),
    ] {
        let (api, _) = slow();
        let builder = api
            .builder()
            .call_timeout(MINUTE * 2)
            .max_calls_in_flight(3);
        let tools = builder
            .credential_header(header)
            .max_calls_per_credential(2);
        let app = mount(Mcp::new(tools.await.unwrap()));
        let write = async |prefix: &str, key: &str| {
            let credential = [("authorization", ""), (header, &format!("{prefix}{key}"))];
            send(&app, with(call("write", "{}"), &credential))
                .await
                .facts()
                .clone()
        };

        let (first, second, third, other) = tokio::join!(
            biased;
            write(prefixes[0], "tenant-a"),
            write(prefixes[0], "tenant-a"),
            write(prefixes[1], "tenant-a"),
            write(prefixes[0], "tenant-b"),
        );

        assert_eq!(third["code"], "overloaded");
        for facts in [first, second, other, write(prefixes[0], "tenant-a").await] {
            assert_eq!(facts["outcome"], "completed");
        }
    }
}

fn batch_of(tool: &str, calls: usize) -> axum::extract::Request {
    let call = |id| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": tool } });
    post(serde_json::Value::from_iter((0..calls).map(call)).to_string())
}

#[tokio::test]
async fn a_batch_carries_no_more_than_one_calls_answer() {
    let api = Scripted::answering(|| "x".repeat(1_000_000));

    let answer = send(&api.app().await, batch_of("read", 32)).await;

    let is_whole = |response: &&serde_json::Value| {
        response["result"]["content"][0]["text"]
            .as_str()
            .unwrap()
            .len()
            == 1_000_000
    };
    let responses = answer.json.as_array().unwrap();
    assert_eq!(
        (responses.len(), responses.iter().filter(is_whole).count()),
        (32, 4)
    );
    assert!(answer.text.len() < 4 << 20);
    assert_eq!(api.runs(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_batch_takes_no_longer_than_one_call() {
    let (api, _) = slow();
    let app = mount(Mcp::new(
        api.builder().call_timeout(MINUTE * 3 / 2).await.unwrap(),
    ));
    let started = tokio::time::Instant::now();

    let answer = send(&app, batch_of("write", 32)).await;

    let outcome =
        |index: usize| &answer.json[index]["result"]["_meta"]["toolroute/result"]["outcome"];
    assert_eq!(
        [0, 1, 2, 31].map(outcome),
        ["completed", "uncertain", "rejected", "rejected"]
    );
    assert_eq!((api.runs(), started.elapsed().as_secs()), (2, 90));
}

#[tokio::test]
async fn a_refusal_of_the_credential_is_redacted_and_limited_like_any_answer() {
    let long: &str = format!(r#"{{"code":"{}"}}"#, "x".repeat(100)).leak();
    for (body, shown) in [
        (
            r#"{"code":"expired","secret":"s"}"#,
            r#"{"code":"expired"}"#,
        ),
        ("secret: s", ""),
        (long, ""),
    ] {
        for status in [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN] {
            let api = Scripted::answering(move || (status, [("www-authenticate", "Bearer")], body));
            let app = mount(Mcp::new(
                api.builder().max_response_bytes(100).await.unwrap(),
            ));

            let answer = send(&app, call("redacted", "{}")).await;

            assert_eq!((answer.status, answer.text.as_str()), (status, shown));
            let length = answer.headers.get("content-length");
            assert!(length.is_none_or(|length| *length == shown.len().to_string()));
        }
    }
}
