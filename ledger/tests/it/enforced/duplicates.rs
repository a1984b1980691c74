//! The same effect under another key.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use toolroute_ledger::audit::Handling;
use toolroute_ledger::{ErrorKind, Finding, Ledger};

use super::{ANN, Bank, Counter, Database, asked, boss, count, racers, rewind};
use crate::support::{Reply, handlings};

async fn refund(bank: &Bank, key: &str) -> Reply {
    let body = json!({ "amount": 5, "reason": format!("Reworded for {key}") });
    bank.refund(key, body).await
}

#[track_caller]
fn duplicate_of(reply: &Reply) -> &str {
    assert_eq!(reply.refusal(), (409, "duplicate_operation"), "{reply:?}");
    assert_eq!(reply.headers["toolroute-outcome"], "rejected");
    reply.json["state"].as_str().unwrap()
}

on_each_database! {
    async fn a_duplicate_is_refused_and_grouped_until_its_time_has_passed(database: Database) {
        let bank = Bank::new(&database).await;
        let first = refund(&bank, "one").await;
        let by = |token| bank.post(token, "k", "/payments/p1/refunds", json!({ "amount": 5.0 }));

        let (new_key, no_key) = (refund(&bank, "two").await, refund(&bank, "").await);
        let (colleague, person) = (by("acme/bob/north").await, by("acme/cat/web").await);

        assert_eq!([&new_key, &no_key, &colleague, &person].map(duplicate_of), ["completed"; 4]);
        assert_eq!(new_key.json["operation_id"], first.id());
        assert!(!format!("{colleague:?}").contains(first.id()));
        assert!(refund(&bank, "one").await.is_replayed());
        assert_eq!(handlings(&bank.story("one").await)[1..5], [Handling::Duplicate; 4]);
        assert_eq!((bank.runs(), count(&database, "toolroute_operations").await), (1, 1));

        assert_eq!(by("other/ann/north").await.status, 200);
        assert_eq!(bank.refund("", json!({ "amount": 6 })).await.status, 200);
        rewind(&database, "toolroute_journal", "recorded_at", 9).await;
        duplicate_of(&refund(&bank, "two").await);
        rewind(&database, "toolroute_journal", "recorded_at", 2).await;
        assert_eq!((refund(&bank, "two").await.status, bank.runs()), (200, 4));
    }

    async fn a_running_or_uncertain_call_refuses_its_duplicates_and_a_failed_one_does_not(database: Database) {
        let builder = Ledger::builder().reconcile_with(async |_| Finding::did_not_happen());
        let bank = Bank::with(&database, builder, Counter::default(), |layer| layer).await;
        bank.counter.status.store(422, SeqCst);
        refund(&bank, "failed").await;
        bank.counter.status.store(502, SeqCst);
        let gate = bank.counter.gate.write().await;

        let (_, while_running) = tokio::join!(refund(&bank, "one"), async {
            while bank.runs() < 2 {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            let reply = refund(&bank, "two").await;
            drop(gate);
            reply
        });
        rewind(&database, "toolroute_journal", "recorded_at", 600).await;
        bank.ledger.purge().await.unwrap();

        assert_eq!(duplicate_of(&while_running), "running");
        assert_eq!(duplicate_of(&refund(&bank, "two").await), "uncertain");
        // Its own key finds that it did not happen, and is no duplicate of itself.
        bank.counter.status.store(0, SeqCst);
        assert_eq!((refund(&bank, "one").await.status, bank.runs()), (200, 3));
    }

    async fn a_duplicate_is_refused_before_a_person_is_asked_and_again_before_it_runs(database: Database) {
        let bank = Bank::new(&database).await;
        let large = |reason| bank.refund("", json!({ "amount": 500, "reason": reason }));
        for reason in ["Broken", "Damaged"] {
            bank.grant(&asked(&large(reason).await)).await;
        }

        assert_eq!(large("Broken").await.status, 200);

        duplicate_of(&large("Broken").await);
        duplicate_of(&large("Damaged").await);
        duplicate_of(&large("Cracked").await);
        assert_eq!((bank.runs(), count(&database, "toolroute_actions").await), (1, 2));
    }

    async fn a_grant_that_met_a_duplicate_does_not_run_once_the_time_has_passed(database: Database) {
        let bank = Bank::new(&database).await;
        let large = |reason| bank.refund("", json!({ "amount": 500, "reason": reason }));
        for reason in ["Broken", "Damaged"] {
            bank.grant(&asked(&large(reason).await)).await;
        }
        large("Broken").await;
        duplicate_of(&large("Damaged").await);

        rewind(&database, "toolroute_journal", "recorded_at", 11).await;

        asked(&large("Damaged").await);
        assert_eq!(bank.runs(), 1);
    }

    async fn nor_does_one_whose_first_attempt_did_not_happen(database: Database) {
        let bank = Bank::new(&database).await;
        let large = |reason| bank.refund("", json!({ "amount": 500, "reason": reason }));
        bank.grant(&asked(&large("Broken").await)).await;
        bank.counter.status.store(502, SeqCst);
        let lost = large("Broken").await;
        bank.ledger.decide("acme", lost.id(), "olga", Finding::did_not_happen()).await.unwrap();
        bank.counter.status.store(0, SeqCst);
        bank.grant(&asked(&large("Damaged").await)).await;
        large("Damaged").await;
        duplicate_of(&large("Broken").await);

        rewind(&database, "toolroute_journal", "recorded_at", 11).await;

        asked(&large("Broken").await);
        assert_eq!(bank.runs(), 2);
    }

    async fn an_allowed_repeat_of_a_granted_call_is_a_new_action(database: Database) {
        let bank = Bank::new(&database).await;
        let large = |key| bank.refund(key, json!({ "amount": 500 }));
        let granted = asked(&large("one").await);
        bank.grant(&granted).await;
        let first = large("one").await;

        bank.actions.allow_repeat(first.id(), &boss()).await.unwrap();

        assert!(large("one").await.is_replayed());
        let repeat = asked(&large("two").await);
        assert_eq!(bank.action(&repeat).await.proposal().replaces, Some(granted));
        bank.grant(&repeat).await;
        assert_ne!(large("two").await.id(), first.id());
        duplicate_of(&large("three").await);
        assert_eq!(bank.runs(), 2);
    }

    async fn a_person_allows_one_repeat_and_the_audit_names_them(database: Database) {
        let bank = Bank::new(&database).await;
        let first = refund(&bank, "one").await;
        let stranger = bank.ledger.actions("evil").allow_repeat(first.id(), &boss()).await;
        assert_eq!(stranger.unwrap_err().kind(), ErrorKind::NotFound);

        bank.actions.allow_repeat(first.id(), &boss()).await.unwrap();
        bank.counter.status.store(429, SeqCst);
        refund(&bank, "limited").await;
        bank.counter.status.store(0, SeqCst);
        let keys = ["a", "b", "c", "d"];
        let replies = join_all(keys.map(|key| refund(&bank, key))).await;

        let ran: Vec<_> = (keys.iter().zip(&replies)).filter(|(_, reply)| reply.status == 200).collect();
        assert_eq!((ran.len(), bank.runs()), (1, 3));
        assert_eq!(bank.story(ran[0].0).await.repeat_allowed_by.as_deref(), Some("Bo Boss"));
        assert_eq!(bank.story("one").await.repeats_allowed[0].person, "Bo Boss");
        duplicate_of(&refund(&bank, "limited").await);
    }

    async fn racers_with_different_keys_have_one_effect(database: Database) {
        let bank = Bank::new(&database).await;
        let replicas = [bank.clone(), bank.replica(&database).await];
        let racer = |number: usize| {
            let bank = replicas[number % 2].clone();
            tokio::spawn(async move { refund(&bank, &format!("k{number}")).await })
        };

        let replies = join_all((0..racers()).map(racer)).await;

        let refused = replies.iter().flatten().filter(|reply| reply.json["code"] == "duplicate_operation");
        assert_eq!((bank.runs(), refused.count()), (1, racers() - 1));
        assert_eq!(count(&database, "toolroute_operations").await, 1);
    }

    async fn no_digest_of_a_private_value_outlives_retention(database: Database) {
        let bank = Bank::new(&database).await;
        let tip = |key| bank.post(ANN, key, "/tips", json!({ "card": "4242" }));
        tip("one").await;
        refund(&bank, "refund").await;
        asked(&bank.pay("pay").await);
        bank.ledger.purge().await.unwrap();
        duplicate_of(&tip("two").await);

        bank.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();
        bank.ledger.purge().await.unwrap();

        assert_eq!(count(&database, "toolroute_effects WHERE is_private = 1").await, 0);
        assert_eq!(count(&database, "toolroute_calls").await, 0);
        duplicate_of(&refund(&bank, "again").await);
        rewind(&database, "toolroute_journal", "recorded_at", 11).await;
        bank.ledger.purge().await.unwrap();
        assert_eq!(count(&database, "toolroute_effects").await, 0);
    }

    async fn a_member_outside_the_catalog_hides_no_duplicate(database: Database) {
        let bank = Bank::new(&database).await;
        let tip = |body: &str| bank.send("POST /tips", &[], body.into());
        assert_eq!(tip(r#"{"card":"1"}"#).await.status, 200);

        duplicate_of(&tip(r#"{"card":"\u0031","note":"again"}"#).await);
        for body in [r#"{"card":1}"#, r#"{"card":"2","card":"1"}"#, "{}", "card=1"] {
            assert_eq!(tip(body).await.status, 400, "{body}");
        }

        assert_eq!(bank.runs(), 1);
    }
}

#[tokio::test]
async fn a_rejected_call_is_no_duplicate_after_its_key_has_served_another_tool() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    bank.counter.status.store(429, SeqCst);
    bank.refund("k", json!({ "amount": 5 })).await;
    bank.counter.status.store(0, SeqCst);
    let stamped = bank
        .send("POST /stamps", &[("idempotency-key", "k")], String::new())
        .await;

    let refunded = bank.refund("k2", json!({ "amount": 5 })).await;

    assert_eq!(
        (stamped.status, refunded.status, bank.runs()),
        (200, 200, 3)
    );
}
