//! The settings of docs/connect.md and of a first start, through MCP Inspector's command line.

use std::io::BufRead;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Server, command, database_url, seed_by_command};

const PAGE: &str = include_str!("../../../docs/connect.md");

/// The first code block under a heading of the page, for this server.
fn block(heading: &str, server: &Server) -> String {
    let section = PAGE.split_once(&format!("## {heading}\n")).unwrap().1;
    let block = section
        .split("```")
        .nth(1)
        .unwrap()
        .split_once('\n')
        .unwrap()
        .1;
    block.replace("http://127.0.0.1:3000", &server.url)
}

/// Runs a shell script where `npx` finds the installed packages, and gives the JSON values that it printed.
fn run(script: &str, key: &str, home: &TempDir) -> Vec<Value> {
    let node = std::env::var("TOOLROUTE_NODE").expect("run scripts/test-outside.sh");
    let programs = Path::new(&node).parent().unwrap().display().to_string();
    let output = Command::new("sh")
        .args(["-ec", script])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/interop"))
        .env(
            "PATH",
            format!("{programs}:{}", std::env::var("PATH").unwrap()),
        )
        .env("HOME", home.path())
        .env("npm_config_offline", "true")
        .env("npm_config_update_notifier", "false")
        .env("MAILROOM_KEY", key)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let values = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    values.map(Result::unwrap).collect()
}

fn run_settings(settings: &str, home: &TempDir) -> Vec<Value> {
    std::fs::write(home.path().join("mcp.json"), settings).unwrap();
    let inspector =
        r#"npx @modelcontextprotocol/inspector --cli --config "$HOME/mcp.json" --server mailroom"#;
    let script = format!(
        "{inspector} --method tools/list; {inspector} --method tools/call --tool-name list_inboxes"
    );
    run(&script, "", home)
}

fn assert_listed_and_called(printed: &[Value]) {
    let tools = printed[0]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), mailroom::catalog::OPERATIONS.len());
    assert_ne!(printed[1]["isError"], true);
    assert!(
        printed[1]["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains("@mailroom.test")
    );
}

fn seeded(folder: &TempDir) -> (Server, String) {
    let seed = seed_by_command(&database_url(folder));
    let server = Server::start(command(&database_url(folder)));
    (server, seed["workspace_key"].as_str().unwrap().to_owned())
}

#[test]
#[ignore = "needs MCP Inspector"]
fn the_pages_inspector_commands_list_and_call() {
    let folder = TempDir::new().unwrap();
    let (server, key) = seeded(&folder);

    assert_listed_and_called(&run(&block("MCP Inspector", &server), &key, &folder));
}

#[test]
#[ignore = "needs MCP Inspector and mcp-remote"]
fn the_pages_stdio_settings_list_and_call() {
    let folder = TempDir::new().unwrap();
    let (server, key) = seeded(&folder);
    let settings = block("A client that only speaks stdio", &server).replace("YOUR_KEY", &key);

    assert_listed_and_called(&run_settings(&settings, &folder));
}

#[test]
#[ignore = "needs MCP Inspector"]
fn a_first_start_prints_settings_that_list_and_call() {
    let folder = TempDir::new().unwrap();
    let mut server = Server::start(command(&database_url(&folder)));
    let lines = (&mut server.output).lines().map(Result::unwrap);
    let settings: String = lines
        .skip_while(|line| line != "{")
        .take_while(|line| line != "}")
        .collect();

    assert_listed_and_called(&run_settings(&(settings + "}"), &folder));
}

#[test]
fn each_settings_file_of_the_page_is_json() {
    let blocks: Vec<_> = PAGE.split("```json\n").skip(1).collect();
    assert_eq!(blocks.len(), 4);
    for block in blocks {
        block.split("```").next().unwrap().parse::<Value>().unwrap();
    }
}
