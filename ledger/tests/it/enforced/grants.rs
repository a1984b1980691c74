//! What a grant binds, and how long it lasts.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use toolroute::agent::ActionState;
use toolroute_ledger::audit::{Approval, Handling};
use toolroute_ledger::{Finding, Ledger, State};

use super::{ANN, Bank, Counter, Database, asked, boss, count, payment, racers, rewind};
use crate::support::handlings;

async fn expire_grants(database: &Database) {
    rewind(database, "toolroute_action_events", "until", 16).await;
}

on_each_database! {
    async fn a_call_waits_and_then_runs_once_under_any_key_that_it_has_had(database: Database) {
        let bank = Bank::new(&database).await;
        let first = bank.pay("asking").await;
        let id = asked(&first);
        assert_eq!(first.json["approval_url"], format!("https://bank.test/approve/{id}"));
        assert_eq!(first.headers["toolroute-outcome"], "rejected");
        assert_eq!([asked(&bank.pay("again").await), asked(&bank.pay("").await)], [&*id; 2]);
        let action = bank.action(&id).await;
        assert_eq!(action.proposal().arguments.as_deref(), Some(r#"{"amount":5,"to":"cy"}"#));
        assert!(action.proposal().request.as_ref().unwrap().contains(r#""branch":"north""#));
        assert_eq!((bank.runs(), count(&database, "toolroute_journal").await), (0, 0));

        bank.grant(&id).await;
        let replies = [bank.pay("one").await, bank.pay("again").await, bank.pay("one").await];

        assert_eq!(replies.each_ref().map(|reply| reply.text.as_str()), [r#"{"run":1}"#; 3]);
        assert_eq!(replies.each_ref().map(|reply| reply.is_replayed()), [false, true, true]);
        assert_eq!(bank.action(&id).await.state(), ActionState::Completed);
        let story = bank.story("again").await;
        assert_eq!((story.approval, story.approver.as_deref()), (Approval::Verified, Some("Bo Boss")));
        assert_eq!((&*story.summary.channel, &*story.summary.id), ("rest", replies[0].id()));

        let fresh = bank.pay("two").await;
        assert_ne!(asked(&fresh), id);
        assert_eq!((&fresh.json["earlier_result"], fresh.json["repeats"]["operation_id"].as_str()), (&replies[0].json, Some(replies[0].id())));
        assert_eq!((bank.pay("").await.text, bank.pay("two").await.text), (fresh.text.clone(), fresh.text));

        expire_grants(&database).await;
        for key in ["asking", "one", "again"] {
            assert_eq!(bank.pay(key).await.text, r#"{"run":1}"#, "{key}");
        }
        let other_call = bank.post(ANN, "one", "/payments/p/refunds", json!({ "amount": 1 })).await;
        assert_eq!(other_call.refusal(), (422, "operation_key_reused"));
        let repeat = bank.action(&asked(&bank.pay("three").await)).await;
        assert_eq!((repeat.proposal().replaces.as_deref(), bank.runs()), (Some(&*id), 1));
    }

    async fn a_grant_covers_no_other_arguments_principal_tenant_or_scope(database: Database) {
        let bank = Bank::new(&database).await;
        let close = json!({ "step": "close" });
        let granted = [
            asked(&bank.pay("k").await),
            asked(&bank.post(ANN, "", "/branches/north/steps", close.clone()).await),
        ];
        for id in &granted {
            bank.grant(id).await;
        }
        let mut south = payment(5);
        south["branch"] = "south".into();

        for (token, path, body) in [
            (ANN, "/payments", payment(6)),
            ("acme/bob/north", "/payments", payment(5)),
            ("evil/ann/north", "/payments", payment(5)),
            ("acme/ann/south", "/payments", south),
            ("acme/ann/south", "/branches/south/steps", close),
        ] {
            let id = asked(&bank.post(token, "k", path, body).await);
            assert!(!granted.contains(&id), "{token} {path}");
        }

        assert_eq!(bank.runs(), 0);
        assert!(bank.ledger.actions("evil").grant(&asked(&bank.post(ANN, "", "/payments", payment(6)).await), &boss()).await.is_err());
    }

    async fn an_expired_or_withdrawn_grant_runs_nothing(database: Database) {
        let bank = Bank::new(&database).await;
        let expired = asked(&bank.pay("k").await);
        bank.grant(&expired).await;
        expire_grants(&database).await;

        let withdrawn = asked(&bank.pay("k").await);
        bank.grant(&withdrawn).await;
        bank.actions.refuse(&withdrawn, &boss()).await.unwrap();

        assert_ne!(expired, withdrawn);
        assert_eq!(bank.action(&withdrawn).await.proposal().replaces, None);
        for key in ["k", "new", ""] {
            assert_eq!(bank.pay(key).await.refusal(), (403, "approval_refused"));
        }
        assert!(bank.actions.pending(None).await.unwrap().actions.is_empty());
        rewind(&database, "toolroute_action_events", "recorded_at", 61).await;
        assert_ne!(asked(&bank.pay("k").await), withdrawn);
        assert_eq!(bank.runs(), 0);
    }

    async fn an_undecided_action_expires_after_a_day(database: Database) {
        let bank = Bank::new(&database).await;
        let id = asked(&bank.pay("k").await);
        let pass = async |minutes| {
            for table in ["toolroute_actions", "toolroute_open_actions"] {
                rewind(&database, table, "expires_at", minutes).await;
            }
        };
        pass(23 * 60).await;
        assert_eq!(asked(&bank.pay("k").await), id);

        pass(61).await;

        assert_eq!(bank.action(&id).await.state(), ActionState::Expired);
        assert!(bank.actions.grant(&id, &boss()).await.is_err());
        assert!(bank.actions.pending(None).await.unwrap().actions.is_empty());
        assert_ne!(asked(&bank.pay("k").await), id);
    }

    async fn the_times_and_the_number_of_actions_can_be_set(database: Database) {
        let builder = Ledger::builder().max_pending_actions(1);
        let bank = Bank::with(&database, builder, Counter::default(), |layer| {
            layer.keep_refusals_for(Duration::ZERO).expire_actions_after(Duration::from_secs(7200))
        }).await;
        let refused = asked(&bank.pay("k").await);
        bank.actions.refuse(&refused, &boss()).await.unwrap();

        let next = bank.action(&asked(&bank.pay("k").await)).await;

        assert_eq!(next.proposal().expires, Some(next.proposal().at + Duration::from_secs(7200)));
        let one_more = bank.post(ANN, "", "/payments", payment(6)).await;
        assert_eq!(one_more.refusal(), (429, "too_many_pending_actions"));
    }

    async fn a_key_that_was_freed_does_not_outlive_its_grant(database: Database) {
        let builder = Ledger::builder().reconcile_with(async |_| Finding::did_not_happen());
        let bank = Bank::with(&database, builder, Counter::default(), |layer| layer).await;
        let id = asked(&bank.pay("k").await);
        bank.grant(&id).await;
        bank.counter.status.store(502, SeqCst);
        assert_eq!(bank.pay("k").await.status, 502);
        // The first run did not happen, and the grant still stands.
        assert_eq!((bank.pay("k").await.status, bank.runs()), (502, 2));

        expire_grants(&database).await;
        let after = bank.pay("k").await;

        assert_ne!(asked(&after), id);
        let operation = bank.actions.operation_of(&id).await.unwrap().unwrap();
        assert_eq!((operation.summary.state, bank.runs()), (State::DidNotHappen, 2));
        assert_eq!(handlings(&operation).last(), Some(&Handling::Ran));
    }

    async fn an_edited_table_makes_no_grant_cover_another_call(database: Database) {
        let bank = Bank::new(&database).await;
        let small = asked(&bank.pay("a").await);
        asked(&bank.post(ANN, "b", "/payments", payment(5000)).await);
        bank.grant(&small).await;

        database.execute(&format!("UPDATE toolroute_calls SET record_id = '{small}'")).await.unwrap();
        asked(&bank.post(ANN, "b", "/payments", payment(5000)).await);
        database.execute(&format!("UPDATE toolroute_calls SET record_id = '{small}'")).await.unwrap();
        database.execute("UPDATE toolroute_payloads SET details = replace(details, ':5,', ':5000,')").await.unwrap();
        asked(&bank.post(ANN, "b", "/payments", payment(5000)).await);

        assert_eq!(bank.runs(), 0);
    }

    async fn racers_with_their_own_keys_get_one_action_and_one_effect(database: Database) {
        let bank = Bank::new(&database).await;
        let replicas = [bank.clone(), bank.replica(&database).await];
        let race = async |round: &str| {
            let racer = |number: usize| {
                let (bank, key) = (replicas[number % 2].clone(), format!("{round}-{number}"));
                tokio::spawn(async move { bank.pay(&key).await })
            };
            join_all((0..racers()).map(racer)).await.into_iter().map(Result::unwrap)
        };
        let mut ids: Vec<_> = race("ask").await.map(|reply| asked(&reply)).collect();
        ids.dedup();
        assert_eq!(ids.len(), 1);

        bank.grant(&ids[0]).await;
        let mut first_runs = 0;
        for reply in race("run").await {
            first_runs += usize::from(reply.status == 200 && !reply.is_replayed());
            let is_told_of_it = reply.status == 200 || reply.json["earlier_result"]["run"] == 1;
            assert!(is_told_of_it || reply.refusal() == (409, "operation_in_progress"), "{reply:?}");
        }
        assert_eq!(first_runs, 1);

        expire_grants(&database).await;
        for reply in race("ask").await {
            assert_eq!(reply.text, r#"{"run":1}"#);
        }
        assert_eq!((bank.runs(), count(&database, "toolroute_operations").await), (1, 1));
    }

    async fn a_withdrawal_and_a_start_never_both_succeed(database: Database) {
        let bank = Bank::new(&database).await;
        let replica = bank.replica(&database).await;
        for amount in 0..racers() as i64 / 2 {
            let pay = || bank.post(ANN, "", "/payments", payment(amount));
            let (id, before, boss) = (asked(&pay().await), bank.runs(), boss());
            bank.grant(&id).await;
            let withdraw = async {
                tokio::time::sleep(Duration::from_millis(amount as u64 % 8)).await;
                replica.actions.refuse(&id, &boss).await
            };

            let (_, withdrawal) = tokio::join!(pay(), withdraw);

            assert_eq!(bank.runs() - before, usize::from(withdrawal.is_err()));
        }
    }
}

#[tokio::test]
async fn an_attempt_outlasts_its_grant() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let id = asked(&bank.pay("k").await);
    bank.grant(&id).await;
    let gate = bank.counter.gate.write().await;

    let (_, state) = tokio::join!(bank.pay("k"), async {
        while bank.runs() == 0 {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
        rewind(&database, "toolroute_action_events", "until", 16).await;
        let state = bank.action(&id).await.state();
        drop(gate);
        state
    });

    assert_eq!(state, ActionState::Running);
}

#[tokio::test]
async fn no_file_of_sqlites_keeps_what_retention_deleted() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let is_on_disk = || {
        let mut files = database.folder.path().read_dir().unwrap();
        files.any(|file| {
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap())
                .contains("a private card")
        })
    };
    let transfer = json!({ "amount": 1, "card": "a private card" });
    asked(&bank.post(ANN, "k", "/transfers", transfer).await);
    assert!(is_on_disk());

    bank.ledger
        .set_retention("acme", Some(std::time::Duration::ZERO))
        .await
        .unwrap();
    bank.ledger.purge().await.unwrap();

    assert!(!is_on_disk());
}
