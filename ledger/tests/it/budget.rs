//! A caller cannot make the audit large, or unreadable.

use std::sync::atomic::Ordering::SeqCst;

use axum::http::StatusCode;
use serde_json::json;
use toolroute_ledger::Ledger;
use toolroute_ledger::audit::Query;

use crate::support::{ANN, Api, Database, Reply, answer};

/// A call with 60 KB of arguments that are not private, and the longest statements.
async fn large_charge(api: &Api, key: &str, amount: u32) -> Reply {
    let statement = "%01".repeat(5000);
    let headers = [
        ("authorization", ANN),
        ("idempotency-key", key),
        ("toolroute-task", &statement),
        ("toolroute-purpose", &statement),
    ];
    let body = json!({ "amount": amount, "currency": "x".repeat(60_000) });
    (api.send("/accounts/a1/charges", &headers, &body.to_string())).await
}

fn size(record: &impl serde::Serialize) -> usize {
    serde_json::to_vec(record).unwrap().len()
}

on_each_database! {
    async fn a_call_that_does_not_run_stores_little(database: Database) {
        let api = Api::new(&database).await;
        large_charge(&api, "k", 5).await;
        let stored = async || database.dump(&["toolroute%"]).await.len();

        for (is_forbidden, amount, status) in [(false, 5, 201), (false, 6, 422), (true, 5, 403)] {
            api.shop.forbids.store(is_forbidden, SeqCst);
            let before = stored().await;

            assert_eq!(large_charge(&api, "k", amount).await.status, status);

            assert!(stored().await - before < 2048, "{status}");
        }
        let refused = api.story("k").await.attempts.pop().unwrap();
        assert_eq!(refused.arguments, Some(json!({ "account": "a1", "amount": 5, "currency": "[60002 bytes, not shown]" })));
    }

    async fn only_so_many_refusals_of_one_credential_are_recorded(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.max_recorded_refusals(3)).await;
        let attempts = async || api.ledger.audit("acme").counts(&Query::new()).await.unwrap().attempts;
        api.shop.forbids.store(true, SeqCst);

        for key in 0..6 {
            let reply = api.charge(&key.to_string()).await;
            assert_eq!(reply.refusal(), (403, "missing_permission"));
            assert_eq!(reply.headers["toolroute-outcome"], "rejected");
        }

        assert_eq!(attempts().await, 3);
        api.charge_with("acme/ann/key-2", "k", r#"{"amount":5}"#).await;
        api.shop.forbids.store(false, SeqCst);
        assert_eq!((api.charge("k").await.status, attempts().await), (201, 5));
    }

    async fn a_history_of_large_attempts_comes_in_pages_of_bounded_size(database: Database) {
        let api = Api::new(&database).await;
        for _ in 0..20 {
            api.next_answer((StatusCode::FORBIDDEN, toolroute::Outcome::Rejected, ()));
            large_charge(&api, "k", 5).await;
        }

        let first = api.story("k").await;
        let second = api.ledger.audit("acme").operation_from(&first.summary.id, first.next_attempt.unwrap()).await.unwrap().unwrap();

        assert!(size(&first.attempts) < 1024 * 1024 + 10_000);
        let numbers = first.attempts.iter().chain(&second.attempts).map(|attempt| attempt.number);
        assert!(numbers.eq(1..=20) && second.next_attempt.is_none());
    }

    async fn masks_labels_and_references_do_not_grow_a_record_past_its_limits(database: Database) {
        let api = Api::new(&database).await;
        api.next(|attempt| async move {
            attempt.set_reference("r".repeat(100_000));
            attempt.add_evidence("l".repeat(100_000), &1);
            // Each of these becomes a mask of three times its length.
            answer(201, json!(vec!["m"; 15_000]))
        });

        api.charge_with(ANN, "k", r#"{"amount":5,"memo":"m"}"#).await;

        let result = api.story("k").await.attempts.remove(0).result.unwrap();
        assert_eq!((result.reference.unwrap().len(), result.evidence[0].label.len()), (4096, 4096));
        assert_eq!(result.response, Some(json!("[180001 bytes, not shown]")));
    }
}
