//! Which ends of an action are final, and who may go on from there.

use std::sync::atomic::Ordering::SeqCst;
use toolroute::Outcome::{Completed, Failed, Rejected, Uncertain};
use toolroute::agent::ActionState;
use toolroute_ledger::Finding;

use super::{Database, Office, boss, ending, head, id};

const BILL: &str = r#"{"amount":1}"#;
const OTHER_BILL: &str = r#"{"amount":2}"#;

impl Office {
    /// A granted payment that failed before the ledger saw its key.
    async fn limited(&self, bill: &str) -> String {
        let action = self.granted("pay", bill).await;
        self.desk.is_limited.store(true, SeqCst);
        assert_eq!(ending(&self.ann.resume(&action).await).0, Failed);
        self.desk.is_limited.store(false, SeqCst);
        action
    }
}

on_each_database! {
    async fn a_failed_action_that_runs_on_retry_is_completed(database: Database) {
        let office = Office::new(&database).await;
        let action = office.limited(BILL).await;

        assert_eq!(ending(&office.ann.resume(&action).await).0, Completed);

        assert_eq!((office.action(&action).await.state(), office.runs()), (ActionState::Completed, 1));
    }

    async fn a_failed_action_that_is_revised_or_refused_runs_no_more(database: Database) {
        let office = Office::new(&database).await;
        let (revised, refused) = (office.limited(BILL).await, office.limited(r#"{"amount":3}"#).await);

        assert_ne!(id(&office.ann.revise(&revised, OTHER_BILL).await), revised);
        office.actions.refuse(&refused, &boss()).await.unwrap();

        assert_eq!(ending(&office.ann.resume(&revised).await), (Rejected, "action_replaced"));
        assert_eq!(ending(&office.ann.resume(&refused).await), (Rejected, "approval_refused"));
        assert_eq!(office.runs(), 0);
    }

    async fn a_completed_or_replaced_action_has_no_revision(database: Database) {
        let office = Office::new(&database).await;
        let completed = office.granted("pay", BILL).await;
        assert_eq!(ending(&office.ann.resume(&completed).await).0, Completed);
        let replaced = office.propose("pay", BILL).await;
        assert!(office.ann.revise(&replaced, OTHER_BILL).await.report().is_none());

        assert_eq!(ending(&office.ann.revise(&completed, OTHER_BILL).await), (Rejected, "action_completed"));
        assert_eq!(ending(&office.ann.revise(&replaced, BILL).await), (Rejected, "action_replaced"));
        let error = office.actions.grant(&completed, &boss()).await.unwrap_err();
        assert!(error.to_string().contains("`completed`"), "{error}");
    }

    async fn a_call_that_did_not_happen_runs_again_as_the_same_action(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let first = id(&office.call("order", "{}").await);
        let operation = office.actions.operation_of(&first).await.unwrap().unwrap();
        office.ledger.decide("acme", &operation.summary.id, "Bo", Finding::did_not_happen()).await.unwrap();
        office.answer(200);

        let retry = office.call("order", "{}").await;

        assert_eq!((ending(&retry).0, id(&retry)), (Completed, first.clone()));
        assert!(office.ann.resume(&first).await.report().unwrap().replayed());
        assert_eq!(office.runs(), 2);
    }

    async fn an_action_that_ended_has_one_revision(database: Database) {
        let office = Office::new(&database).await;
        office.answer(422);
        let failed = id(&office.call("print", "{}").await);
        office.answer(200);
        let refused = office.propose("pay", BILL).await;
        office.actions.refuse(&refused, &boss()).await.unwrap();

        for (action, arguments) in [(&failed, "{}"), (&refused, OTHER_BILL)] {
            assert_ne!(&id(&office.ann.revise(action, arguments).await), action);
            assert_eq!(ending(&office.ann.revise(action, arguments).await), (Rejected, "action_replaced"));
        }

        assert_eq!((office.action(&refused).await.state(), office.runs()), (ActionState::Refused, 2));
    }

    async fn a_smaller_read_can_replace_an_action_and_cannot_pass_for_it(database: Database) {
        let office = Office::new(&database).await;
        let (action, smaller) = (office.propose("browse", r#"{"limit":500}"#).await, r#"{"limit":5}"#);

        assert_eq!(ending(&office.ann.resume_with(&action, smaller).await), (Rejected, "arguments_changed"));
        assert_eq!(ending(&office.ann.revise(&action, smaller).await).0, Completed);

        assert_eq!((office.state(&action).await, office.runs()), (ActionState::Replaced, 1));
    }

    async fn a_grant_holds_only_for_the_request_that_its_scope_makes(database: Database) {
        let office = Office::new(&database).await;
        let action = office.granted("lock", "{}").await;
        let upstairs = office.agent.session(&head("acme/ann/top")).await.unwrap();

        assert_eq!(ending(&upstairs.resume(&action).await), (Rejected, "arguments_changed"));
        assert_ne!(id(&upstairs.call("lock", "{}", &super::task("t")).await), action);
        assert_eq!((office.blocks(&action).await, office.runs()), (vec!["arguments_changed".into()], 0));
    }

    async fn settling_an_operation_settles_its_action(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        for (bill, finding, state) in [
            (OTHER_BILL, Finding::happened("p1"), ActionState::Completed),
            (BILL, Finding::did_not_happen(), ActionState::Ready),
            (r#"{"amount":3}"#, Finding::unknown(), ActionState::Uncertain),
        ] {
            let action = office.granted("pay", bill).await;
            assert_eq!(ending(&office.ann.resume(&action).await).0, Uncertain);
            let operation = office.actions.operation_of(&action).await.unwrap().unwrap();

            office.ledger.decide("acme", &operation.summary.id, "Bo", finding).await.unwrap();

            assert_eq!(office.action(&action).await.state(), state);
        }
    }


}
