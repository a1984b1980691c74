//! The console in Chromium.
//!
//! With `TOOLROUTE_SCREENSHOTS` set to a folder, the script leaves a picture of each page there.

use std::process::Command;

use serde_json::{Value, json};

use super::{Database, Fault, MailServer};
use crate::connected::Upstream;
use crate::support::{Server, command, seed_by_command};

async fn run_script(name: &str, setting: Value) {
    let mut node =
        Command::new(std::env::var("TOOLROUTE_NODE").expect("run scripts/test-outside.sh"));
    node.arg(format!(
        "{}/../tests/interop/console/{name}.test.js",
        env!("CARGO_MANIFEST_DIR")
    ));
    node.env("MAILROOM", setting.to_string());
    let output = tokio::task::spawn_blocking(move || node.output());
    let output = output.await.unwrap().unwrap();
    print!("{}", String::from_utf8_lossy(&output.stdout));
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[tokio::test]
#[ignore = "needs Node and Chromium"]
async fn a_double_click_makes_no_decision_that_one_click_would_not() {
    let database = Database::sqlite().await;
    let mail = MailServer::start(database.folder.path(), false).await;
    mail.set(Fault::CutAfterMessage);
    let mut serve = command(&database.url);
    serve.env("SMTP_URL", &mail.url).env("RUST_LOG", "error");
    let server = Server::start(serve);

    let program = env!("CARGO_BIN_EXE_mailroom");
    run_script(
        "double_click",
        json!({ "url": server.url, "program": program, "database": database.url }),
    )
    .await;
}

async fn two_owners_use_the_console(database: Database) {
    let upstream = Upstream::start().await;
    let mail = MailServer::start(database.folder.path(), false).await;
    mail.set(Fault::CutAfterMessage);
    let (seed, stranger) = (
        seed_by_command(&database.url),
        seed_by_command(&database.url),
    );
    let mut serve = command(&database.url);
    serve.env("MAILROOM_PROVIDERS", format!("helpdesk={}", upstream.url));
    serve.env("SMTP_URL", &mail.url);
    let server = Server::start(serve);
    let state = mailroom::AppState::open(&database.url).await.unwrap();
    let query = sqlx::query_scalar("SELECT workspace_id FROM projects WHERE id = $1");
    let query = query.bind(stranger["project_id"].as_str().unwrap());
    let workspace: String = query.fetch_one(state.database()).await.unwrap();
    let code = mailroom::claim_code(&state, &workspace).await.unwrap();
    let setting = json!({ "url": server.url, "seed": seed, "claim_code": code });

    run_script("mailroom", setting).await;

    assert_eq!(
        (upstream.effects().len(), mail.received().await.len()),
        (1, 1)
    );
}

#[tokio::test]
#[ignore = "needs Node and Chromium"]
async fn two_owners_use_the_console_on_sqlite() {
    two_owners_use_the_console(Database::sqlite().await).await;
}

#[tokio::test]
#[ignore = "needs Node, Chromium and PostgreSQL"]
async fn two_owners_use_the_console_on_postgres() {
    two_owners_use_the_console(Database::postgres().await).await;
}
