//! What a grant covers, and what it does not.

use std::time::Duration;

use toolroute::Outcome::{Completed, Rejected, Uncertain};
use toolroute::agent::{ActionState, EventKind};
use toolroute_ledger::ErrorKind;
use toolroute_ledger::audit::Approval;

use super::{Database, Office, boss, catalog, ending, head, id};

const BILL: &str = r#"{"amount":9007199254740993,"memo":"for the s3cret party"}"#;

impl Office {
    pub(super) async fn pay_by_rest(&self, action_id: &str, body: &'static str) -> u16 {
        let key = self
            .action(action_id)
            .await
            .proposal()
            .operation_key
            .clone();
        self.rest(&key.unwrap(), "/payments", body).await.0
    }

    async fn approvals(&self, action_id: &str) -> (Approval, Vec<Approval>) {
        let operation = self.actions.operation_of(action_id).await.unwrap().unwrap();
        (
            operation.approval,
            operation
                .attempts
                .iter()
                .map(|attempt| attempt.approval)
                .collect(),
        )
    }
}

on_each_database! {
    async fn a_call_runs_once_it_is_granted_and_resumed(database: Database) {
        let office = Office::new(&database).await;
        let action = office.propose("pay", BILL).await;
        for _ in 0..3 {
            assert_eq!(ending(&office.ann.resume(&action).await), (Rejected, "approval_required"));
        }
        let shown = office.actions.pending(None).await.unwrap().actions.remove(0);
        let exact = shown.proposal().arguments.as_deref().unwrap();
        assert!(["9007199254740993", "s3cret", "eur"].iter().all(|part| exact.contains(part)), "{exact}");

        office.actions.grant(&action, &boss()).await.unwrap();
        assert_eq!(office.runs(), 0);

        let restarted = Office::new(&database).await;
        let (first, retry) = (restarted.ann.resume(&action).await, restarted.ann.resume(&action).await);
        assert_eq!((ending(&first).0, retry.report().unwrap().replayed()), (Completed, true));
        assert_eq!(restarted.runs(), 1);
        assert_eq!(office.approvals(&action).await, (Approval::Verified, vec![Approval::Verified; 2]));
        assert_eq!(office.blocks(&action).await, ["approval_required"]);
        let done = office.action(&action).await;
        assert!(matches!(&done.events()[1].kind, EventKind::Granted { person, interface, .. } if person == "Bo Boss" && interface == "desk"));
        assert!(office.actions.pending(None).await.unwrap().actions.is_empty());

        let journal = database.dump(&["toolroute_action%", "toolroute_journal"]).await;
        let audit = office.actions.operation_of(&action).await.unwrap();
        let masked = done.proposal().masked_arguments(catalog::OPERATIONS).unwrap();
        assert!(!format!("{journal} {audit:?} {done:?} {masked}").contains("s3cret"));
    }

    async fn a_read_can_need_approval_too(database: Database) {
        let office = Office::new(&database).await;
        let action = office.granted("peek", "{}").await;

        assert_eq!(ending(&office.ann.resume(&action).await), (Completed, ""));
        assert!(office.ann.resume(&action).await.report().unwrap().replayed());
        assert_eq!(office.runs(), 1);
    }

    async fn an_actions_key_is_no_grant(database: Database) {
        let office = Office::new(&database).await;
        let action = office.propose("pay", BILL).await;
        assert_eq!(office.pay_by_rest(&action, BILL).await, 403);
        office.actions.grant(&action, &boss()).await.unwrap();

        assert_eq!((office.pay_by_rest(&action, r#"{"amount":1}"#).await, office.runs()), (403, 0));

        assert_eq!(office.pay_by_rest(&action, BILL).await, 200);
        assert!(office.ann.resume(&action).await.report().unwrap().replayed());
        assert_eq!(office.approvals(&action).await, (Approval::Verified, vec![Approval::Verified; 2]));
    }

    async fn a_purpose_that_quotes_a_private_text_stays_masked_after_a_revision(database: Database) {
        let office = Office::new(&database).await;
        let context = toolroute::CallContext::default().with_purpose("Pay for the s3cret party");
        let first = id(&office.ann.call("pay", BILL, &context).await);

        let revised = office.ann.revise(&first, r#"{"amount":2,"memo":"for lunch"}"#).await;

        assert_eq!(revised.action().unwrap().proposal().context.purpose(), Some("Pay [private]"));
    }

    async fn concurrent_uses_of_a_grant_run_once(database: Database) {
        let (office, replica) = (Office::new(&database).await, Office::new(&database).await);
        for (tool, arguments, runs) in [("pay", BILL, 1), ("shred", r#"{"id":"a"}"#, 2)] {
            let action = office.granted(tool, arguments).await;

            let uses = [&office, &replica].repeat(8).into_iter().map(|own| own.ann.resume(&action));
            let replies = futures_util::future::join_all(uses).await;

            assert!(replies.iter().any(|reply| ending(reply).0 == Completed));
            assert_eq!(office.runs() + replica.runs(), runs);
            assert_eq!(office.action(&action).await.state(), ActionState::Completed);
        }
    }

    async fn a_host_that_stops_waiting_loses_no_record(database: Database) {
        let office = Office::new(&database).await;
        let action = office.granted("shred", r#"{"id":"a"}"#).await;
        let gate = office.desk.gate.write().await;
        let pause = || tokio::time::sleep(Duration::from_millis(5));

        tokio::select! {
            _ = office.ann.resume(&action) => unreachable!(),
            () = async { while office.runs() == 0 { pause().await } } => {}
        }
        assert_eq!(ending(&office.ann.resume(&action).await), (Uncertain, "operation_in_progress"));
        drop(gate);

        while office.action(&action).await.state() == ActionState::Running {
            pause().await;
        }
        assert_eq!((office.action(&action).await.state(), office.runs()), (ActionState::Completed, 1));
    }

    async fn an_attempt_whose_process_died_is_uncertain(database: Database) {
        let office = Office::new(&database).await;
        let action = office.granted("shred", r#"{"id":"a"}"#).await;
        let started = format!(
            "INSERT INTO toolroute_action_events (action_id, entry, kind, recorded_at, until) VALUES ('{action}', 1, 'started', 1, 2)"
        );
        database.execute(&started).await.unwrap();

        for reply in [office.ann.resume(&action).await, office.call("shred", r#"{"id":"a"}"#).await] {
            assert_eq!((id(&reply), ending(&reply)), (action.clone(), (Uncertain, "operation_uncertain")));
        }
        assert_eq!(office.runs(), 0);
    }

    async fn a_revision_is_a_new_proposal_and_ends_the_old_grant(database: Database) {
        let office = Office::new(&database).await;
        let old = office.granted("pay", BILL).await;
        let before = office.action(&old).await;
        assert_eq!(ending(&office.ann.revise(&old, "{}").await), (Rejected, "invalid_arguments"));
        assert_eq!(office.action(&old).await.state(), ActionState::Ready);

        let new = office.action(&id(&office.ann.revise(&old, r#"{"amount":2}"#).await)).await;

        assert_eq!((new.state(), &new.proposal().replaces), (ActionState::Pending, &Some(old.clone())));
        assert_ne!(new.proposal().operation_key, before.proposal().operation_key);
        assert_eq!(ending(&office.ann.resume(&old).await), (Rejected, "action_replaced"));
        assert_eq!(office.action(&old).await.proposal().arguments, before.proposal().arguments);
        assert_eq!(office.runs(), 0);
    }

    async fn a_decision_is_the_tenants_and_is_made_once(database: Database) {
        let office = Office::new(&database).await;
        let action = office.propose("pay", BILL).await;
        let foreign = office.ledger.actions("other");

        assert_eq!(foreign.grant(&action, &boss()).await.unwrap_err().kind(), ErrorKind::NotFound);
        assert!(foreign.pending(None).await.unwrap().actions.is_empty());
        office.actions.grant(&action, &boss()).await.unwrap();
        for token in ["other/ann", "acme/bob"] {
            let session = office.agent.session(&head(token)).await.unwrap();
            for reply in [session.resume(&action).await, session.repeat(&action).await] {
                assert_eq!((ending(&reply), reply.action().is_none()), ((Rejected, "not_found"), true));
            }
        }
        office.actions.refuse(&action, &boss()).await.unwrap();
        assert_eq!(office.actions.grant(&action, &boss()).await.unwrap_err().kind(), ErrorKind::Conflict);
        assert_eq!(ending(&office.ann.resume(&action).await), (Rejected, "approval_refused"));
        assert_eq!(office.blocks(&action).await, ["wrong_principal", "approval_refused"]);
        assert_eq!(office.runs(), 0);
    }

    async fn a_grant_ends_with_its_time_or_its_arguments(database: Database) {
        let office = Office::new(&database).await;
        let expired = office.propose("pay", BILL).await;
        office.actions.grant(&expired, &boss().valid_for(Duration::ZERO)).await.unwrap();
        assert_eq!(ending(&office.ann.resume(&expired).await), (Rejected, "grant_expired"));

        let edited = office.granted("pay", BILL).await;
        assert_ne!(edited, expired);
        database.execute("UPDATE toolroute_payloads SET details = replace(details, 'eur', 'usd')").await.unwrap();
        assert_eq!(ending(&office.ann.resume(&edited).await), (Rejected, "action_unavailable"));

        let purged = office.propose("pay", BILL).await;
        office.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();
        office.ledger.purge().await.unwrap();
        assert_eq!(office.actions.grant(&purged, &boss()).await.unwrap_err().kind(), ErrorKind::Conflict);
        assert_eq!(ending(&office.ann.resume(&purged).await), (Rejected, "action_unavailable"));
        assert!(!database.dump(&["toolroute_%"]).await.contains("s3cret"));
        assert_eq!(office.runs(), 0);
    }

    async fn no_record_can_be_amended(database: Database) {
        let office = Office::new(&database).await;
        office.granted("pay", BILL).await;

        for sql in [
            "UPDATE toolroute_actions SET needs_approval = 0",
            "DELETE FROM toolroute_actions",
            "UPDATE toolroute_action_events SET person = 'Eve'",
            "DELETE FROM toolroute_action_events",
        ] {
            let error = database.execute(sql).await.unwrap_err();
            assert!(error.to_string().contains("append-only"), "{error}");
        }
    }

    async fn pending_actions_are_paged(database: Database) {
        let office = Office::new(&database).await;
        let mut ids = Vec::new();
        for amount in 0..27 {
            ids.insert(0, office.propose("pay", &format!(r#"{{"amount":{amount}}}"#)).await);
        }

        let first = office.actions.pending(None).await.unwrap();
        let second = office.actions.pending(first.next_cursor.as_deref()).await.unwrap();

        let listed: Vec<_> = first.actions.iter().chain(&second.actions).map(|action| action.id()).collect();
        assert_eq!((first.actions.len(), second.next_cursor.is_none()), (25, true));
        assert_eq!(listed, ids);
    }
}
