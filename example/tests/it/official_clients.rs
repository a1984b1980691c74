//! The official Python and TypeScript clients, against the running server.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{PNG, Server, command, database_url, seed_by_command};

/// Runs a script of `tests/interop/clients`, which reports what its SDK showed it.
fn check(interpreter_variable: &str, script: &str, arguments: &[&str], revision: &str) {
    let interpreter = std::env::var(interpreter_variable).expect("run scripts/test-outside.sh");
    let folder = TempDir::new().unwrap();
    let mut seed = seed_by_command(&database_url(&folder));
    let server = Server::start(command(&database_url(&folder)));
    (seed["url"], seed["png"]) = (format!("{}/mcp", server.url).into(), PNG.into());
    let script = format!(
        "{}/../tests/interop/clients/{script}",
        env!("CARGO_MANIFEST_DIR")
    );

    let output = Command::new(interpreter)
        .arg(script)
        .args(arguments)
        .env("MAILROOM", seed.to_string())
        .output()
        .unwrap();

    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    let tools: Vec<_> = mailroom::catalog::OPERATIONS
        .iter()
        .map(|operation| operation.name())
        .collect();
    let expected = json!({
        "revision": revision,
        "tools": tools,
        "subject": "Grüße",
        "text": "Line one\n\"two\" 🙂",
        "image": { "type": "image", "mimeType": "image/png", "data": PNG },
        "tool_error": { "isError": true, "code": "not_found", "outcome": "rejected" },
        "invalid_arguments": -32602,
        "unknown_tool": -32601,
    });
    assert_eq!(seen, expected);
}

#[test]
#[ignore = "needs the Python SDK"]
fn python_1() {
    check(
        "TOOLROUTE_PYTHON_MCP1",
        "test_mailroom.py",
        &["1"],
        "2025-11-25",
    );
}

#[test]
#[ignore = "needs the Python SDK"]
fn python_2() {
    check(
        "TOOLROUTE_PYTHON_MCP2",
        "test_mailroom.py",
        &["2"],
        "2026-07-28",
    );
}

#[test]
#[ignore = "needs the TypeScript SDK"]
fn typescript_1() {
    check("TOOLROUTE_NODE", "mailroom.test.js", &["1"], "2025-11-25");
}

#[test]
#[ignore = "needs the TypeScript SDK"]
fn typescript_2() {
    check("TOOLROUTE_NODE", "mailroom.test.js", &["2"], "2026-07-28");
}
