//! The OpenAPI document that the mailroom serves, and public tools that are given it.

use std::path::Path;
use std::process::{Command, Output};

use axum::http::StatusCode;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Mailroom, Server, command, database_url, seed_by_command};

const DOCUMENT: &str = include_str!("../../../generated/openapi.json");

#[tokio::test]
async fn the_document_is_served_to_anyone() {
    let mailroom = Mailroom::new().await;

    let answer = mailroom.rest("GET /openapi.json", "", Value::Null).await;

    assert_eq!(
        answer,
        (StatusCode::OK, serde_json::from_str(DOCUMENT).unwrap())
    );
}

#[test]
fn the_manuals_lines_are_the_mailrooms() {
    let without_spaces = |text: &str| String::from_iter(text.split_whitespace());
    let source = without_spaces(include_str!("../../src/lib.rs"));
    let blocks = include_str!("../../../docs/command.md")
        .split("```rust,ignore")
        .skip(1);
    let excerpts =
        Vec::from_iter(blocks.map(|block| without_spaces(block.split("```").next().unwrap())));

    assert_eq!(excerpts.len(), 2);
    assert!(
        excerpts.iter().all(|own| source.contains(own)),
        "{excerpts:?}"
    );
}

/// Runs a program of the environment that has Schemathesis and the generator, in `folder`.
fn program(name: &str, folder: &TempDir) -> Command {
    let programs = std::env::var_os("TOOLROUTE_API_TOOLS").expect("run scripts/test-outside.sh");
    let mut command = Command::new(Path::new(&programs).join(name));
    command.current_dir(folder).env("NO_PROXY", "127.0.0.1");
    command
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{stdout}{stderr}");
    stdout
}

#[test]
#[ignore = "needs openapi-python-client"]
fn a_generated_client_sends_a_message() {
    let folder = TempDir::new().unwrap();
    let mut seed = seed_by_command(&database_url(&folder));
    let server = Server::start(command(&database_url(&folder)));
    seed["url"] = server.url.clone().into();
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/interop/clients/test_generated.py"
    );

    let seen = output_of(
        program("python", &folder)
            .arg(script)
            .env("MAILROOM", seed.to_string()),
    );

    assert_eq!(
        serde_json::from_str::<Value>(&seen).unwrap(),
        json!({ "subject": "Grüße", "replayed": "true", "refusals": ["operation_key_reused", "approval_required"] })
    );
}

#[test]
#[ignore = "needs Schemathesis"]
fn schemathesis_gets_no_server_error_and_no_answer_that_disagrees_with_the_document() {
    let folder = TempDir::new().unwrap();
    let seed = seed_by_command(&database_url(&folder));
    let mut mailroom = command(&database_url(&folder));
    mailroom.env("RUST_LOG", "error");
    let server = Server::start(mailroom);
    // The document admits any error of an API's own. The mailroom's are held to toolroute's form.
    let mut document: Value = serde_json::from_str(DOCUMENT).unwrap();
    let content = &mut document["components"]["responses"]["Error"]["content"];
    *content = json!({ "application/json": { "schema": content["application/json"]["schema"]["anyOf"][0] } });
    std::fs::write(folder.path().join("openapi.json"), document.to_string()).unwrap();
    let settings = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/interop/schemathesis.toml"
    );
    let text = |name: &str| seed[name].as_str().unwrap();
    // The agent's deletions wait for a person. Another key's would take the inbox away.
    let keeps_inbox = ["--exclude-method", "DELETE"];
    let mut runs = vec![
        ("agent_key", &[][..], 19),
        ("workspace_key", &keeps_inbox, 18),
    ];
    let mut examples = "10";
    if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        runs.extend([
            ("project_key", &keeps_inbox[..], 18),
            ("inbox_key", &keeps_inbox, 18),
        ]);
        examples = "200";
    }

    for (key, filter, operations) in runs {
        let authorization = format!("Authorization: Bearer {}", text(key));
        let report = output_of(
            program("schemathesis", &folder)
                .envs([
                    ("INBOX_ID", text("inbox_id")),
                    ("PROJECT_ID", text("project_id")),
                ])
                .args([
                    "--config-file",
                    settings,
                    "run",
                    "openapi.json",
                    "--url",
                    &server.url,
                ])
                .args(["--header", &authorization])
                .args([
                    "--phases",
                    "coverage,fuzzing",
                    "--max-examples",
                    examples,
                    "--seed",
                    "1",
                ])
                .args(["--max-redirects", "0", "--generation-database", "none"])
                .args(filter),
        );

        println!("{report}");
        assert!(
            report.contains(&format!("Tested: {operations}\n")),
            "{report}"
        );
    }
}
