//! A user's store, written with only the trait's first methods and events, gives the same protection.

use std::sync::Mutex;

use toolroute::Outcome::{Completed, Uncertain};
use toolroute::agent::{Action, Agent, Approvals, Event, EventKind, Proposal, StoreFuture};
use toolroute_ledger::Finding;

use super::{Database, Office, ending, head, id, identify};

#[derive(Default)]
struct Memory(Mutex<Vec<Action>>);

impl Memory {
    fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Vec<Action>) -> T,
    ) -> StoreFuture<'static, T> {
        Box::pin(std::future::ready(Ok(work(&mut self.0.lock().unwrap()))))
    }
}

impl Approvals for Memory {
    fn insert<'a>(&'a self, proposal: &'a Proposal) -> StoreFuture<'a, bool> {
        self.with(|actions| {
            let place = |proposal: &Proposal| (proposal.subject(), proposal.ordinal);
            let is_free =
                (actions.iter()).all(|action| place(action.proposal()) != place(proposal));
            actions.extend(is_free.then(|| Action::new(proposal.clone(), Vec::new())));
            is_free
        })
    }

    fn latest<'a>(&'a self, like: &'a Proposal) -> StoreFuture<'a, Option<Action>> {
        let is_like = |action: &&Action| action.proposal().subject() == like.subject();
        self.with(|actions| actions.iter().rfind(is_like).cloned())
    }

    fn get<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<Action>> {
        self.with(|actions| actions.iter().find(|action| action.id() == id).cloned())
    }

    fn append<'a>(&'a self, read: &'a Action, event: &'a Event) -> StoreFuture<'a, bool> {
        use EventKind::{Blocked, Ended, Granted, Refused, Replaced, Started};
        assert!(matches!(
            event.kind,
            Granted { .. }
                | Refused { .. }
                | Replaced
                | Blocked { .. }
                | Started { .. }
                | Ended { .. }
        ));
        self.with(|actions| {
            let stored = actions
                .iter_mut()
                .find(|action| action.id() == read.id())
                .unwrap();
            let is_current = stored.events().len() == read.events().len();
            if is_current {
                let events = [read.events(), std::slice::from_ref(event)].concat();
                *stored = Action::new(read.proposal().clone(), events);
            }
            is_current
        })
    }
}

#[tokio::test]
async fn callers_that_were_put_off_get_the_first_action_from_another_store() {
    let database = Database::sqlite().await;
    let mut office = Office::new(&database).await;
    let agent = Agent::builder(office.tools.clone()).approvals(Memory::default(), identify);
    office.ann = (agent.build().unwrap().session(&head("acme/ann")).await).unwrap();
    office.answer(500);
    let gate = office.desk.gate.write().await;
    let first = office.start("order").await;
    assert_eq!(
        ending(&office.call("order", "{}").await).1,
        "operation_in_progress"
    );
    drop(gate);
    let first = first.await.unwrap();
    assert_eq!(ending(&first).0, Uncertain);
    let key = first.action().unwrap().proposal().operation_key.as_deref();
    let audit = office.ledger.audit("acme");
    let operation = audit.operation_by_key("ann", key.unwrap()).await.unwrap();
    let (operation, finding) = (operation.unwrap().summary.id, Finding::happened("o1"));
    (office
        .ledger
        .decide("acme", &operation, "Bo", finding)
        .await)
        .unwrap();

    for _ in 0..2 {
        let repeat = office.call("order", "{}").await;
        assert_eq!((id(&repeat), ending(&repeat).0), (id(&first), Completed));
    }
    assert_eq!(office.runs(), 1);
}
