//! What happens when an operation's end is unknown.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;
use toolroute::Outcome;
use toolroute_ledger::audit::{Conclusion, Handling, Query};
use toolroute_ledger::{ErrorKind, Finding, Ledger, State};

use crate::support::{ANN, Api, Database, answer, expire_leases, handlings};

/// No renewal comes while a test looks.
async fn with_long_lease(database: &Database) -> Api {
    Api::with(
        database,
        Ledger::builder().lease(Duration::from_secs(3600)),
        |layer| layer,
    )
    .await
}

/// Makes the journal refuse entries of one kind, as a full disk would.
async fn break_journal(database: &Database, kind: &str) {
    let sql = match database.is_sqlite() {
        true => format!(
            "CREATE TRIGGER broken BEFORE INSERT ON toolroute_journal WHEN NEW.kind = '{kind}'
             BEGIN SELECT RAISE(ABORT, 'disk full'); END"
        ),
        false => format!("ALTER TABLE toolroute_journal ADD CHECK (kind <> '{kind}') NOT VALID"),
    };
    database.execute(&sql).await.unwrap();
}

async fn conclusions(api: &Api) -> Vec<Conclusion> {
    api.story("k")
        .await
        .reconciliations
        .iter()
        .map(|tried| tried.conclusion)
        .collect()
}

on_each_database! {
    async fn a_decision_about_an_earlier_attempt_settles_no_later_one(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(axum::http::StatusCode::BAD_GATEWAY);
        api.next_answer(axum::http::StatusCode::BAD_GATEWAY);
        let id = api.charge("k").await.id().to_owned();
        api.next_finding(Finding::did_not_happen());
        api.charge("k").await;

        let decide = async |attempt| api.ledger.decide("acme", &id, "olga", Finding::did_not_happen().of_attempt(attempt)).await;

        assert_eq!(decide(1).await.unwrap_err().kind(), toolroute_ledger::ErrorKind::Conflict);
        assert_eq!(decide(2).await.unwrap(), State::DidNotHappen);
    }

    async fn a_findings_response_is_stored_like_a_handlers(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(axum::http::StatusCode::BAD_GATEWAY);
        api.charge("k").await;
        let body = crate::support::answer(201, serde_json::json!({ "id": "ch_1", "receipt_token": "SECRET" }));
        api.next_finding(Finding::happened("ch_1").response(([("x-total-count", "7")], body)));

        let replay = api.charge("k").await;

        assert_eq!((replay.text.as_str(), replay.headers["x-total-count"].to_str().unwrap()), (r#"{"id":"ch_1"}"#, "7"));
    }

    async fn a_panic_is_uncertain_and_never_runs_again(database: Database) {
        let api = Api::new(&database).await;
        api.next(|attempt| async move {
            attempt.set_reference("ch_1");
            panic!("after the charge")
        });

        let first = api.charge("k").await;
        let repeat = api.call("charge", json!({ "account": "a1", "amount": 5, "operation_key": "k" }), json!({})).await;
        let changed = api.charge_with(ANN, "k", r#"{"amount":6}"#).await;

        assert_eq!(first.refusal(), (500, "operation_uncertain"));
        assert_eq!(repeat["_meta"]["toolroute/result"], json!({ "outcome": "uncertain", "status": 409, "code": "operation_uncertain" }));
        assert_eq!((changed.refusal(), api.runs()), ((422, "operation_key_reused"), 1));
        let story = api.story("k").await;
        assert_eq!((story.summary.state, story.summary.reference.as_deref()), (State::Uncertain, Some("ch_1")));
        assert_eq!(handlings(&story), [Handling::Ran, Handling::Held, Handling::KeyReused]);
        // The function was asked once, and panicked too.
        assert_eq!(conclusions(&api).await, [Conclusion::Unknown]);
    }

    async fn an_uncertain_response_is_replayed_as_uncertain(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(answer(502, json!({ "code": "provider_failed", "successful": false })));
        api.next_finding(Finding::unknown().note("The provider keeps no log."));

        let (first, repeat) = (api.charge("k").await, api.charge("k").await);

        assert_eq!((repeat.status, repeat.is_replayed(), &repeat.text), (502, true, &first.text));
        assert_eq!(repeat.headers["toolroute-outcome"], "uncertain");
        assert_eq!(api.story("k").await.reconciliations[0].note.as_deref(), Some("The provider keeps no log."));
        assert_eq!(api.runs(), 1);
    }

    async fn without_a_durable_intent_nothing_runs(database: Database) {
        let api = Api::new(&database).await;
        break_journal(&database, "attempt").await;

        let reply = api.charge("k").await;

        assert_eq!((reply.refusal(), api.runs()), ((503, "ledger_unavailable"), 0));
        assert_eq!(api.ledger.audit("acme").counts(&Query::new()).await.unwrap().operations, 0);
    }

    async fn a_result_that_cannot_be_committed_is_not_acknowledged(database: Database) {
        let api = with_long_lease(&database).await;
        break_journal(&database, "result").await;

        let first = api.charge("k").await;
        expire_leases(&database).await;

        assert_eq!(first.refusal(), (500, "operation_uncertain"));
        assert_eq!((api.charge("k").await.refusal(), api.runs()), ((409, "operation_uncertain"), 1));
    }

    async fn a_running_handler_renews_its_lease(database: Database) {
        let api = Api::with(&database, Ledger::builder().lease(Duration::from_millis(300)), |layer| layer).await;
        let _held = api.hold("k").await;

        expire_leases(&database).await;

        let renewed = async {
            while api.story("k").await.summary.state != State::Running {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), renewed).await.unwrap();
    }

    async fn an_expired_lease_is_uncertain_until_the_late_result(database: Database) {
        let api = with_long_lease(&database).await;
        let (release, call) = api.hold("k").await;
        expire_leases(&database).await;

        assert_eq!(api.ledger.uncertain(None).await.unwrap().operations.len(), 1);
        assert_eq!(api.charge("k").await.refusal(), (409, "operation_uncertain"));
        release.send(answer(201, json!({ "charge": "late" }))).unwrap();
        assert_eq!(call.await.unwrap().status, 201);

        assert_eq!(api.charge("k").await.json["charge"], "late");
        let story = api.story("k").await;
        assert_eq!((story.summary.state, api.runs()), (State::Completed, 1));
        assert!(story.attempts[0].lease_expired_at.is_some() && story.attempts[0].result.as_ref().unwrap().late);
    }

    async fn a_retry_recovers_the_original_effect(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(StatusCode::GATEWAY_TIMEOUT);
        api.next_finding(Finding::unknown());
        api.next_finding(Finding::happened("ch_7").response(answer(201, json!({ "charge": 7 }))));
        api.charge("k").await;
        api.charge("k").await;

        for _ in 0..2 {
            let reply = api.charge("k").await;
            assert_eq!((reply.status, reply.is_replayed(), reply.json), (201, true, json!({ "charge": 7 })));
        }

        assert_eq!(conclusions(&api).await, [Conclusion::Unknown, Conclusion::Happened]);
        assert_eq!((api.story("k").await.summary.reference.as_deref(), api.runs()), (Some("ch_7"), 1));
    }

    async fn a_retry_runs_once_it_is_proved_that_nothing_happened(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(StatusCode::GATEWAY_TIMEOUT);
        let first = api.charge("k").await;
        (0..20).for_each(|_| api.next_finding(Finding::did_not_happen()));

        let replies = futures_util::future::join_all((0..20).map(|_| api.charge("k"))).await;

        assert!(replies.iter().all(|reply| reply.id() == first.id()));
        assert_eq!((api.story("k").await.summary.state, api.runs()), (State::Completed, 2));
    }

    async fn an_operator_reconciles_or_decides(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(StatusCode::BAD_GATEWAY);
        let first = api.charge("k").await;
        let decide = async |tenant, finding| api.ledger.decide(tenant, first.id(), "olga", finding).await.map_err(|error| error.kind());
        api.next_finding(Finding::unknown());

        assert_eq!(api.ledger.reconcile("acme", first.id(), "olga").await.unwrap(), State::Uncertain);
        assert_eq!(decide("other", Finding::did_not_happen()).await, Err(ErrorKind::NotFound));
        assert_eq!(decide("acme", Finding::happened("ch_9").note("On the statement.")).await, Ok(State::Completed));
        assert_eq!(decide("acme", Finding::did_not_happen()).await, Err(ErrorKind::Conflict));

        assert_eq!(api.charge("k").await.json, json!({ "outcome": "completed", "operation_id": first.id(), "effect": "ch_9" }));
        let tries = api.story("k").await.reconciliations;
        let tries: Vec<_> = tries.iter().map(|tried| (tried.operator.as_deref(), tried.decided)).collect();
        assert_eq!(tries, [(Some("olga"), false), (Some("olga"), true)]);
    }

    async fn a_late_success_overrules_a_mistaken_decision(database: Database) {
        let api = with_long_lease(&database).await;
        let (release, call) = api.hold("k").await;
        expire_leases(&database).await;
        let id = api.story("k").await.summary.id;
        api.ledger.decide("acme", &id, "olga", Finding::did_not_happen()).await.unwrap();

        release.send(answer(201, json!({}))).unwrap();
        call.await.unwrap();

        assert_eq!((api.charge("k").await.is_replayed(), api.runs()), (true, 1));
    }

    async fn a_late_rejection_does_not_free_a_key_that_another_attempt_holds(database: Database) {
        let api = with_long_lease(&database).await;
        let (release, call) = api.hold("k").await;
        expire_leases(&database).await;
        api.next_finding(Finding::did_not_happen());
        let _second = api.hold("k").await;

        release.send((StatusCode::SERVICE_UNAVAILABLE, Outcome::Rejected, "").into_response()).unwrap();
        call.await.unwrap();

        assert_eq!((api.charge("k").await.refusal(), api.runs()), ((409, "operation_in_progress"), 2));
    }
}
