//! What a program learns of actions: the feed, the counts, and their JSON.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde_json::json;
use toolroute_ledger::audit::Query;
use toolroute_ledger::changes::ChangeKind::{self, *};
use toolroute_ledger::{Finding, Ledger, LedgerLayer};

use super::{ANN, Bank, Database, asked, boss, payment, rewind};

async fn changes_of(bank: &Bank, id: &str) -> Vec<ChangeKind> {
    let changes = bank.ledger.changes(0).await.unwrap().into_iter();
    changes
        .filter(|change| change.id == id)
        .map(|change| change.kind)
        .collect()
}

/// Pending actions, and live grants.
async fn counts(bank: &Bank) -> (u64, u64) {
    let backlog = bank.ledger.audit("acme").backlog().await.unwrap();
    (backlog.pending_actions, backlog.live_grants)
}

on_each_database! {
    async fn the_feed_and_the_counts_follow_an_action(database: Database) {
        let bank = Bank::new(&database).await;
        let id = asked(&bank.pay("k").await);
        asked(&bank.post("other/bob/north", "k", "/payments", payment(5)).await);
        assert_eq!(counts(&bank).await, (1, 0));
        bank.grant(&id).await;
        assert_eq!(counts(&bank).await, (0, 1));

        bank.counter.status.store(429, SeqCst);
        bank.pay("k").await;
        assert_eq!(counts(&bank).await, (0, 1));
        bank.counter.status.store(502, SeqCst);
        let lost = bank.pay("k").await;
        assert_eq!(counts(&bank).await, (0, 0));
        bank.ledger.decide("acme", lost.id(), "olga", Finding::did_not_happen()).await.unwrap();
        assert_eq!(counts(&bank).await, (0, 1));
        bank.counter.status.store(0, SeqCst);
        bank.pay("k").await;

        assert_eq!(counts(&bank).await, (0, 0));
        let expected = [ActionPending, ActionGranted, ActionStarted, ActionEnded, ActionStarted, ActionEnded, ActionEnded, ActionStarted, ActionEnded];
        assert_eq!(changes_of(&bank, &id).await, expected);
        let page = bank.ledger.audit("acme").list(&Query::new()).await.unwrap();
        assert_eq!(page.operations[0].approver.as_deref(), Some("Bo Boss"));
    }

    async fn an_action_that_comes_to_nothing_says_so_once(database: Database) {
        let bank = Bank::new(&database).await;
        let ask = async |amount| asked(&bank.post(ANN, "", "/payments", payment(amount)).await);
        let (refused, granted, emptied) = (ask(1).await, ask(2).await, ask(3).await);

        bank.actions.refuse(&refused, &boss()).await.unwrap();
        bank.grant(&granted).await;
        rewind(&database, "toolroute_open_actions", "expires_at", 16).await;

        assert_eq!(counts(&bank).await, (1, 0));
        assert_eq!(changes_of(&bank, &refused).await, [ActionPending, ActionRefused]);
        assert_eq!(changes_of(&bank, &granted).await, [ActionPending, ActionGranted, ActionExpired]);
        bank.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();
        bank.ledger.purge().await.unwrap();
        assert_eq!(changes_of(&bank, &emptied).await, [ActionPending, ActionExpired]);
        assert_eq!(database.number("SELECT count(*) FROM toolroute_open_actions").await, 0);
    }
}

#[tokio::test]
async fn an_action_serializes_without_its_key_or_a_private_value() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let id = asked(
        &bank
            .post(
                ANN,
                "k",
                "/transfers",
                json!({ "amount": 5, "card": "4242-4242" }),
            )
            .await,
    );

    let action = bank.actions.grant(&id, &boss()).await.unwrap();

    let shown = json!(action);
    assert_eq!(
        shown["arguments"],
        json!({ "amount": 5, "card": "[private]" })
    );
    assert_eq!(
        (
            &shown["state"],
            &shown["events"][0]["kind"],
            &shown["events"][0]["person"]
        ),
        (&json!("ready"), &json!("granted"), &json!("Bo Boss"))
    );
    assert!(shown["created_at"].as_str().unwrap().ends_with('Z'));
    assert!(
        !shown
            .to_string()
            .contains(action.proposal().operation_key.as_deref().unwrap())
    );
    let without_catalog =
        toolroute::agent::Action::new(action.proposal().clone(), Vec::new(), action.state());
    assert_eq!(json!(without_catalog)["arguments"], json!(null));
}

#[tokio::test]
async fn recording_a_write_does_not_change_what_its_caller_is_told() {
    let database = Database::sqlite().await;
    let record = |layer: LedgerLayer| layer.record_all_writes(true);
    let recording = Bank::with(&database, Ledger::builder(), Default::default(), record).await;
    let plain = Bank::new(&database).await;

    for status in [200, 401, 403, 404, 409, 429, 502] {
        let told = async |bank: &Bank| {
            bank.counter.status.store(status, SeqCst);
            let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "dust" } });
            let reply = bank.post(ANN, "", "/mcp", call).await;
            (
                reply.status,
                reply.json["result"]["_meta"]["toolroute/result"]["outcome"].clone(),
            )
        };
        assert_eq!(told(&recording).await, told(&plain).await, "{status}");
    }
    assert_eq!(
        database
            .number("SELECT count(*) FROM toolroute_operations")
            .await,
        7
    );
}
