//! A caller that got no final outcome finds the same action when it comes back.

use std::sync::atomic::Ordering::SeqCst;

use toolroute::Outcome::{Completed, Failed, Rejected, Uncertain};
use toolroute::agent::ActionState;
use toolroute_ledger::Finding;

use super::{Database, Office, boss, ending, id, until};

const BILL: &str = r#"{"amount":1}"#;

on_each_database! {
    async fn each_caller_that_was_told_to_wait_gets_the_first_answer(database: Database) {
        let office = Office::new(&database).await;
        for (tool, content) in [("order", r#"json: {"run":1}"#), ("print", "action_completed")] {
            let (gate, before) = (office.desk.gate.write().await, office.runs());
            let first = office.start(tool).await;
            for _ in 0..2 {
                let early = office.call(tool, "{}").await;
                assert!(early.for_model().contains("Wait, then send the same call unchanged"));
            }
            drop(gate);
            let first = first.await.unwrap();

            for _ in 0..2 {
                let late = office.call(tool, "{}").await;
                assert_eq!((id(&late), ending(&late).0), (id(&first), Completed));
                assert!(late.report().unwrap().replayed() && late.for_model().contains(content));
            }
            assert_eq!(office.runs(), before + 1);

            // Everyone has been told, so one more call is meant as a second action.
            assert_ne!(id(&office.call(tool, "{}").await), id(&first));
            assert_eq!(office.runs(), before + 2);
        }
    }

    async fn a_caller_that_was_told_to_wait_gets_the_first_failure(database: Database) {
        let office = Office::new(&database).await;
        office.answer(422);
        for tool in ["order", "print"] {
            let (gate, before) = (office.desk.gate.write().await, office.runs());
            let first = office.start(tool).await;
            assert_eq!(ending(&office.call(tool, "{}").await), (Uncertain, "operation_in_progress"));
            drop(gate);
            let first = first.await.unwrap();

            let late = office.call(tool, "{}").await;

            assert_eq!((id(&late), ending(&late).0, office.runs()), (id(&first), Failed, before + 1));
        }
    }

    async fn a_repeat_after_reconciliation_gets_the_outcome_and_has_no_effect(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let order = id(&office.call("order", "{}").await);
        let payment = office.granted("pay", BILL).await;
        assert_eq!(ending(&office.ann.resume(&payment).await).0, Uncertain);
        office.answer(200);

        for (action, tool, arguments) in [(&order, "order", "{}"), (&payment, "pay", BILL)] {
            office.decide(action, Finding::happened("effect-7")).await;

            let repeat = office.call(tool, arguments).await;

            assert_eq!((&id(&repeat), ending(&repeat).0, office.runs()), (action, Completed, 2));
            assert!(repeat.for_model().contains("effect-7"));
        }
        assert_ne!(office.propose("pay", BILL).await, payment);
    }

    async fn the_hosts_doubt_and_each_duplicate_are_answered_separately(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let action = office.granted("pay", BILL).await;
        assert_eq!(ending(&office.ann.resume(&action).await).0, Uncertain);
        assert_eq!(ending(&office.call("pay", BILL).await).0, Uncertain);
        office.decide(&action, Finding::happened("p1")).await;

        for _ in 0..2 {
            let repeat = office.call("pay", BILL).await;
            assert_eq!((id(&repeat), ending(&repeat).0), (action.clone(), Completed));
        }

        assert_ne!(office.propose("pay", BILL).await, action);
    }

    async fn a_hosts_resume_does_not_answer_for_its_model(database: Database) {
        let office = Office::new(&database).await;
        office.desk.status.store(429, SeqCst);
        let limited = office.call("order", "{}").await;
        assert_eq!(ending(&limited).0, Rejected);
        office.answer(200);
        assert_eq!(ending(&office.ann.resume(&id(&limited)).await).0, Completed);

        let retry = office.call("order", "{}").await;

        assert_eq!((id(&retry), office.desk.effects.load(SeqCst)), (id(&limited), 1));
    }

    async fn a_caller_that_stopped_waiting_gets_the_answer_that_it_missed(database: Database) {
        let office = Office::new(&database).await;
        let gate = office.desk.gate.write().await;
        let call = office.start("order").await;
        call.abort();
        assert!(call.await.unwrap_err().is_cancelled());
        drop(gate);
        let action = office.actions.list(None).await.unwrap().actions[0].id().to_owned();
        until(async || office.state(&action).await == ActionState::Completed).await;

        let retry = office.call("order", "{}").await;

        assert_eq!((id(&retry), ending(&retry).0, office.runs()), (action, Completed, 1));
    }

    async fn a_caller_in_doubt_finds_the_hosts_repeat_and_adds_no_third_action(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let first = id(&office.call("order", "{}").await);
        office.answer(200);
        let repeated = office.ann.repeat(&first).await;

        let retry = office.call("order", "{}").await;

        assert_eq!((id(&retry), ending(&retry).0, office.runs()), (id(&repeated), Completed, 2));
    }

    async fn an_action_keeps_its_outcome_after_its_grant_or_its_arguments_are_gone(database: Database) {
        let office = Office::new(&database).await;
        let mut actions = Vec::new();
        for (status, outcome) in [(200, Completed), (422, Failed)] {
            office.answer(status);
            let action = office.propose("pay", &format!(r#"{{"amount":{status}}}"#)).await;
            office.actions.grant(&action, &boss()).await.unwrap();
            assert_eq!(ending(&office.ann.resume(&action).await).0, outcome);
            office.expire_grant(&action).await;
            actions.push((action, outcome));
        }

        for _ in 0..2 {
            for (action, outcome) in &actions {
                let reply = office.ann.resume(action).await;
                assert_eq!((ending(&reply).0, reply.report().unwrap().replayed()), (*outcome, true));
                assert!(!reply.for_model().contains("did not run"));
            }
            database.execute("DELETE FROM toolroute_payloads").await.unwrap();
        }
        assert_eq!(office.runs(), 2);
    }
}
