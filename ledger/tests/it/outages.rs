//! What a call leaves behind when the database crashes, or its answer is lost.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use toolroute_ledger::{Finding, Ledger, State};

use crate::support::{Api, Database, eventually};

/// Gives `database` as seen through a relay. Once the flag is set, the relay passes on the next
/// `COMMIT`, and closes the connection in place of the answer.
async fn behind_relay(database: &Database) -> (Database, Arc<AtomicBool>) {
    let server = database
        .url
        .rsplit_once('@')
        .unwrap()
        .1
        .split('/')
        .next()
        .unwrap()
        .to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = database
        .url
        .replace(&server, &listener.local_addr().unwrap().to_string())
        + "&sslmode=disable";
    let loses_answer = Arc::<AtomicBool>::default();
    let flag = loses_answer.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let (mut server, flag) = (TcpStream::connect(&server).await.unwrap(), flag.clone());
            tokio::spawn(async move {
                let (mut sent, mut answered, mut is_lost) =
                    (vec![0; 1 << 16], vec![0; 1 << 16], false);
                loop {
                    tokio::select! {
                        Ok(bytes @ 1..) = client.read(&mut sent) => {
                            is_lost |= sent[..bytes].ends_with(b"COMMIT\0") && flag.swap(false, SeqCst);
                            server.write_all(&sent[..bytes]).await?;
                        }
                        Ok(bytes @ 1..) = server.read(&mut answered) => match is_lost {
                            true => return Ok(()),
                            false => client.write_all(&answered[..bytes]).await?,
                        },
                        else => return Ok::<_, std::io::Error>(()),
                    }
                }
            });
        }
    });
    (
        Database {
            url,
            folder: tempfile::tempdir().unwrap(),
        },
        loses_answer,
    )
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_start_whose_commit_went_unanswered_frees_its_key() {
    let database = Database::postgres().await;
    let (relayed, loses_answer) = behind_relay(&database).await;
    let api = Api::new(&relayed).await;
    api.next_answer((
        StatusCode::TOO_MANY_REQUESTS,
        toolroute::Outcome::Rejected,
        (),
    ));
    api.charge("known").await;
    let new_keys: Vec<_> = (0..32).map(|number| number.to_string()).collect();

    // New keys share a commit, and a known one has its own.
    for keys in [new_keys, vec!["known".to_owned()]] {
        let before = api.runs();
        loses_answer.store(true, SeqCst);
        let first = join_all(keys.iter().map(|key| api.charge(key))).await;
        assert!(
            first
                .iter()
                .any(|reply| reply.refusal() == (503, "ledger_unavailable"))
        );
        eventually(async || {
            database
                .number("SELECT count(*) FROM toolroute_states WHERE state = 'running'")
                .await
                == 0
        })
        .await;

        let retries = join_all(keys.iter().map(|key| api.charge(key))).await;

        assert!(retries.iter().all(|reply| reply.status == 201));
        assert_eq!(api.runs() - before, keys.len());
    }
}

/// A server of this test's own, which it may crash.
struct Postgres {
    folder: tempfile::TempDir,
    port: u16,
}

impl Postgres {
    fn start() -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let server = Self {
            folder: tempfile::tempdir().unwrap(),
            port,
        };
        // PostgreSQL refuses to run as root. For anyone else this fails, and is not needed.
        Command::new("chown")
            .arg("nobody")
            .arg(server.folder.path())
            .output()
            .unwrap();
        server.run(
            "initdb",
            &[
                "--username=test",
                "--auth=trust",
                "--no-locale",
                "--no-sync",
            ],
        );
        server.boot();
        server
    }

    fn boot(&self) {
        let options = format!(
            "-c listen_addresses=127.0.0.1 -c port={} -c unix_socket_directories='' -c synchronous_commit=off -c wal_writer_delay=10s",
            self.port
        );
        self.run(
            "pg_ctl",
            &["start", "--wait", "--log=log", "--options", &options],
        );
    }

    fn crash(&self) {
        self.run("pg_ctl", &["stop", "--mode=immediate"]);
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let program = Path::new(&std::env::var("TOOLROUTE_POSTGRES").unwrap())
            .join("bin")
            .join(program);
        let script =
            r#"if [ "$(id -u)" = 0 ]; then exec runuser -u nobody -- "$@"; else exec "$@"; fi"#;
        let mut command = Command::new("sh");
        command
            .args(["-c", script, "sh"])
            .arg(program)
            .args(arguments)
            .arg("--pgdata=data");
        let output = command.current_dir(self.folder.path()).output().unwrap();
        assert!(
            output.status.success() || std::thread::panicking(),
            "{output:?}"
        );
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_before_an_outside_effect_survives_a_crash_of_the_database() {
    let server = Arc::new(Postgres::start());
    let url = format!("postgres://test@127.0.0.1:{}/postgres", server.port);
    let database = Database {
        url,
        folder: tempfile::tempdir().unwrap(),
    };
    let builder = Ledger::builder().lease(Duration::from_secs(3600));
    let api = Api::with(&database, builder, |layer| layer.local_effects(["charge"])).await;
    let (pool, crashing) = (database.pool().await, server.clone());
    api.next(async move |attempt| {
        attempt
            .commit(pool.begin().await.unwrap(), Finding::unknown())
            .await
            .unwrap();
        // Here the mail is sent.
        crashing.crash();
        crashing.boot();
        StatusCode::BAD_GATEWAY.into_response()
    });
    api.charge("k").await;
    crate::support::expire_leases(&database).await;
    api.next_finding(Finding::unknown());

    let retry = api.charge("k").await;

    assert_eq!(
        (
            retry.headers["toolroute-outcome"].to_str().unwrap(),
            api.runs()
        ),
        ("uncertain", 1)
    );
    assert_eq!(api.story("k").await.summary.state, State::Uncertain);
}
