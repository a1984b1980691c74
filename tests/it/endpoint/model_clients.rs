//! Other people's clients and agent frameworks, against an API that answers badly.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use fastrand::Rng;
use serde_json::{Value, json};
use toolroute::Mcp;
use toolroute_corpus::count;

use crate::support::results::{JPEG, tools_with};
use crate::support::{MODERN, REVISIONS, listen, outside};

/// Runs a script of `tests/interop/clients` against `app`, and gives what it printed.
pub async fn run(interpreter: &str, script: &str, arguments: &[&str], app: Router) -> Value {
    let mut command = std::process::Command::new(outside(interpreter));
    // Any words before the script's name are options of the interpreter.
    let (options, script) = script.rsplit_once(' ').unwrap_or(("", script));
    command.args(options.split_whitespace()).arg(format!(
        "{}/interop/clients/{script}",
        env!("CARGO_MANIFEST_DIR")
    ));
    command
        .arg(format!("http://{}/mcp", listen(app).await))
        .args(arguments);
    let output = tokio::task::spawn_blocking(move || command.output())
        .await
        .unwrap()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Makes a client settle on an older revision, as an older server would.
async fn offer_only(
    State(revision): State<&'static str>,
    request: Request,
    next: Next,
) -> Response {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let mut message: Value = serde_json::from_slice(&body).unwrap_or_default();
    match message["method"].as_str() {
        Some("server/discover") if revision != MODERN => {
            let error = json!({ "code": -32601, "message": "No such method." });
            return axum::Json(json!({ "jsonrpc": "2.0", "id": message["id"], "error": error }))
                .into_response();
        }
        Some("initialize") => message["params"]["protocolVersion"] = revision.into(),
        _ => {}
    }
    next.run(Request::from_parts(head, message.to_string().into()))
        .await
}

const KINDS: usize = 10;

/// Each kind of answer that needs no `output`, with what a model must be shown of it.
fn answer_of_kind(kind: usize) -> (Response, &'static str) {
    let typed =
        |media_type, body: &[u8]| ([("content-type", media_type)], body.to_vec()).into_response();
    match kind % KINDS {
        0 => (typed("image/png", JPEG), "image/jpeg"),
        1 => (typed("audio/wav", b"RIFF\xff"), "audio/wav"),
        2 => (typed("application/pdf", b"%PDF\xff"), "application/pdf"),
        3 => (
            typed("text/csv; charset=iso-8859-1", b"name\ncaf\xe9"),
            "caf",
        ),
        4 => (
            typed("application/json", br#"{"id":725000000000000123}"#),
            "725000000000000123",
        ),
        5 => (typed("text/plain", &b"word ".repeat(50_000)), "was cut"),
        6 => (StatusCode::NO_CONTENT.into_response(), "204"),
        7 => (
            (StatusCode::NOT_FOUND, r#"{"code":"gone"}"#).into_response(),
            "gone",
        ),
        8 => (
            (StatusCode::BAD_GATEWAY, "<br>".repeat(300_000)).into_response(),
            "was cut",
        ),
        _ => (
            (StatusCode::INTERNAL_SERVER_ERROR, vec![0xff_u8]).into_response(),
            "is not text",
        ),
    }
}

/// Answers `export` with each kind in turn, and anything else as `other` does.
fn each_kind_or(other: impl Fn(Request) -> Response) -> impl Fn(Request) -> Response {
    let next = AtomicUsize::new(0);
    move |request| match request.uri().path() {
        "/export" => answer_of_kind(next.fetch_add(1, Ordering::SeqCst)).0,
        _ => other(request),
    }
}

fn assert_each_kind_was_shown(shown: &[Value]) {
    assert_eq!(shown.len(), KINDS);
    for (kind, shown) in shown.iter().map(Value::to_string).enumerate() {
        assert!(shown.contains(answer_of_kind(kind).1), "{kind}: {shown}");
        assert!(
            !shown.contains("JVBER") && !shown.contains("UklGR"),
            "base64 in {shown}"
        );
    }
}

/// A success that does not fit `output`, in one of many ways.
fn bad_answer(rng: &mut Rng) -> Response {
    let deep = format!("{}{}", "[".repeat(2_000), "]".repeat(2_000));
    let (long_number, long_text) = ("9".repeat(5_000), format!("{:?}", "é".repeat(3_000)));
    let values = [
        "null",
        "true",
        "7",
        "7.5",
        "1e999",
        r#""7""#,
        r#""\ud800""#,
        "[]",
        r#"["a",1,null]"#,
        "{}",
        r#"{"name":1,"kind":"paid","cents":"x"}"#,
        r#"[{"replies":[{"replies":1}]}]"#,
        &deep,
        &long_number,
        &long_text,
    ];
    let names = [
        "id", "score", "created", "labels", "author", "comments", "extra", "event", "_note",
        "result",
    ];
    let body = match rng.u8(..12) {
        0 => return StatusCode::NO_CONTENT.into_response(),
        1 => return axum::response::Html("<h1>Saved</h1>").into_response(),
        2 => return vec![0xff_u8, 0xfe].into_response(),
        3 => json!({ "id": 1, "labels": vec!["label"; 1 << 20] }).to_string(),
        4 => json!(vec!["label"; 5_000]).to_string(),
        5 | 6 => rng.choice(values).unwrap().to_owned(),
        _ => {
            let members = (0..rng.usize(..8)).map(|_| {
                format!(
                    "{:?}:{}",
                    rng.choice(names).unwrap(),
                    rng.choice(values).unwrap()
                )
            });
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
    };
    ([("content-type", "application/json")], body).into_response()
}

async fn throws_on_no_answer(interpreter: &str, script: &str, major: &str) {
    let calls = count(40, 1_000);
    // Version 1 of each SDK does not speak the newest revision.
    for revision in REVISIONS
        .into_iter()
        .filter(|&revision| major == "2" || revision != MODERN)
    {
        let rng = Arc::new(Mutex::new(Rng::with_seed(
            revision.bytes().map(u64::from).sum(),
        )));
        let answer = each_kind_or(move |request| match request.uri().path() {
            "/issues" if request.method() == "GET" => {
                (StatusCode::CONFLICT, r#"{"ssn":1}"#).into_response()
            }
            _ => bad_answer(&mut rng.lock().unwrap()),
        });
        let tools = tools_with(|api| api, answer).await;
        let app = Router::new().route_service("/mcp", Mcp::for_models(tools));
        let app = app.layer(from_fn_with_state(revision, offer_only));

        let mut seen = run(interpreter, script, &[major, &calls.to_string()], app).await;

        let kinds = seen.as_object_mut().unwrap().remove("kinds").unwrap();
        assert_each_kind_was_shown(kinds.as_array().unwrap());
        let has_output = usize::from(revision != REVISIONS[0]);
        assert_eq!(
            seen,
            json!({ "revision": revision, "with_schema": 5 * has_output, "completed": calls, "structured": calls * has_output })
        );
    }
}

#[tokio::test]
#[ignore = "needs the Python SDKs"]
async fn no_answer_makes_a_python_client_throw() {
    throws_on_no_answer("TOOLROUTE_PYTHON_MCP1", "test_outputs.py", "1").await;
    throws_on_no_answer("TOOLROUTE_PYTHON_MCP2", "test_outputs.py", "2").await;
}

#[tokio::test]
#[ignore = "needs the TypeScript SDKs"]
async fn no_answer_makes_a_typescript_client_throw() {
    throws_on_no_answer("TOOLROUTE_NODE", "outputs.test.js", "1").await;
    throws_on_no_answer("TOOLROUTE_NODE", "outputs.test.js", "2").await;
}

#[tokio::test]
#[ignore = "needs the TypeScript SDKs"]
async fn the_validator_that_the_manual_names_works_where_no_code_can_be_generated() {
    let script = "--disallow-code-generation-from-strings outputs.test.js";
    throws_on_no_answer("TOOLROUTE_NODE", script, "1").await;
    throws_on_no_answer("TOOLROUTE_NODE", script, "2").await;
}

#[tokio::test]
#[ignore = "needs LangChain and the OpenAI Agents SDK"]
async fn a_frameworks_model_reads_a_violation_an_uncertain_write_and_each_kind_of_result() {
    for framework in ["langchain", "openai-agents"] {
        let answer = |request: Request| match request.uri().query() {
            Some(query) => json!({ "issues": [], "next": query })
                .to_string()
                .into_response(),
            None => (StatusCode::BAD_GATEWAY, "try again").into_response(),
        };
        let app = Router::new().route_service(
            "/mcp",
            Mcp::for_models(tools_with(|api| api, each_kind_or(answer)).await),
        );

        let shown = run(
            "TOOLROUTE_PYTHON_FRAMEWORKS",
            "test_frameworks.py",
            &[framework],
            app,
        )
        .await;

        assert_each_kind_was_shown(&shown.as_array().unwrap()[3..]);
        let shown = |turn: usize| shown[turn].as_str().unwrap();
        assert!(
            shown(0).contains("must be at most 100"),
            "{framework}: {}",
            shown(0)
        );
        assert!(shown(1).contains("limit=100&"), "{framework}: {}", shown(1));
        assert!(
            shown(2).contains("try again") && shown(2).contains("may have taken effect"),
            "{framework}: {}",
            shown(2)
        );
    }
}
