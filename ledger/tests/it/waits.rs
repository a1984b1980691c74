//! No wait for the database is without a limit, and a stuck key holds up no other.

use std::time::Duration;

use serde_json::json;
use toolroute_ledger::Ledger;

use crate::support::{Api, Database};

type Transaction = sqlx::Transaction<'static, sqlx::Any>;

/// Locks every operation that exists, as a process would that froze in a transaction.
async fn freeze(database: &Database) -> Transaction {
    let mut transaction = database.pool().await.begin().await.unwrap();
    let lock = sqlx::raw_sql("UPDATE toolroute_states SET entries = entries");
    lock.execute(&mut *transaction).await.unwrap();
    transaction
}

on_each_database! {
    async fn a_call_behind_a_lock_is_rejected_within_its_time_and_never_runs(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer((axum::http::StatusCode::TOO_MANY_REQUESTS, toolroute::Outcome::Rejected, ()));
        api.charge("k").await;
        let frozen = freeze(&database).await;
        let arguments = json!({ "account": "a1", "amount": 5, "operation_key": "k" });

        let results = futures_util::future::join_all((0..10).map(|_| api.call("charge", arguments.clone(), json!({})))).await;

        for result in results {
            let stated = &result["_meta"]["toolroute/result"];
            assert_eq!((&stated["outcome"], &stated["code"]), (&json!("rejected"), &json!("ledger_unavailable")));
        }
        frozen.rollback().await.unwrap();
        let retry = api.charge("k").await;
        api.ledger.close().await;
        assert_eq!((retry.status, retry.is_replayed(), api.runs()), (201, false, 2));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn stuck_keys_hold_up_no_other() {
    let database = Database::postgres().await;
    // With so long a wait, no call below is served because another gave up.
    let builder = Ledger::builder().max_wait(Duration::from_secs(3600));
    let api = Api::with(&database, builder, |layer| layer).await;
    let keys: Vec<_> = (0..12).map(|key| key.to_string()).collect();
    for key in &keys {
        api.charge(key).await;
    }
    let frozen = freeze(&database).await;
    let retry = |key: &String| {
        let (api, key) = (api.clone(), key.clone());
        tokio::spawn(async move { api.charge(&key).await })
    };
    let retries: Vec<_> = keys.iter().cycle().take(12 * 8).map(retry).collect();
    // This only makes the test harder: the retries take their connections first.
    tokio::time::sleep(Duration::from_millis(500)).await;

    let other = api.charge_with("other/bob/key-2", "k", r#"{"amount":5}"#);
    let other = tokio::time::timeout(Duration::from_secs(60), other).await;

    assert_eq!(other.expect("another key was served").status, 201);
    assert!(retries.iter().all(|retry| !retry.is_finished()));
    frozen.rollback().await.unwrap();
    for retry in retries {
        assert!(retry.await.unwrap().is_replayed());
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_transaction_is_durable_and_limited_whatever_the_session_says() {
    let mut database = Database::postgres().await;
    database.url += "&options[synchronous_commit]=off";
    let api = Api::new(&database).await;
    // This notes each setting as the session began with it, and as it is during a write.
    let observe = "
        CREATE TABLE seen (settings TEXT);
        CREATE FUNCTION observe() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO seen SELECT string_agg(reset_val || '>' || setting, ' ' ORDER BY name) FROM pg_settings
            WHERE name IN ('idle_in_transaction_session_timeout', 'lock_timeout', 'statement_timeout', 'synchronous_commit');
            RETURN NULL;
        END $$;
        CREATE TRIGGER observe AFTER INSERT ON toolroute_journal EXECUTE FUNCTION observe();
        CREATE TRIGGER observe AFTER INSERT ON toolroute_retention EXECUTE FUNCTION observe()";
    database.execute(observe).await.unwrap();

    api.charge("k").await;
    api.charge("k").await;
    let retention = Some(Duration::ZERO);
    api.ledger.set_retention("acme", retention).await.unwrap();

    let seen = database.dump(&["seen"]).await;
    assert_eq!(seen, "0>8000 0>100 0>8000 off>on\n".repeat(4));
}
