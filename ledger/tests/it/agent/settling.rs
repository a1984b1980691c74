//! An action follows its operation, whenever and however that is settled.

use std::time::{Duration, SystemTime};

use toolroute::Outcome::{Completed, Uncertain};
use toolroute::agent::{ActionState, Approvals, Event, EventKind};
use toolroute_ledger::{Finding, State};

use super::{Database, Office, ending, id, task, until};

const BILL: &str = r#"{"amount":1}"#;

impl Office {
    /// Appends an event as another process would.
    pub(super) async fn append(&self, id: &str, kind: EventKind) {
        let event = Event::new(SystemTime::now(), kind);
        while !self
            .ledger
            .append(&self.action(id).await, &event)
            .await
            .unwrap()
        {}
    }

    /// An action lapses with the first of its grants to expire, so this needs no waiting.
    pub(super) async fn expire_grant(&self, id: &str) {
        let expired = EventKind::Granted {
            person: "Bo".into(),
            interface: "desk".into(),
            expires: SystemTime::UNIX_EPOCH,
        };
        self.append(id, expired).await;
    }
}

fn started(time_left: Duration) -> EventKind {
    let deadline = SystemTime::now() + time_left;
    EventKind::Started { deadline }
}

on_each_database! {
    async fn a_result_that_comes_after_the_timeout_ends_the_action(database: Database) {
        let office = Office::new(&database).await;
        for (status, state) in [(200, ActionState::Completed), (422, ActionState::Failed), (429, ActionState::Failed)] {
            let (gate, before) = (office.desk.gate.write().await, office.runs());
            office.answer(status);
            let reply = office.hasty.call("order", "{}", &task(&status.to_string())).await;
            until(async || office.runs() > before).await;
            assert_eq!((ending(&reply).0, office.state(&id(&reply)).await), (Uncertain, ActionState::Uncertain));

            drop(gate);
            until(async || office.operation_state(&id(&reply)).await != Some(State::Running)).await;

            assert_eq!(office.state(&id(&reply)).await, state);
        }
    }

    async fn a_decision_ends_an_action_that_still_counts_as_running(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let action = office.granted("pay", BILL).await;
        // The attempt's process dies after the handler, and long before the deadline.
        office.append(&action, started(Duration::from_secs(3600))).await;
        assert_eq!(office.pay_by_rest(&action, BILL).await, 500);
        assert_eq!(office.state(&action).await, ActionState::Running);

        office.decide(&action, Finding::happened("p1")).await;

        assert_eq!(office.state(&action).await, ActionState::Completed);
        assert_eq!((ending(&office.ann.resume(&action).await).0, office.runs()), (Completed, 1));
    }

    async fn another_channels_retry_of_the_key_moves_the_action(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let action = office.granted("pay", BILL).await;
        assert_eq!(ending(&office.ann.resume(&action).await).0, Uncertain);

        for (status, state) in [(500, ActionState::Uncertain), (200, ActionState::Completed)] {
            office.decide(&action, Finding::did_not_happen()).await;
            assert_eq!(office.state(&action).await, ActionState::Failed);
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

    async fn an_old_verdict_does_not_cover_an_attempt_that_is_still_on_its_way(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let action = id(&office.call("order", "{}").await);
        office.decide(&action, Finding::did_not_happen()).await;
        // The ledger's times are whole milliseconds.
        tokio::time::sleep(Duration::from_millis(5)).await;

        office.append(&action, started(Duration::ZERO)).await;

        assert_eq!(office.state(&action).await, ActionState::Uncertain);
    }
}
