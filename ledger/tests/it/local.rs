//! Effects in the ledger's own database, which leave no doubt.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use sqlx::AnyPool;
use tokio::sync::oneshot;
use toolroute::Outcome;
use toolroute_ledger::{Attempt, Error, ErrorKind, Finding, Ledger, State};

use crate::support::{Api, Database, answer, eventually, expire_leases};

const HOUR: Duration = Duration::from_secs(3600);

async fn open(database: &Database, lease: Duration) -> (Api, AnyPool) {
    let builder = Ledger::builder().lease(lease);
    let api = Api::with(database, builder, |layer| layer.local_effects(["charge"])).await;
    database
        .execute("CREATE TABLE charges (id TEXT)")
        .await
        .unwrap();
    (api, database.pool().await)
}

fn receipt() -> Response {
    answer(
        201,
        json!({ "id": "ch_1", "receipt_token": "s3cret-token" }),
    )
}

fn happened() -> Finding {
    Finding::happened("ch_1").response(receipt())
}

async fn write(pool: &AnyPool, attempt: &Attempt, finding: Finding) -> Result<(), Error> {
    let mut transaction = pool.begin().await.unwrap();
    let insert = sqlx::query("INSERT INTO charges VALUES ($1)").bind(attempt.operation_id());
    insert.execute(&mut *transaction).await.unwrap();
    attempt.commit(transaction, finding).await
}

/// Makes the handler commit, and then answer `response`.
fn commit_then(api: &Api, pool: &AnyPool, finding: Finding, response: impl IntoResponse) {
    let (pool, response) = (pool.clone(), response.into_response());
    api.next(async move |attempt| {
        write(&pool, &attempt, finding).await.unwrap();
        response
    });
}

async fn charges(database: &Database) -> i64 {
    database.number("SELECT count(*) FROM charges").await
}

on_each_database! {
    async fn whatever_a_handler_answers_after_its_commit_the_retry_gets_its_success(database: Database) {
        let (api, pool) = open(&database, HOUR).await;
        let answers = [
            ("broke", StatusCode::INTERNAL_SERVER_ERROR.into_response()),
            ("failed", StatusCode::UNPROCESSABLE_ENTITY.into_response()),
            ("rejected", (StatusCode::TOO_MANY_REQUESTS, Outcome::Rejected, "").into_response()),
        ];
        for (key, response) in answers {
            commit_then(&api, &pool, happened(), response);
            assert_eq!(api.charge(key).await.headers["toolroute-outcome"], "uncertain");

            let retry = api.charge(key).await;

            assert_eq!((retry.status, retry.is_replayed(), &retry.json), (201, true, &json!({ "id": "ch_1" })));
            assert_eq!(api.story(key).await.summary.reference.as_deref(), Some("ch_1"));
        }
        assert_eq!((api.runs(), charges(&database).await), (3, 3));
        api.ledger.purge().await.unwrap();
        assert_eq!(database.dump(&["toolroute_local_effects"]).await, "");
    }

    async fn a_bare_refusal_after_a_commit_does_not_free_the_key(database: Database) {
        let (api, pool) = open(&database, HOUR).await;
        commit_then(&api, &pool, Finding::unknown(), StatusCode::TOO_MANY_REQUESTS);

        for _ in 0..2 {
            assert_eq!(api.charge("k").await.headers["toolroute-outcome"], "uncertain");
        }

        assert_eq!((api.runs(), charges(&database).await), (1, 1));
    }

    async fn a_stalled_attempt_cannot_commit_once_it_is_given_up(database: Database) {
        let (api, pool) = open(&database, HOUR).await;
        let ((enter, entered), (release, released)) = (oneshot::channel(), oneshot::channel::<()>());
        let for_stalled = pool.clone();
        api.next(async move |attempt| {
            enter.send(()).unwrap();
            released.await.unwrap();
            let error = write(&for_stalled, &attempt, happened()).await.unwrap_err();
            // Even a handler that ignores the error cannot report a success.
            answer(201, json!({ "is_conflict": error.kind() == ErrorKind::Conflict }))
        });
        let stalled = tokio::spawn({ let api = api.clone(); async move { api.charge("k").await } });
        entered.await.unwrap();
        expire_leases(&database).await;
        let id = api.story("k").await.summary.id;

        assert_eq!(api.ledger.reconcile("acme", &id, "olga").await.unwrap(), State::DidNotHappen);
        api.ledger.purge().await.unwrap();
        release.send(()).unwrap();

        assert_eq!(stalled.await.unwrap().refusal(), (500, "operation_uncertain"));
        let story = api.story("k").await;
        assert_eq!((story.summary.state, story.attempts[0].code.as_deref()), (State::DidNotHappen, Some("attempt_stopped")));
        assert_eq!(charges(&database).await, 0);
        commit_then(&api, &pool, happened(), receipt());
        assert_eq!((api.charge("k").await.status, charges(&database).await), (201, 1));
    }

    async fn with_no_retry_the_ledger_settles_by_itself(database: Database) {
        let (api, pool) = open(&database, Duration::from_millis(300)).await;
        commit_then(&api, &pool, happened(), StatusCode::BAD_GATEWAY);
        api.next_answer(StatusCode::BAD_GATEWAY);

        for (key, state) in [("after", State::Completed), ("before", State::DidNotHappen)] {
            api.charge(key).await;
            eventually(async || api.story(key).await.summary.state == state).await;
        }

        assert_eq!((api.runs(), charges(&database).await), (2, 1));
    }

    async fn a_handler_that_has_succeeded_without_its_commit_is_no_longer_trusted(database: Database) {
        let (api, _) = open(&database, HOUR).await;
        assert_eq!(api.charge("first").await.status, 201);
        let restarted = Api::with(&database, Ledger::builder(), |layer| layer.local_effects(["charge"])).await;
        restarted.next_answer(StatusCode::BAD_GATEWAY);
        restarted.next_finding(Finding::unknown());

        let replies = [restarted.charge("k").await, restarted.charge("k").await];

        assert!(replies.iter().all(|reply| reply.headers["toolroute-outcome"] == "uncertain"));
        assert_eq!(restarted.runs(), 1);
    }

    async fn an_operator_cannot_contradict_the_database(database: Database) {
        let (api, pool) = open(&database, HOUR).await;
        commit_then(&api, &pool, happened(), StatusCode::BAD_GATEWAY);
        let id = api.charge("k").await.id().to_owned();

        let error = api.ledger.decide("acme", &id, "olga", Finding::did_not_happen()).await.unwrap_err();

        assert_eq!((error.kind(), api.story("k").await.summary.state), (ErrorKind::Conflict, State::Completed));
    }

    async fn an_older_release_cannot_free_the_key(database: Database) {
        let (api, pool) = open(&database, HOUR).await;
        commit_then(&api, &pool, happened(), StatusCode::BAD_GATEWAY);
        api.charge("k").await;

        // These are what its decision and its retry write.
        for change in ["state = 'did_not_happen'", "state = 'running', holder = 2"] {
            let error = database.execute(&format!("UPDATE toolroute_states SET {change}")).await.unwrap_err();
            assert!(error.to_string().contains("only a newer release"), "{error}");
        }
    }

    async fn an_outside_effect_that_follows_is_left_to_the_apis_function(database: Database) {
        let (api, pool) = open(&database, HOUR).await;
        commit_then(&api, &pool, Finding::unknown(), StatusCode::BAD_GATEWAY);
        api.charge("k").await;
        api.next_finding(Finding::unknown());
        assert_eq!(api.charge("k").await.headers["toolroute-outcome"], "uncertain");

        api.next_finding(Finding::happened("outside_7"));

        assert_eq!((api.charge("k").await.json["effect"].as_str(), api.runs()), (Some("outside_7"), 1));
    }

    async fn a_commit_that_the_ledger_could_not_rely_on_is_refused(database: Database) {
        let (local, _) = open(&database, HOUR).await;
        let elsewhere = Database::sqlite().await;
        let (_, other_pool) = open(&elsewhere, HOUR).await;
        let undeclared = Api::new(&database).await;

        for (api, pool, key, cause) in [
            (&local, other_pool, "a", "another database"),
            (&undeclared, database.pool().await, "b", r#"`.local_effects(["charge"])`"#),
        ] {
            let (tell, told) = oneshot::channel();
            api.next(async move |attempt| {
                tell.send(write(&pool, &attempt, happened()).await).unwrap();
                StatusCode::INTERNAL_SERVER_ERROR.into_response()
            });
            api.charge(key).await;
            let error = told.await.unwrap().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }

        assert_eq!((charges(&database).await, charges(&elsewhere).await), (0, 0));
    }
}

#[tokio::test]
async fn a_transaction_of_the_drivers_own_type_will_do() {
    let database = Database::sqlite().await;
    let (api, _) = open(&database, HOUR).await;
    let pool = sqlx::SqlitePool::connect(&database.url).await.unwrap();
    api.next(async move |attempt| {
        let transaction = pool.begin().await.unwrap();
        attempt.commit(transaction, happened()).await.unwrap();
        panic!("the handler broke")
    });
    api.charge("k").await;

    assert_eq!((api.charge("k").await.status, api.runs()), (201, 1));
}
