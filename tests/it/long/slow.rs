//! A slow call is answered over SSE, with progress. A quick one is answered as JSON.

use axum::body::Body;
use axum::extract::Request;
use tower::ServiceExt;

use super::*;
use crate::support::results;

const BOTH: &str = "application/json, text/event-stream";

fn scan(tenths: u64, token: Value, accept: &str) -> Request {
    let params = json!({ "name": "rescan", "arguments": { "tenths": tenths }, "_meta": { "progressToken": token } });
    with(
        rpc(REVISIONS[2], "tools/call", params),
        &[("accept", accept)],
    )
}

fn messages(answer: &Answer) -> Vec<Value> {
    assert_eq!(answer.headers["content-type"], "text/event-stream");
    let data = answer
        .text
        .lines()
        .filter_map(|line| line.strip_prefix("data: "));
    data.map(|json| json.parse().unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_slow_call_has_its_own_time_and_rising_progress_before_its_result() {
    let app = Api::default().app(None).await;

    let mut messages = messages(&send(&app, scan(340, json!("t"), BOTH)).await);

    assert_eq!(
        messages.pop().unwrap()["result"]["_meta"]["toolroute/result"]["outcome"],
        "completed"
    );
    assert_eq!(
        messages.last().unwrap(),
        &json!({ "jsonrpc": "2.0", "method": "notifications/progress", "params": { "progressToken": "t", "progress": 340, "total": 340, "message": "Scanning\nfolders" } })
    );
    let done = Vec::from_iter(
        messages
            .iter()
            .map(|message| message["params"]["progress"].as_u64().unwrap()),
    );
    assert!(
        done.is_sorted_by(|a, b| a < b) && (100..=170).contains(&done.len()),
        "{done:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn without_a_token_the_stream_is_only_kept_alive() {
    let answer = send(
        &Api::default().app(None).await,
        scan(450, Value::Null, BOTH),
    )
    .await;

    assert_eq!(
        (
            messages(&answer).len(),
            answer.text.matches(":\n\n").count()
        ),
        (1, 15)
    );
}

#[tokio::test(start_paused = true)]
async fn a_quick_call_and_a_client_that_names_no_stream_get_json() {
    let app = Api::default().app(None).await;
    for (tenths, accept) in [
        (15, BOTH),
        (50, "application/json"),
        (50, "*/*"),
        (50, "application/json, text/event-stream;q=0"),
    ] {
        let answer = send(&app, scan(tenths, json!(1), accept)).await;

        assert_eq!(answer.facts()["outcome"], "completed", "{accept}");
    }
}

#[tokio::test(start_paused = true)]
async fn past_its_own_time_a_write_is_uncertain() {
    let answer = send(
        &Api::default().app(None).await,
        scan(3100, Value::Null, "*/*"),
    )
    .await;

    assert_eq!(answer.facts()["outcome"], "uncertain");
}

#[tokio::test(start_paused = true)]
async fn a_job_reports_progress_too() {
    let params = json!({ "name": "start_report", "arguments": { "project": "p", "milliseconds": 20_000 }, "_meta": { "progressToken": 7 } });
    let request = with(rpc(REVISIONS[2], "tools/call", params), &[("accept", BOTH)]);

    let messages = messages(&send(&Api::default().app(None).await, request).await);

    assert!(
        messages.len() > 4
            && messages[1]["params"]["message"]
                .as_str()
                .unwrap()
                .starts_with("The job has been running")
    );
}

#[tokio::test(start_paused = true)]
async fn a_write_runs_on_when_its_client_stops_reading_or_leaves() {
    let api = Api::default();
    let app = api.app(None).await;

    let _unread = app.clone().oneshot(scan(50, json!(1), BOTH)).await.unwrap();
    drop(app.oneshot(scan(50, json!(1), BOTH)).await.unwrap());
    sleep(Duration::from_secs(6)).await;

    assert_eq!(api.data().effects, ["scanned"; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_stranger_gets_a_401_however_slowly_the_api_refuses() {
    let refuse = async |_: Request, _: axum::middleware::Next| {
        sleep(Duration::from_secs(5)).await;
        StatusCode::UNAUTHORIZED
    };
    let finish = |api: Router| {
        api.route("/me", axum::routing::get(()))
            .layer(axum::middleware::from_fn(refuse))
    };
    let (_, tools) = results::api_and_tools(finish, |_| ()).await;
    let request = with(
        rpc(REVISIONS[2], "tools/call", json!({ "name": "export" })),
        &[("accept", BOTH)],
    );

    let answer = send(&Mcp::new(tools).mount("/mcp", Router::new()), request).await;

    assert_eq!(answer.status, StatusCode::UNAUTHORIZED);
}

#[tokio::test(start_paused = true)]
async fn over_rest_progress_does_nothing() {
    let request = Request::post("/rescan")
        .body(Body::from(r#"{"tenths":30}"#))
        .unwrap();
    let request = with(
        request,
        &[
            ("authorization", "Bearer ann"),
            ("content-type", "application/json"),
            ("accept", BOTH),
        ],
    );

    assert_eq!(
        send(&Api::default().app(None).await, request).await.json,
        json!({ "scanned": true })
    );
}
