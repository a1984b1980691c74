//! What one principal may have waiting for a person is bounded.

use futures_util::future::join_all;
use toolroute::Outcome::{Completed, Rejected};
use toolroute_ledger::Ledger;

use super::{Database, Office, boss, ending, head, task};

const FULL: (toolroute::Outcome, &str) = (Rejected, "too_many_pending_actions");

fn bill(amount: usize, memo_bytes: usize) -> String {
    format!(
        r#"{{"amount":{amount},"memo":"{}"}}"#,
        "m".repeat(memo_bytes)
    )
}

on_each_database! {
    async fn pending_actions_are_limited_in_number_for_each_principal(database: Database) {
        let office = Office::with(&database, Ledger::builder().max_pending_actions(3)).await;
        let bills: Vec<_> = (0..8).map(|amount| bill(amount, 0)).collect();

        let replies = join_all(bills.iter().map(|bill| office.call("pay", bill))).await;

        let (refused, waiting): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.report().is_some());
        assert!(refused.iter().all(|reply| ending(reply) == FULL));
        assert_eq!((waiting.len(), office.actions.list(None).await.unwrap().actions.len()), (3, 3));

        let first = waiting[0].action().unwrap();
        assert_eq!(office.propose("pay", first.proposal().arguments.as_deref().unwrap()).await, first.id());
        assert_eq!(ending(&office.call("order", "{}").await).0, Completed);
        let bob = office.agent.session(&head("acme/bob")).await.unwrap();
        assert!(bob.call("pay", &bill(9, 0), &task("t")).await.report().is_none());
        office.actions.refuse(first.id(), &boss()).await.unwrap();
        office.propose("pay", &bill(9, 0)).await;
    }

    async fn pending_actions_are_limited_in_bytes(database: Database) {
        let office = Office::with(&database, Ledger::builder().max_pending_bytes(25_000)).await;
        for amount in 0..2 {
            office.propose("pay", &bill(amount, 10_000)).await;
        }

        assert_eq!(ending(&office.call("pay", &bill(2, 10_000)).await), FULL);

        office.propose("pay", &bill(2, 100)).await;
        assert!(database.dump(&["toolroute_payloads"]).await.len() < 25_000);
    }

    async fn repeats_of_an_undecided_action_count_towards_the_bytes(database: Database) {
        let office = Office::with(&database, Ledger::builder().max_pending_bytes(25_000)).await;
        let ann = office.agent.session(&head("acme/ann")).await.unwrap();
        let first = office.propose("pay", &bill(1, 10_000)).await;
        let second = ann.repeat(&first).await;

        let third = ann.repeat(second.action().unwrap().id()).await;

        assert_eq!(ending(&third), FULL);
        assert!(database.dump(&["toolroute_payloads"]).await.len() < 25_000);
    }
}
