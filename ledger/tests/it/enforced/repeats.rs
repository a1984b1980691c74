//! The rule for repeats, row by row, and the ways in which a grant could be used twice.

use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};
use toolroute::CallContext;
use toolroute::agent::ActionState;
use toolroute_ledger::audit::Approval;
use toolroute_ledger::{ErrorKind, Finding, Ledger};

use super::{ANN, Bank, Counter, Database, asked, boss, payment, rewind};
use crate::support::Reply;

impl Bank {
    async fn large_refund(&self, key: &str, reason: &str) -> Reply {
        self.refund(key, json!({ "amount": 500, "reason": reason }))
            .await
    }
}

on_each_database! {
    async fn a_call_that_has_run_asks_again_and_shows_its_earlier_result(database: Database) {
        let bank = Bank::new(&database).await;
        let agent = bank.session().await;
        let read = async || bank.send("GET /vault", &[], String::new()).await;
        bank.grant(&asked(&read().await)).await;
        let first = read().await;

        let again = read().await;
        let elicits = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "url": {} } } });
        let by_mcp = bank.mcp("2026-07-28", json!({ "name": "vault", "_meta": elicits })).await;
        let by_agent = agent.call("vault", "", &CallContext::default()).await;

        let repeat = asked(&again);
        assert_eq!((&again.json["earlier_result"], again.json["repeats"]["operation_id"].as_str()), (&first.json, Some(first.id())));
        assert!(again.json["repeats"]["at"].as_str().unwrap().ends_with('Z'));
        let text: Value = by_mcp["content"][0]["text"].as_str().unwrap().parse().unwrap();
        assert_eq!((&by_mcp["isError"], &text["earlier_result"], &text["action_id"]), (&json!(true), &first.json, &json!(repeat)));
        assert!(by_agent.report().is_none() && by_agent.for_model().contains(&first.text), "{}", by_agent.for_model());
        bank.grant(&repeat).await;
        let second = read().await;
        assert_eq!((second.text.as_str(), second.is_replayed()), (r#"{"run":2}"#, false));
    }

    async fn a_second_key_is_a_duplicate_and_an_allowed_repeat_asks_and_pays_once(database: Database) {
        let bank = Bank::new(&database).await;
        bank.grant(&asked(&bank.large_refund("one", "").await)).await;
        let first = bank.large_refund("one", "").await;
        assert_eq!(bank.large_refund("two", "").await.refusal(), (409, "duplicate_operation"));

        bank.actions.allow_repeat(first.id(), &boss()).await.unwrap();
        bank.grant(&asked(&bank.large_refund("two", "").await)).await;
        let replies = [bank.large_refund("two", "").await, bank.large_refund("two", "").await];

        assert_eq!(replies.each_ref().map(|reply| (reply.text.as_str(), reply.is_replayed())), [(r#"{"run":2}"#, false), (r#"{"run":2}"#, true)]);
    }

    async fn a_grant_from_before_its_twin_ran_does_not_run(database: Database) {
        let bank = Bank::new(&database).await;
        let agent = bank.session().await;
        let by_agent = agent.call("refund", r#"{"payment":"p1","amount":500,"reason":"Torn"}"#, &CallContext::default()).await;
        let twins = [asked(&bank.large_refund("b", "Damaged").await), by_agent.action().unwrap().id().to_owned()];
        for id in twins.iter().chain([&asked(&bank.large_refund("a", "Broken").await)]) {
            bank.grant(id).await;
        }
        assert_eq!(bank.large_refund("a", "Broken").await.status, 200);

        for (table, column) in [("toolroute_journal", "recorded_at"), ("toolroute_action_events", "recorded_at"), ("toolroute_open_actions", "created_at")] {
            rewind(&database, table, column, 11).await;
        }
        bank.ledger.purge().await.unwrap();

        assert_ne!(asked(&bank.large_refund("b", "Damaged").await), twins[0]);
        assert!(agent.resume(&twins[1]).await.report().is_none());
        assert_eq!((bank.runs(), bank.action(&twins[0]).await.state()), (1, ActionState::Replaced));
    }

    async fn a_new_key_gets_the_outcome_of_the_call_that_held_it_up(database: Database) {
        let bank = Bank::new(&database).await;
        let small = async |key| bank.refund(key, json!({ "amount": 5 })).await;
        bank.counter.status.store(502, SeqCst);
        let lost = small("one").await;
        assert_eq!(small("two").await.headers["toolroute-outcome"], "uncertain");

        bank.ledger.decide("acme", lost.id(), "olga", Finding::happened("re_1")).await.unwrap();
        rewind(&database, "toolroute_journal", "recorded_at", 11).await;

        let retry = small("two").await;
        assert_eq!((retry.id(), retry.is_replayed(), bank.runs()), (lost.id(), true, 1));
    }

    async fn a_call_that_has_the_api_find_the_earlier_effect_gets_that_outcome(database: Database) {
        let builder = Ledger::builder().reconcile_with(async |_| Finding::happened("effect"));
        let bank = Bank::with(&database, builder, Counter::default(), |layer| layer).await;
        bank.grant(&asked(&bank.pay("p1").await)).await;
        for (runs, (path, body, keys)) in (1..).zip([
            ("/deployments", json!({ "dry_run": true }), ["", ""]),
            ("/payments/p1/refunds", json!({ "amount": 5 }), ["r1", "r2"]),
            ("/payments", payment(5), ["p1", "p2"]),
        ]) {
            bank.counter.status.store(502, SeqCst);
            let lost = bank.post(ANN, keys[0], path, body.clone()).await;
            bank.counter.status.store(0, SeqCst);

            let retry = bank.post(ANN, keys[1], path, body).await;

            assert_eq!((retry.id(), retry.is_replayed(), bank.runs()), (lost.id(), true, runs), "{path}");
            assert_eq!(retry.headers["toolroute-outcome"], "completed");
        }
    }

    async fn a_request_outside_the_catalog_is_another_call_with_another_header(database: Database) {
        let bank = Bank::new(&database).await;
        let stamp = async |office| {
            let headers = [("idempotency-key", "k"), ("x-office", office)];
            bank.send("POST /stamps?legacy=1", &headers, String::new()).await
        };

        stamp("north").await;

        assert!(bank.story("k").await.attempts[0].outside_catalog);
        assert!(stamp("north").await.is_replayed());
        assert_eq!((stamp("south").await.refusal(), bank.runs()), ((422, "operation_key_reused"), 1));
    }

    async fn an_uncertain_call_asks_nobody_until_a_person_allows_its_repeat(database: Database) {
        let bank = Bank::new(&database).await;
        bank.grant(&asked(&bank.pay("one").await)).await;
        bank.counter.status.store(502, SeqCst);
        let lost = bank.pay("one").await;
        bank.counter.status.store(0, SeqCst);
        assert_eq!(bank.pay("two").await.id(), lost.id());
        assert_eq!(bank.post("acme/ann/web", "exempt", "/payments", payment(5)).await.id(), lost.id());
        assert!(bank.actions.pending(None).await.unwrap().actions.is_empty());

        bank.actions.allow_repeat(lost.id(), &boss()).await.unwrap();

        assert_eq!(bank.pay("one").await.id(), lost.id());
        let repeat = bank.pay("two").await;
        assert_eq!(repeat.json["repeats"]["state"], "uncertain");
        bank.grant(&asked(&repeat)).await;
        assert_eq!((bank.pay("two").await.status, bank.runs()), (200, 2));
    }

    async fn an_effect_has_one_allowance_which_can_be_withdrawn(database: Database) {
        let bank = Bank::new(&database).await;
        let small = async |key| bank.refund(key, json!({ "amount": 5 })).await;
        let first = small("one").await;
        bank.actions.allow_repeat(first.id(), &boss()).await.unwrap();
        let second = small("two").await;

        for twin in [&first, &second] {
            bank.actions.allow_repeat(twin.id(), &boss()).await.unwrap();
        }
        assert_eq!([small("three").await.status, small("four").await.status], [200, 409]);

        bank.actions.allow_repeat(first.id(), &boss()).await.unwrap();
        bank.actions.withdraw_repeat(second.id(), &boss()).await.unwrap();
        assert_eq!((small("four").await.status, bank.runs()), (409, 3));
        assert_eq!(bank.story("one").await.repeats_allowed.last().unwrap().withdrawn_by.as_deref(), Some("Bo Boss"));
        assert_eq!(bank.actions.withdraw_repeat(first.id(), &boss()).await.unwrap_err().kind(), ErrorKind::Conflict);
    }

    async fn retention_deletes_only_the_links_that_lead_nowhere(database: Database) {
        let bank = Bank::new(&database).await;
        let pay = async |key, amount| bank.post(ANN, key, "/payments", payment(amount)).await;
        bank.actions.refuse(&asked(&pay("refused", 1).await), &boss()).await.unwrap();
        asked(&pay("waiting", 2).await);
        bank.grant(&asked(&pay("paid", 3).await)).await;
        pay("paid", 3).await;

        bank.ledger.purge().await.unwrap();

        assert_eq!((super::count(&database, "toolroute_key_links").await, pay("paid", 3).await.is_replayed()), (2, true));
    }

    async fn a_relayed_refusal_uses_up_its_grant(database: Database) {
        let bank = Bank::new(&database).await;
        for (amount, status) in [(1, 401), (2, 403)] {
            let (pay, before) = (async |key| bank.post(ANN, key, "/payments", payment(amount)).await, bank.runs());
            bank.grant(&asked(&pay("").await)).await;
            bank.counter.status.store(status, SeqCst);

            for _ in 0..5 {
                assert_eq!(pay("").await.headers["toolroute-outcome"], "uncertain");
            }

            assert_eq!(bank.runs(), before + 1);
        }
    }

    async fn the_same_order_of_two_branches_is_two_effects(database: Database) {
        let bank = Bank::new(&database).await;
        let void = async |branch: &str| bank.send(&format!("POST /branches/{branch}/orders/1/void"), &[("authorization", &format!("acme/ann/{branch}"))], String::new()).await.status;
        let uuid = "6f9619ff-8b86-4011-b42d-00c04fc964ff";

        assert_eq!([void("north").await, void("south").await, void(uuid).await, void("7").await], [200; 4]);

        assert_eq!([void("north").await, void(&uuid.to_uppercase().replace('-', "")).await, void("07").await], [409; 3]);
        // A release that stored no ids may have meant any branch.
        database.execute("UPDATE toolroute_effects SET key_ids = '{}'").await.unwrap();
        assert_eq!(void("east").await, 409);
    }
}

#[tokio::test]
async fn the_handler_gets_the_default_that_a_safeguard_judged_by() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let sent = || bank.counter.request.lock().unwrap().clone();

    assert_eq!(
        bank.post(ANN, "", "/deployments", json!({})).await.status,
        200
    );
    assert!(sent().ends_with(r#"{"dry_run":true}"#), "{}", sent());

    bank.refund("\"own key\"", json!({ "amount": 5 })).await;
    assert!(
        sent().contains(r#""currency":"eur""#) && sent().contains("own key"),
        "{}",
        sent()
    );
    asked(
        &bank
            .post(ANN, "", "/deployments", json!({ "dry_run": false }))
            .await,
    );
}

#[tokio::test]
async fn a_clients_own_prompt_is_recorded_as_unverified() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let context = json!({ "toolroute/context": { "authorization": "Ann clicked yes" } });

    bank.mcp(
        "2025-11-25",
        json!({ "name": "wipe", "arguments": { "operation_key": "stated" }, "_meta": context }),
    )
    .await;
    bank.send("POST /wipes", &[("idempotency-key", "bare")], String::new())
        .await;

    assert_eq!(
        (
            bank.story("stated").await.approval,
            bank.story("bare").await.approval
        ),
        (Approval::Stated, Approval::NotRecorded)
    );
    assert!(
        bank.session()
            .await
            .call("wipe", "", &CallContext::default())
            .await
            .report()
            .is_none()
    );
    assert_eq!(bank.runs(), 2);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_databases_clock_says_when_a_grant_has_expired() {
    let mut database = Database::postgres().await;
    database.url += ",pg_catalog";
    let set_clock = async |minutes: u32| {
        let ahead = format!("SELECT pg_catalog.clock_timestamp() + interval '{minutes} minutes'");
        let create = format!(
            "CREATE OR REPLACE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $${ahead}$$"
        );
        database.execute(&create).await.unwrap();
    };
    set_clock(60).await;
    let bank = Bank::new(&database).await;
    let (live, expired) = (
        asked(&bank.post(ANN, "", "/payments", payment(1)).await),
        asked(&bank.pay("").await),
    );
    for id in [&live, &expired] {
        bank.grant(id).await;
    }
    assert_eq!(
        bank.post(ANN, "", "/payments", payment(1)).await.status,
        200
    );

    set_clock(76).await;

    assert_ne!(asked(&bank.pay("").await), expired);
}
