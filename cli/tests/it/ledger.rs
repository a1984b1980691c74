//! `toolroute ledger`.

#[macro_use]
#[path = "../../../ledger/tests/it/database.rs"]
mod database;

use std::convert::Infallible;

use axum::extract::Request;
use axum::http::{StatusCode, request::Parts};
use axum::{Json, Router, routing::post};
use database::Database;
use serde_json::{Value, json};
use toolroute_ledger::approvals::Decision;
use toolroute_ledger::{Caller, Ledger};
use tower::ServiceExt;

use crate::support::{Folder, Run, assert_has, run};

toolroute::catalog!(pub mod catalog, file = "../../../ledger/tests/it/catalog.rs");
toolroute::catalog!(pub mod office, file = "../../../ledger/tests/it/agent/catalog.rs");

fn ledger(url: &str, arguments: &[&str]) -> Run {
    let folder = Folder::with(&[]);
    run(folder
        .command(&["ledger"])
        .args(arguments)
        .env("DATABASE_URL", url))
}

#[track_caller]
fn text(database: &Database, arguments: &[&str]) -> String {
    let result = ledger(&database.url, arguments);
    assert_eq!(result.code, 0, "{result:?}");
    result.stdout
}

#[track_caller]
fn json(database: &Database, arguments: &[&str]) -> Value {
    text(database, &[arguments, &["--format=json"]].concat())
        .parse()
        .unwrap()
}

/// A completed charge of `acme`, and then an uncertain one of `other`. Gives their ids.
async fn fill(database: &Database) -> [String; 2] {
    let ledger = Ledger::connect(&database.url).await.unwrap();
    let identify = async |parts: Parts| {
        Ok::<_, Infallible>(Caller::new(
            parts.headers["tenant"].to_str().unwrap(),
            "ann",
        ))
    };
    let handler = async |Json(body): Json<Value>| {
        StatusCode::from_u16(body["amount"].as_u64().unwrap() as u16).unwrap()
    };
    let layer = ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, Infallible>(())
    });
    let app = Router::new()
        .route("/accounts/{account}/charges", post(handler))
        .layer(layer);
    let charge = async |tenant: &str, status: u16| {
        let body =
            json!({ "amount": status, "currency": "\u{9b}2J\u{202e}", "memo": "a private memo" });
        let request =
            Request::post("/accounts/a1/charges").header("content-type", "application/json");
        let request = request
            .header("tenant", tenant)
            .header("idempotency-key", "k")
            .body(body.to_string());
        let response = app.clone().oneshot(request.unwrap()).await.unwrap();
        response.headers()["toolroute-operation-id"]
            .to_str()
            .unwrap()
            .to_owned()
    };
    let ids = [charge("acme", 201).await, charge("other", 502).await];
    ledger.close().await;
    ids
}

on_each_database! {
    async fn the_runbook_settles_an_operation(database: Database) {
        let [_, id] = fill(&database).await;
        let listed = text(&database, &["list", "--state", "uncertain"]);
        assert_eq!((listed.lines().count(), listed.lines().nth(1).unwrap().split(' ').next()), (2, Some(id.as_str())));

        let decided = text(&database, &["decide", &id, "--happened=Q1", "--by=olga", "--note=In the log."]);

        assert_eq!(decided, format!("{id} is now completed.\n"));
        let shown = text(&database, &["show", &id]);
        for part in ["attempt 1 ended uncertain", "status 502", "by olga, effect Q1, note: In the log.", "[private]"] {
            assert_has(&shown, part);
        }
        assert!(!(listed + &shown).contains(['\u{9b}', '\u{202e}']));
        let again = ledger(&database.url, &["decide", &id, "--did-not-happen", "--by=olga", "--note=n"]);
        assert_eq!((again.code, json(&database, &["show", &id])["state"].as_str()), (1, Some("completed")));
        assert_eq!(text(&database, &["show", "--tenant=other", "--principal=ann", "--key=k"]), text(&database, &["show", &id]));
        let report = text(&database, &["export", "--incident", &id]);
        assert!(report.contains("operator-1") && !report.contains("olga"), "{report}");
    }

    async fn a_decision_that_is_run_again_does_not_judge_a_later_attempt(database: Database) {
        let [_, id] = fill(&database).await;
        let decide = ["decide", &id, "--did-not-happen", "--by=olga", "--note=n"];
        text(&database, &decide);
        fill(&database).await;

        for stale in [&decide[..], &[&decide[..], &["--attempt=1"]].concat()] {
            assert_has(&ledger(&database.url, stale).stderr, "add `--attempt 2`");
        }

        assert_eq!(json(&database, &["show", &id])["state"], "uncertain");
        let decided = ledger(&database.url, &["decide", &id, "--happened=<a@b>", "--attempt=2", "--by=olga", "--note=n"]);
        assert_has(&decided.stdout, "is now completed");
        assert_has(&text(&database, &["list", "--reference=<a@b>"]), &id);
        assert_eq!(json(&database, &["show", &id])["settled_by"], "olga");
    }

    async fn lists_and_exports_span_tenants_unless_one_is_named(database: Database) {
        let [first, second] = fill(&database).await;
        let ids = |flags: &[&str]| -> Vec<String> {
            let page = json(&database, &[&["list"], flags].concat());
            page["operations"].as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap().into()).collect()
        };

        assert_eq!(ids(&["--since=2020-01-01", "--name=charge", "--channel=rest"]), [&*second, &first]);
        assert_eq!(ids(&["--tenant=acme"]), [&*first]);
        assert_eq!(ids(&["--limit=1", "--cursor", &second]), [&*first]);
        assert_eq!(ids(&["--until=2020-01-01T09:00:00+01:00"]), [""; 0]);
        let csv = text(&database, &["export", "--tenant=acme"]);
        assert!(csv.lines().count() == 2 && csv.contains(&first) && !csv.contains("a private memo"), "{csv}");
    }

    async fn pending_actions_are_listed_across_tenants_until_they_are_decided(database: Database) {
        let store = Ledger::connect(&database.url).await.unwrap();
        let mut asked = Vec::new();
        for tenant in ["acme", "other", "third"] {
            let identify = move |_| async move { Ok::<_, Infallible>(Caller::new(tenant, "ann")) };
            let layer = store.layer(office::OPERATIONS, identify, async |_| Ok::<_, Infallible>(()));
            let app = Router::new().route("/sealed", axum::routing::get(async || "")).layer(layer);
            app.oneshot(Request::get("/sealed").body(String::new()).unwrap()).await.unwrap();
            asked.push(store.actions(tenant).pending(None).await.unwrap().actions[0].id().to_owned());
        }
        store.actions("third").refuse(&asked[2], &Decision::new("Bo", "desk")).await.unwrap();

        let (all, one) = (text(&database, &["pending"]), json(&database, &["pending", "--tenant=other"]));

        let ids: Vec<_> = all.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(ids, ["ID", &asked[0], &asked[1]]);
        assert_eq!([&one[0]["id"], &one[0]["name"], &one[1]], [&json!(asked[1]), &json!("peek"), &Value::Null]);
    }

    async fn a_retention_is_set_shown_and_unset(database: Database) {
        fill(&database).await;

        assert_eq!(text(&database, &["retention", "acme", "--set=2w"]), "TENANT  RETENTION\nacme    14d\n");

        assert_has(&ledger(&database.url, &["retention", "acmee", "--unset"]).stderr, "check its spelling");
        for mistake in ["--set=6m", "--set=-1d", "--set=90", "--set=1y"] {
            assert_eq!(ledger(&database.url, &["retention", "acme", mistake]).code, 2, "{mistake}");
        }
        assert_eq!(json(&database, &["retention"]), json!([{ "tenant": "acme", "seconds": 14 * 24 * 3600 }]));
        assert_eq!(json(&database, &["retention", "acme", "--unset"]), json!([]));
    }

    async fn nothing_is_created_or_migrated_unasked(database: Database) {
        let missing = ledger(&database.url, &["list"]);

        assert_eq!(missing.code, 1);
        assert_has(&missing.stderr, if database.is_sqlite() { "which must exist" } else { "no ledger's tables" });
        assert_eq!(database.folder.path().read_dir().unwrap().count(), 0);
        assert_eq!(text(&database, &["list", "--migrate"]), "No operation matches.\n");

        database.execute("DELETE FROM toolroute_migrations WHERE version > 2").await.unwrap();
        assert_has(&ledger(&database.url, &["list"]).stderr, "at version 2");
        assert_eq!(database.number("SELECT max(version) FROM toolroute_migrations").await, 2);
    }
}

#[test]
fn a_missing_or_wrong_url_is_explained_and_never_shown() {
    assert_eq!(ledger("", &["list"]).code, 2);
    for arguments in [["list"], ["--help"]] {
        let result = ledger("mysql://ann:hunter2@localhost/db", &arguments);
        let output = result.stdout + &result.stderr;
        assert!(
            output.contains("postgres://") && !output.contains("hunter2"),
            "{output}"
        );
    }
}

#[test]
fn a_file_that_is_no_database_and_an_empty_tenant_are_named() {
    let folder = Folder::with(&[("junk", &"x".repeat(999))]);
    let url = format!("sqlite:{}", folder.path("junk").display());

    assert_has(&ledger(&url, &["list"]).stderr, "not a database");
    assert_has(&ledger(&url, &["list", "--tenant="]).stderr, "it is empty");
}
