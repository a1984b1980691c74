//! The `mailroom` binary, as an operator runs it.

use std::io::{BufRead, Read, Write};
use std::net::TcpStream;

use tempfile::TempDir;

use crate::support::{Server, command, database_url, seed_by_command};

#[test]
fn a_first_start_prints_a_call_that_works() {
    let folder = TempDir::new().unwrap();
    let mut server = Server::start(command(&database_url(&folder)));

    let lines = (&mut server.output).lines().map(Result::unwrap);
    let curl: Vec<_> = lines
        .skip_while(|line| !line.contains("curl"))
        .skip(1)
        .take(3)
        .collect();

    let [authorization, content_type, body] =
        [0, 1, 2].map(|index| curl[index].split('\'').nth(1).unwrap());
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let head = format!(
        "POST /mcp HTTP/1.0\r\n{authorization}\r\n{content_type}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all((head + body).as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(
        answer.contains(r#""outcome":"completed""#) && answer.contains("@mailroom.test"),
        "{answer}"
    );
}

#[cfg(unix)]
#[test]
fn a_request_that_never_arrives_whole_does_not_keep_the_server_from_stopping() {
    let folder = TempDir::new().unwrap();
    let mut command = command(&database_url(&folder));
    command.env("MAILROOM_SHUTDOWN_MS", "200");
    let mut server = Server::start(command);
    let connect = || TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let mut stalled = connect();
    stalled.write_all(b"POST /mcp HTTP/1.1\r\nHo").unwrap();
    // Once a later request is answered, the server has accepted the first, and listens for signals.
    let mut later = connect();
    later.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    later.read_to_end(&mut Vec::new()).unwrap();

    let pid = server.child.id().to_string();
    let signal = std::process::Command::new("sh")
        .args(["-c", "kill -TERM $0", &pid])
        .status();

    assert!(signal.unwrap().success());
    let ended = (0..3000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        server.child.try_wait().unwrap()
    });
    assert!(ended.expect("the server stopped").success());
}

#[cfg(unix)]
#[tokio::test]
async fn no_empty_database_takes_the_place_of_a_deleted_one() {
    let folder = TempDir::new().unwrap();
    let url = format!("{}?mode=rwc", database_url(&folder));
    let state = mailroom::AppState::open(&url).await.unwrap();
    let files = || std::fs::read_dir(folder.path()).unwrap();
    files().for_each(|file| std::fs::remove_file(file.unwrap().path()).unwrap());

    let connections = (0..8).map(|_| state.database().acquire());
    let connections = futures_util::future::join_all(connections).await;

    assert!(connections.iter().any(Result::is_err));
    assert_eq!(files().count(), 0);
}

#[test]
fn seed_prints_one_object_and_can_be_repeated() {
    let folder = TempDir::new().unwrap();

    let [first, second] = [(); 2].map(|()| seed_by_command(&database_url(&folder)));

    let mut keys: Vec<_> = first.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(
        keys,
        [
            "agent_key",
            "inbox_address",
            "inbox_id",
            "inbox_key",
            "owner_token",
            "project_id",
            "project_key",
            "workspace_key"
        ]
    );
    assert!(keys.iter().all(|&key| first[key] != second[key]));
}

#[test]
fn claim_refuses_an_unknown_workspace() {
    let folder = TempDir::new().unwrap();

    let output = command(&database_url(&folder))
        .args(["claim", "wsp_missing"])
        .output()
        .unwrap();

    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(1), &b""[..])
    );
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "error: There is no such workspace.\n"
    );
}

#[test]
fn a_first_starts_settings_have_the_key_whose_sends_wait_for_approval() {
    let folder = TempDir::new().unwrap();
    let mut server = Server::start(command(&database_url(&folder)));

    let mut lines = (&mut server.output).lines().map(Result::unwrap);
    let [listed, skipping, curl, setting] =
        ["  agent_key", "These keys", "-H 'Auth", "\"Authorization\""]
            .map(|label| lines.find(|line| line.contains(label)).unwrap());

    let key = listed.split_whitespace().last().unwrap();
    assert!(setting.contains(&format!("\"Bearer {key}\"")), "{setting}");
    assert!(skipping.contains("skip approval") && curl.contains(key));
    #[cfg(unix)]
    for file in std::fs::read_dir(folder.path()).unwrap() {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            file.unwrap().metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}
