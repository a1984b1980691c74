//! `job`: a start is followed for a bounded time, and then handed to the caller as a call or a task.

use futures_util::future::join_all;

use super::*;
use crate::support::{MODERN, list, post};

const TASKS: &str = "io.modelcontextprotocol/tasks";

fn export(milliseconds: i64) -> Value {
    json!({ "project": "p", "milliseconds": milliseconds, "operation_key": "k" })
}

fn report(milliseconds: i64) -> Value {
    json!({ "project": "p", "milliseconds": milliseconds })
}

/// A request of a client that declares the Tasks extension.
async fn with_tasks(app: &Router, token: &str, method: &str, mut params: Value) -> Answer {
    let name = params["name"]
        .as_str()
        .or(params["taskId"].as_str())
        .unwrap_or_default()
        .to_owned();
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": { "extensions": { TASKS: {} } },
    });
    let request =
        post(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
    let bearer = format!("Bearer {token}");
    send(
        app,
        with(
            request,
            &[
                ("mcp-protocol-version", MODERN),
                ("mcp-method", method),
                ("mcp-name", &name),
                ("authorization", &bearer),
            ],
        ),
    )
    .await
}

#[tokio::test(start_paused = true)]
async fn the_result_is_the_last_status_in_the_statuss_output() {
    let api = Api::default();
    let app = api.app(None).await;

    let answer = call_as(&app, "ann", "start_export", export(2000)).await;

    assert_eq!(
        answer.structured(),
        &json!({ "id": "0", "state": "finished" })
    );
    assert_eq!(
        (&answer.facts()["outcome"], answer.note()),
        (&json!("completed"), Value::Null)
    );
    let pauses = Vec::from_iter(
        api.data()
            .questions
            .windows(2)
            .map(|pair| pair[1] - pair[0]),
    );
    assert!(
        (3..8).contains(&pauses.len()) && pauses.is_sorted(),
        "{pauses:?}"
    );
    let tools = send(&app, list()).await.json["result"]["tools"].take();
    let tool = |name: &str| {
        tools
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap()
    };
    assert_eq!(
        tool("start_export")["outputSchema"],
        tool("get_export")["outputSchema"]
    );
    assert_eq!(
        tool("get_export")["inputSchema"]["properties"]["wait"]["type"],
        "boolean"
    );
}

#[tokio::test(start_paused = true)]
async fn a_failed_job_is_an_error_and_an_absent_member_fits_no_condition() {
    let api = Api::default();
    let app = api.app(None).await;

    let failed = call_as(&app, "ann", "start_export", export(-1)).await;
    api.data().status = Some(|| Json(json!({ "id": "0" })).into_response());
    let unknown = call_as(&app, "ann", "start_export", export(0)).await;

    assert_eq!(
        [&failed.facts()["outcome"], &failed.facts()["code"]],
        ["failed", "job_failed"]
    );
    assert_eq!(failed.content(), r#"{"id":"0","state":"failed"}"#);
    assert!(unknown.advice().contains("still running"));
}

#[tokio::test(start_paused = true)]
async fn a_model_that_does_what_it_is_told_finishes_a_long_job_that_was_started_once() {
    let api = Api::default();
    let (app, began) = (api.app(None).await, Instant::now());

    let mut answer = call_as(&app, "ann", "start_report", report(150_000)).await;

    assert_eq!(began.elapsed().as_secs(), 25);
    assert!(
        answer
            .advice()
            .starts_with("The job has started and is still running. Do not start it again.")
    );
    assert_eq!(
        answer.note()["nextCall"],
        json!({ "tool": "get_report", "arguments": { "project": "p", "id": "0", "wait": true } })
    );
    let mut turns = 1;
    while let Value::Object(next) = &answer.note()["nextCall"] {
        answer = call_as(
            &app,
            "ann",
            next["tool"].as_str().unwrap(),
            next["arguments"].clone(),
        )
        .await;
        turns += 1;
    }
    assert!(
        answer.content().contains("finished") && turns == 6,
        "{turns}"
    );
    assert_eq!(api.data().jobs.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn without_wait_a_status_is_a_plain_call() {
    let api = Api::default();
    let app = api.app(None).await;
    call_as(&app, "ann", "start_export", export(60_000)).await;
    let began = Instant::now();

    for wait in [json!({}), json!({ "wait": false }), json!({ "wait": null })] {
        let mut arguments = wait;
        (arguments["project"], arguments["id"]) = ("p".into(), "0".into());
        assert_eq!(
            call_as(&app, "ann", "get_export", arguments).await.note(),
            Value::Null
        );
    }

    assert_eq!(began.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn a_status_that_cannot_be_read_never_makes_the_start_a_failure() {
    let statuses: [fn() -> Response; 5] = [
        || StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        || StatusCode::UNAUTHORIZED.into_response(),
        || StatusCode::NOT_FOUND.into_response(),
        || {
            (
                StatusCode::TOO_MANY_REQUESTS,
                [("retry-after", "18446744073709551615")],
            )
                .into_response()
        },
        || {
            Response::new(axum::body::Body::from_stream(
                futures_util::stream::pending::<Result<String, std::io::Error>>(),
            ))
        },
    ];
    for status in statuses {
        let api = Api::default();
        api.data().status = Some(status);
        let (app, began) = (api.app(None).await, Instant::now());

        let answer = call_as(&app, "ann", "start_export", export(0)).await;

        assert_eq!(
            (&answer.facts()["outcome"], answer.content()),
            (&json!("completed"), r#"{"export_id":0}"#)
        );
        assert!(
            answer.advice().contains("do not start it again") && began.elapsed().as_secs() <= 5
        );
        assert_eq!(
            answer.structured()["_note"]["nextCall"]["tool"],
            "get_export"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_respected() {
    let api = Api::default();
    api.data().status =
        Some(|| ([("retry-after", "10")], Json(json!({ "state": "running" }))).into_response());

    let answer = call_as(&api.app(None).await, "ann", "start_report", report(0)).await;

    assert_eq!(
        (api.data().questions.len(), &answer.note()["retryAfter"]),
        (3, &json!(10))
    );
}

#[tokio::test(start_paused = true)]
async fn a_status_that_hangs_holds_a_start_only_for_its_wait_whatever_its_timeout() {
    let (app, began) = (Api::default().app(None).await, Instant::now());

    let arguments = json!({ "project": "stuck", "milliseconds": 0 });
    let answer = call_as(&app, "ann", "start_report", arguments).await;

    assert_eq!(began.elapsed().as_secs(), 25, "{}", answer.text);
}

#[tokio::test(start_paused = true)]
async fn a_job_whose_status_may_be_read_later_is_a_task() {
    let unavailable: fn() -> Response = || StatusCode::SERVICE_UNAVAILABLE.into_response();
    let forbidden: fn() -> Response = || StatusCode::FORBIDDEN.into_response();
    for (status, result_type) in [(unavailable, "task"), (forbidden, "complete")] {
        let api = Api::default();
        api.data().status = Some(status);

        let params = json!({ "name": "start_export", "arguments": export(0) });
        let answer = with_tasks(&api.app(None).await, "ann", "tools/call", params).await;

        assert_eq!(answer.json["result"]["resultType"], result_type);
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_with_tasks_gets_one_that_any_replica_answers_and_no_other_tenant() {
    let api = Api::default();
    let (first, second) = (api.app(None).await, api.app(None).await);
    let discovered = with_tasks(&first, "ann", "server/discover", json!({})).await;
    assert_eq!(
        discovered.json["result"]["capabilities"]["extensions"],
        json!({ TASKS: {} })
    );

    let task = with_tasks(
        &first,
        "ann",
        "tools/call",
        json!({ "name": "start_export", "arguments": export(10_000) }),
    )
    .await
    .json["result"]
        .take();

    assert_eq!([&task["resultType"], &task["status"]], ["task", "working"]);
    let created: jiff::Timestamp = task["createdAt"].as_str().unwrap().parse().unwrap();
    assert!(jiff::Timestamp::now().duration_since(created).as_secs() < 600);
    let id = json!({ "taskId": task["taskId"] });
    let ask = async |token, method| with_tasks(&second, token, method, id.clone()).await;
    assert_eq!(
        ask("ann", "tasks/get").await.json["result"]["status"],
        "working"
    );
    assert_eq!(
        ask("ann", "tasks/cancel").await.json["result"],
        json!({ "resultType": "complete" })
    );
    sleep(Duration::from_secs(10)).await;
    let ended = ask("ann", "tasks/get").await.json["result"].take();
    assert_eq!(
        (&ended["status"], &ended["result"]["structuredContent"]),
        (
            &json!("completed"),
            &json!({ "id": "0", "state": "finished" })
        )
    );
    let made_up = with_tasks(&second, "bob", "tasks/get", json!({ "taskId": "W10" })).await;
    assert_eq!(made_up.code(), -32602);
    for method in ["tasks/get", "tasks/cancel", "tasks/update"] {
        assert_eq!(ask("bob", method).await.text, made_up.text);
        assert_eq!(
            ask("stranger", method).await.status,
            StatusCode::UNAUTHORIZED
        );
    }
    let undeclared = with(
        rpc(MODERN, "tasks/get", id.clone()),
        &[("mcp-name", task["taskId"].as_str().unwrap())],
    );
    assert_eq!(send(&second, undeclared).await.code(), -32021);
}

#[tokio::test]
async fn after_a_kill_another_replica_finds_the_job_and_starts_none() {
    let (api, folder) = (Api::default(), tempfile::tempdir().unwrap());
    let database = format!("sqlite:{}/ledger.db", folder.path().display());
    let first = Replica::start(&api, &database).await;
    let client = first.client();
    let mut action = client.action("start_export", &export(4000)).await.unwrap();
    let kill = async {
        until(|| !api.data().questions.is_empty()).await;
        drop(first);
    };

    let (lost, ()) = tokio::join!(client.send(&mut action), kill);
    let second = Replica::start(&api, &database).await;
    let found = second.client().send(&mut action).await.unwrap();

    assert_eq!(lost.unwrap().outcome(), Outcome::Uncertain);
    assert_eq!(
        found.into_output().unwrap().json::<Value>().unwrap()["state"],
        "finished"
    );
    assert_eq!(api.data().jobs.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn waiting_has_its_own_limit_and_holds_no_place_in_flight() {
    let api = Api::default();
    let tools = api
        .builder(None)
        .1
        .max_calls_in_flight(1)
        .max_waiting_jobs(1)
        .await
        .unwrap();
    let app = Mcp::for_models(tools).mount("/mcp", Router::new());
    let timed = async |token, tool, arguments| {
        let began = Instant::now();
        let answer = call_as(&app, token, tool, arguments).await;
        assert_eq!(answer.facts()["outcome"], "completed");
        began.elapsed().as_secs()
    };

    let times = tokio::join!(
        biased;
        timed("ann", "start_report", report(60_000)),
        timed("bob", "start_report", report(60_000)),
        timed("bob", "find_issue", json!({ "name": "LIF-1" })),
    );

    assert_eq!(times, (25, 0, 0));
}

#[tokio::test]
async fn a_client_that_leaves_frees_its_wait() {
    let api = Api::default();
    let tools = api.builder(None).1.max_waiting_jobs(1).await.unwrap();
    let app = Mcp::for_models(tools).mount("/mcp", Router::new());
    let url = format!("http://{}/mcp", crate::support::listen(app.clone()).await);
    // It leaves once before the stream has begun, and once after.
    for milliseconds in [1000, 2600] {
        let client = toolroute::client::Client::builder(&url)
            .bearer("ann")
            .timeout(Duration::from_millis(milliseconds));
        drop(
            client
                .build()
                .unwrap()
                .call("start_report", &report(600_000))
                .await,
        );

        let mut tries = 0..100;
        while !call_as(&app, "bob", "start_report", report(100))
            .await
            .content()
            .contains("finished")
        {
            tries.next().unwrap();
            sleep(Duration::from_millis(100)).await;
        }
    }
}

/// The test runs itself again, in a process that is refused more memory than this.
#[cfg(target_os = "linux")]
#[tokio::test(start_paused = true)]
async fn a_thousand_waiting_jobs_and_an_endless_stream_leave_room_for_other_calls() {
    if std::env::var_os("IS_CAPPED").is_none() {
        let mut capped = std::process::Command::new("sh");
        capped.args([
            "-c",
            r#"ulimit -d 200000 && exec "$0" a_thousand_waiting_jobs"#,
        ]);
        let output = capped
            .arg(std::env::current_exe().unwrap())
            .env("IS_CAPPED", "1")
            .output()
            .unwrap();
        return assert!(
            String::from_utf8_lossy(&output.stdout).contains(" 1 passed"),
            "{output:?}"
        );
    }
    let (app, began) = (Api::default().app(None).await, Instant::now());
    let jobs = join_all((0..1000).map(|_| call_as(&app, "ann", "start_report", report(20_000))));
    let others = async {
        sleep(Duration::from_secs(5)).await;
        let stream = super::streams::call_on_endless_stream("export").await;
        (
            stream,
            call_as(&app, "ann", "find_issue", json!({ "name": "LIF-1" })).await,
            began.elapsed(),
        )
    };

    let (jobs, (stream, found, time)) = tokio::join!(jobs, others);

    assert!(jobs.iter().all(|job| job.content().contains("finished")));
    assert_eq!(
        [&stream.facts()["outcome"], &found.facts()["outcome"]],
        ["completed"; 2]
    );
    assert_eq!(time.as_secs(), 5);
}
