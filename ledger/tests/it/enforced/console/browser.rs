//! The console in Chromium, behind a balancer that sends pages to one replica and forms to another.

use std::process::Command;

use axum::Router;
use axum::extract::Request;
use axum::http::Method;
use serde_json::json;
use toolroute::agent::ActionState;
use tower::ServiceExt;

use super::super::{Bank, Database, asked};
use super::{PATH, Site, console};

async fn three_people_use_the_console(database: Database) {
    let bank = Bank::new(&database).await;
    let replicas =
        [bank.clone(), bank.replica(&database).await].map(|bank| Site::of(console(&bank)).0);
    let balancer = Router::new().fallback(async move |request: Request| {
        let replica = replicas[usize::from(request.method() == Method::POST)].clone();
        replica.oneshot(request).await
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}{PATH}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, balancer).into_future());
    let refund = async |key| bank.refund(key, json!({ "amount": 5 })).await;
    let action = asked(&bank.pay("k").await);
    let setting = json!({ "url": url, "action": action, "refund": refund("a").await.id() });

    let mut node =
        Command::new(std::env::var("TOOLROUTE_NODE").expect("run scripts/test-outside.sh"));
    node.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/interop/console/nested.test.js"
    ));
    node.env("CONSOLE", setting.to_string());
    let output = tokio::task::spawn_blocking(move || node.output());
    let output = output.await.unwrap().unwrap();

    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert_eq!(bank.action(&action).await.state(), ActionState::Refused);
    assert_eq!(
        [refund("b").await.status, refund("c").await.status],
        [200, 409]
    );
}

#[tokio::test]
#[ignore = "needs Node and Chromium"]
async fn three_people_use_the_console_on_sqlite() {
    three_people_use_the_console(Database::sqlite().await).await;
}

#[tokio::test]
#[ignore = "needs Node, Chromium and PostgreSQL"]
async fn three_people_use_the_console_on_postgres() {
    three_people_use_the_console(Database::postgres().await).await;
}
