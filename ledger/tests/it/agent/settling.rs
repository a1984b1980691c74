//! An action follows its operation, whenever and however that is settled.

use std::time::Duration;

use toolroute::Outcome::{Completed, Uncertain};
use toolroute::agent::ActionState;
use toolroute_ledger::{Finding, State};

use super::{Database, Office, ending, id, task, until};

const BILL: &str = r#"{"amount":1}"#;

on_each_database! {
    async fn a_result_that_comes_after_the_timeout_ends_the_action(database: Database) {
        let office = Office::new(&database).await;
        for (status, state) in [(200, ActionState::Completed), (422, ActionState::Failed), (429, ActionState::Ready)] {
            let (gate, before) = (office.desk.gate.write().await, office.runs());
            office.answer(status);
            let reply = office.hasty.call("order", "{}", &task(&status.to_string())).await;
            until(async || office.runs() > before).await;
            assert_eq!((ending(&reply).0, office.state(&id(&reply)).await), (Uncertain, ActionState::Running));

            drop(gate);
            until(async || office.operation_state(&id(&reply)).await != Some(State::Running)).await;

            assert_eq!(office.state(&id(&reply)).await, state);
        }
    }

    async fn another_channels_retry_of_the_key_moves_the_action(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let action = office.granted("pay", BILL).await;
        assert_eq!(ending(&office.ann.resume(&action).await).0, Uncertain);

        for (status, state) in [(500, ActionState::Uncertain), (200, ActionState::Completed)] {
            office.decide(&action, Finding::did_not_happen()).await;
            assert_eq!(office.state(&action).await, ActionState::Ready);
            office.answer(status);

            assert_eq!(office.pay_by_rest(&action, BILL).await, status);

            assert_eq!(office.state(&action).await, state);
        }
    }

    async fn an_uncertain_action_outlasts_retention_and_can_be_retried(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let action = id(&office.call("order", "{}").await);
        office.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();

        office.ledger.purge().await.unwrap();

        office.decide(&action, Finding::did_not_happen()).await;
        office.answer(200);
        assert_eq!(ending(&office.ann.resume(&action).await).0, Completed);
    }


    async fn a_call_whose_caller_has_left_does_not_start(database: Database) {
        let office = Office::new(&database).await;
        let pool = sqlx::AnyPool::connect(&database.url).await.unwrap();
        let lock = if database.is_sqlite() { "BEGIN IMMEDIATE" } else { "BEGIN; LOCK TABLE toolroute_calls" };
        let held = pool.begin_with(lock).await.unwrap();

        let lost = office.hasty.call("print", "{}", &task("t")).await;
        held.rollback().await.unwrap();
        office.hasty_tools.drain().await;
        let retry = office.call("print", "{}").await;

        assert_eq!((ending(&lost).0, ending(&retry).0, office.runs()), (Uncertain, Completed, 1));
        assert!(!retry.report().unwrap().replayed());
    }
}
