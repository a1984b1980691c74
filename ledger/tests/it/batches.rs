//! Calls that share a commit.

use std::time::Duration;

use futures_util::future::join_all;
use toolroute_ledger::Ledger;
use toolroute_ledger::audit::Query;

use crate::support::{Api, Database};

on_each_database! {
    async fn calls_that_start_together_share_a_commit_and_each_keeps_its_own_record(database: Database) {
        let api = Api::new(&database).await;
        let call = async |amount: usize| {
            let token = format!("t{}/ann/key-1", amount % 3);
            api.charge_with(&token, &amount.to_string(), &format!(r#"{{"amount":{amount}}}"#)).await
        };

        let firsts = join_all((0..150).map(call)).await;
        let repeats = join_all((0..150).map(call)).await;

        for (amount, (first, repeat)) in firsts.iter().zip(&repeats).enumerate() {
            assert_eq!((first.status, &first.json["amount"]), (201, &amount.into()));
            assert_eq!((repeat.is_replayed(), repeat.id(), &repeat.text), (true, first.id(), &first.text));
        }
        assert_eq!(api.runs(), 150);
        // The rows of one commit have one time.
        let commits = database.number("SELECT count(DISTINCT created_at) FROM toolroute_operations").await;
        assert!(commits <= 5, "{commits}");
    }

    async fn a_call_that_the_database_refuses_takes_no_other_with_it(database: Database) {
        let api = Api::new(&database).await;
        let refuse = match database.is_sqlite() {
            true => "CREATE TRIGGER refuse BEFORE INSERT ON toolroute_payloads WHEN NEW.tenant = 'bad'
                     BEGIN SELECT RAISE(ABORT, 'no'); END",
            false => "ALTER TABLE toolroute_payloads ADD CHECK (tenant <> 'bad')",
        };
        database.execute(refuse).await.unwrap();
        let call = async |tenant| api.charge_with(&format!("{tenant}/ann/key-1"), "k", r#"{"amount":5}"#).await.status;

        let statuses = join_all(["a", "bad", "b"].map(call)).await;

        assert_eq!((statuses, api.runs()), (vec![201, 503, 201], 2));
        assert_eq!(api.ledger.audit_all_tenants().counts(&Query::new()).await.unwrap().operations, 2);
    }

    async fn any_bytes_of_a_response_come_back(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.store_redacted(true)).await;
        let text = "\0 \"é\" \\u0000 \u{10ffff}";
        for (key, body) in [("empty", ""), ("odd", text)] {
            api.next_answer(body);
            api.charge(key).await;

            let repeat = api.charge(key).await;

            assert_eq!((repeat.is_replayed(), repeat.text.as_str()), (true, body));
        }
    }
}

#[tokio::test]
async fn a_new_call_that_gave_up_waiting_leaves_its_key_free() {
    let database = Database::sqlite().await;
    let builder = Ledger::builder().max_wait(Duration::from_secs(2));
    let api = Api::with(&database, builder, |layer| layer).await;
    let frozen = database
        .pool()
        .await
        .begin_with("BEGIN IMMEDIATE")
        .await
        .unwrap();

    assert_eq!(api.charge("k").await.refusal(), (503, "ledger_unavailable"));
    frozen.rollback().await.unwrap();

    assert_eq!((api.charge("k").await.status, api.runs()), (201, 1));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_call_whose_time_ends_during_its_commit_is_not_left_running() {
    let database = Database::postgres().await;
    let api = Api::with(
        &database,
        Ledger::builder().max_wait(Duration::from_secs(3)),
        |layer| layer,
    )
    .await;
    let slow = "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(2); RETURN NULL; END $$;
        CREATE TRIGGER slow AFTER INSERT ON toolroute_operations EXECUTE FUNCTION slow()";
    database.execute(slow).await.unwrap();
    let second = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        api.charge("second").await
    };

    let replies = tokio::join!(api.charge("first"), second);

    // However the times fall, a call is recorded only if it ran.
    api.charge("third").await;
    let counts = api
        .ledger
        .audit("acme")
        .counts(&Query::new())
        .await
        .unwrap();
    assert_eq!(counts.operations, api.runs() as u64, "{replies:?}");
}
