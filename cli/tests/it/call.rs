use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};

const HOSTILE: &str = "a\x1b]0;title\x07\r\u{9b}2J\x7f\u{202e}z";

struct Server {
    url: String,
    calls: Arc<Mutex<Vec<String>>>,
}

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

fn answer(request: &Value) -> Response {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let image = |data: &str| json!({ "type": "image", "mimeType": "image/png", "data": data });
    let keyed = json!({ "toolroute/tool": { "sensitivity": "write", "approval": "required", "operationKey": true } });
    let result = match request["params"]["name"]
        .as_str()
        .or(request["method"].as_str())
        .unwrap()
    {
        "server/discover" => json!({ "supportedVersions": ["2026-07-28"] }),
        "tools/list" => json!({ "tools": [
            { "name": "look", "description": "Look.\nAt length.", "annotations": { "readOnlyHint": true } },
            { "name": "send", "description": "Send.", "_meta": keyed },
            { "name": "odd\x1b", "description": HOSTILE },
        ] }),
        "look" => json!({ "content": [text(r#"{"id":123456789012345678901234567890}"#)] }),
        "draw" => {
            json!({ "content": [image("iVBORw=="), text(r#"{"mimeType":"image/png","size":4}"#), image("AAE=")] })
        }
        "refuse" => json!({ "isError": true, "content": [text(r#"{"code":"not_found"}"#)] }),
        "shout" => json!({ "content": [
            text(HOSTILE),
            text(&format!("[\r{}]", json!(HOSTILE))),
            { "type": HOSTILE },
            { "type": "image", "mimeType": HOSTILE, "data": "" },
        ] }),
        "curse" => {
            let data = json!({ "violations": [{ "pointer": HOSTILE, "message": HOSTILE }] });
            let error = json!({ "code": -32602, "message": HOSTILE, "data": data });
            return Json(json!({ "jsonrpc": "2.0", "id": request["id"], "error": error }))
                .into_response();
        }
        _ => return (StatusCode::BAD_GATEWAY, "<html>Bad gateway</html>").into_response(),
    };
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })).into_response()
}

impl Server {
    fn start() -> Self {
        Self::answering(answer)
    }

    fn answering(answer: fn(&Value) -> Response) -> Self {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let seen = calls.clone();
        let router = Router::new().fallback(async move |headers: HeaderMap, body: String| {
            if headers
                .get("authorization")
                .is_none_or(|value| value != "Bearer s3cret")
            {
                return StatusCode::UNAUTHORIZED.into_response();
            }
            let request: Value = serde_json::from_str(&body).unwrap();
            if request["method"] == "tools/call" {
                seen.lock().unwrap().push(body);
            }
            answer(&request)
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        std::thread::spawn(move || runtime.block_on(async { axum::serve(listener, router).await }));
        Self { url, calls }
    }

    fn run_as(&self, token: &str, arguments: &[&str]) -> Run {
        let output = Command::new(env!("CARGO_BIN_EXE_toolroute"))
            .args(["call", &self.url])
            .args(arguments)
            .env("TOOLROUTE_TOKEN", token)
            .output()
            .unwrap();
        Run {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.run_as("s3cret", arguments)
    }

    fn calls(&self) -> Vec<String> {
        self.calls.lock().unwrap().clone()
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[test]
fn without_a_tool_it_lists_them() {
    let server = Server::start();
    let run = server.run(&[]);
    assert_eq!(run.code, 0);
    assert_eq!(
        run.stdout.lines().take(3).collect::<Vec<_>>(),
        [
            "tool       kind                  description",
            "look       read                  Look.",
            "send       write, key, approval  Send.",
        ]
    );
    assert_eq!(
        server.run(&["--json"]).json()["tools"][2]["description"],
        HOSTILE
    );
}

#[test]
fn the_exit_code_follows_the_outcome() {
    let server = Server::start();
    for (token, tool, outcome, code) in [
        ("s3cret", "look", "completed", 0),
        ("s3cret", "curse", "rejected", 1),
        ("wrong", "look", "rejected", 1),
        ("s3cret", "refuse", "failed", 1),
        ("s3cret", "post", "uncertain", 3),
    ] {
        let run = server.run_as(token, &[tool]);
        assert_eq!(
            (run.code, run.stdout.split(':').next()),
            (code, Some(outcome))
        );
        let run = server.run_as(token, &[tool, "--json"]);
        assert_eq!((run.code, &run.json()["outcome"]), (code, &json!(outcome)));
    }
    assert_eq!(
        server.run_as("", &[]).stderr,
        "help: set TOOLROUTE_TOKEN to your API key\n"
    );
}

#[test]
fn an_uncertain_call_shows_its_key_and_how_to_retry() {
    let server = Server::start();
    let first = server.run(&["send", r#"{"to":"a"}"#]);
    let key = first
        .stderr
        .trim()
        .strip_prefix("sending with --key ")
        .unwrap();
    assert_eq!(first.code, 3);
    assert!(
        first
            .stdout
            .contains(&format!("Run the same command with `--key {key}`"))
    );

    let second = server.run(&["send", r#"{"to":"a"}"#, "--key", key, "--json"]);
    assert_eq!(second.json()["operationKey"], key);
    let [one, two] = &server.calls()[..] else {
        panic!()
    };
    assert!(one == two && one.contains(key));

    let refused = server.run_as("expired", &["send", r#"{"to":"a"}"#, "--key", key]);
    assert!(refused.stdout.contains("it still is"), "{}", refused.stdout);
    assert!(server.run(&["post"]).stdout.contains("retry: Not safe"));
}

#[test]
fn a_tool_that_may_need_a_key_is_not_called_when_the_list_fails() {
    let server = Server::answering(|request| match request["method"].as_str() {
        Some("tools/list") => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        _ => answer(request),
    });

    let run = server.run(&["send", r#"{"to":"a"}"#]);

    assert_eq!((run.code, server.calls().len()), (1, 0));
    assert!(
        run.stdout.contains("The call was not sent."),
        "{}",
        run.stdout
    );
    assert!(
        run.stderr.contains("did not list its tools"),
        "{}",
        run.stderr
    );
}

#[test]
fn numbers_go_and_return_digit_for_digit() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let file = folder.path().join("arguments.json");
    std::fs::write(
        &file,
        "\u{feff}{\r\n\"n\": 987654321098765432109876543210}\r\n",
    )
    .unwrap();
    let source = format!("@{}", file.display());
    for format in [&["look", &source][..], &["look", &source, "--json"]] {
        assert!(
            server
                .run(format)
                .stdout
                .contains(r#"{"id":123456789012345678901234567890}"#)
        );
    }
    assert!(server.calls()[0].contains("987654321098765432109876543210"));
}

#[test]
fn media_is_saved_and_not_printed() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let file = folder.path().join("out.png");
    let save = |tool| server.run(&[tool, "--save", file.to_str().unwrap()]);

    assert!(save("look").stderr.contains("no media") && !file.exists());
    let run = save("draw");
    assert_eq!(run.code, 0);
    assert!(run.stdout.contains("[image/png, 4 bytes, saved to ") && !run.stdout.contains("iVBOR"));
    assert_eq!(
        std::fs::read(folder.path().join("out-2.png")).unwrap(),
        [0, 1]
    );
    assert_eq!(save("refuse").code, 1);
    assert_eq!(std::fs::read(&file).unwrap(), b"\x89PNG");
    assert!(
        save("draw").stderr.contains("the call completed, but"),
        "out-2.png was never named"
    );
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let server = Server::start();
    for arguments in [&[][..], &["shout"], &["curse"]] {
        for format in [&[][..], &["--json"]] {
            let run = server.run(&[arguments, format].concat());
            let all = run.stdout + &run.stderr;
            assert!(all.contains("\\u001b"), "{all:?}");
            assert!(
                all.chars()
                    .all(|c| c == '\n' || c == ' ' || c.is_ascii_graphic()),
                "{all:?}"
            );
        }
    }
    assert_eq!(
        server.run(&["shout", "--json"]).json()["content"][0]["text"],
        HOSTILE
    );
}

#[test]
fn a_wrong_command_line_sends_no_call() {
    let server = Server::start();
    for (arguments, message) in [
        (&["send", "{to: a}"][..], "not JSON"),
        (&["send", "[1]"], "must be a JSON object, not an array"),
        (&["send", "@missing.json"], "cannot read missing.json"),
        (
            &["send", r#"{"operation_key":"a"}"#, "--key", "b"],
            "differ",
        ),
        (&["draw", "--save", "missing/out.png"], "cannot be written"),
        (&["look", "--timeout", "0"], "above 0"),
    ] {
        let run = server.run(arguments);
        assert_eq!((run.code, &*run.stdout), (2, ""), "{arguments:?}");
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
    assert!(server.calls().is_empty());
}

#[test]
fn a_call_that_needs_approval_shows_the_address_and_can_wait() {
    static TRIES: Mutex<usize> = Mutex::new(0);
    let server = Server::answering(|request| {
        if request["method"] != "tools/call" {
            return answer(request);
        }
        let mut tries = TRIES.lock().unwrap();
        *tries += 1;
        let waiting = json!({ "code": "approval_required", "approval_url": "https://pay.test/a1" });
        let result = match *tries {
            1 | 2 => json!({
                "isError": true,
                "content": [{ "type": "text", "text": waiting.to_string() }],
                "_meta": { "toolroute/result": { "outcome": "rejected", "status": 403, "code": "approval_required" } },
            }),
            _ => json!({ "content": [] }),
        };
        Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })).into_response()
    });

    let (at_once, patient) = (server.run(&["send"]), server.run(&["send", "--wait", "60"]));

    assert_eq!(
        (at_once.code, patient.code, server.calls().len()),
        (1, 0, 3)
    );
    for run in [at_once, patient] {
        assert_eq!(
            run.stderr.matches("https://pay.test/a1").count(),
            1,
            "{}",
            run.stderr
        );
    }
}
