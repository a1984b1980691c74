//! What the earlier releases' two kinds of approval stored goes on under the one that there is now.
//!
//! In the task `t`, the agent left payments of 1 (pending), 2 (granted), 3 (completed) and 4
//! (uncertain), and an uncertain order and print. Over REST there is an order under the key
//! `ordered`. Version 5 also has REST payments of 5 (`waiting`), 6 (`lost`) and 7 (`paid`).

use toolroute::Outcome::{Completed, Uncertain};
use toolroute::agent::ActionState;
use toolroute_ledger::Finding;

use super::{Database, Office, boss, ending, id, task};
use crate::upgrade::load;

fn bill(amount: u8) -> String {
    format!(r#"{{"amount":{amount}}}"#)
}

async fn check_the_agents(office: &Office) {
    let mut actions = office.actions.list(None).await.unwrap().actions;
    actions.reverse();
    let states: Vec<_> = actions.iter().map(|action| action.state()).collect();
    let in_doubt = [ActionState::Uncertain; 3];
    let before = [
        ActionState::Pending,
        ActionState::Ready,
        ActionState::Completed,
        ActionState::Completed,
    ];
    assert_eq!(states[..7], [&before[..], &in_doubt].concat());
    assert!(
        actions
            .iter()
            .all(|action| action.proposal().arguments.is_some())
    );

    for (tool, arguments, action) in [
        ("order", "{}".into(), 4),
        ("print", "{}".into(), 5),
        ("pay", bill(4), 6),
    ] {
        let repeat = office.call(tool, &arguments).await;
        assert_eq!(
            (ending(&repeat).0, id(&repeat).as_str()),
            (Uncertain, actions[action].id())
        );
    }
    assert!(
        office
            .ann
            .resume(actions[2].id())
            .await
            .report()
            .unwrap()
            .replayed()
    );
    assert_eq!(
        office.rest("ordered", "/orders", "").await,
        (200, r#"{"run":2}"#.into())
    );
    office
        .decide(actions[4].id(), Finding::happened("order-1"))
        .await;
    assert!(
        office
            .call("order", "{}")
            .await
            .for_model()
            .contains("order-1")
    );
    assert_eq!(office.runs(), 0);

    assert_eq!(office.propose("pay", &bill(1)).await, actions[0].id());
    office
        .actions
        .grant(actions[0].id(), &boss())
        .await
        .unwrap();
    office
        .decide(actions[6].id(), Finding::did_not_happen())
        .await;
    let fresh = office.ann.call("order", "{}", &task("done")).await;
    for reply in [
        office.ann.resume(actions[0].id()).await,
        office.call("pay", &bill(2)).await,
        office.call("pay", &bill(4)).await,
        fresh,
    ] {
        assert_eq!(
            (ending(&reply).0, reply.report().unwrap().replayed()),
            (Completed, false)
        );
    }
    assert_eq!(
        (
            office.runs(),
            office
                .ledger
                .audit("acme")
                .backlog()
                .await
                .unwrap()
                .live_grants
        ),
        (4, 0)
    );
}

on_each_database! {
    async fn a_database_of_the_first_release_opens_whole(database: Database) {
        load(&database, 2).await;

        check_the_agents(&Office::new(&database).await).await;
    }

    async fn a_database_of_the_second_release_opens_whole(database: Database) {
        load(&database, 5).await;
        let office = Office::new(&database).await;
        check_the_agents(&office).await;
        let pay = async |key, amount| office.rest(key, "/payments", &bill(amount)).await;

        assert_eq!([pay("lost", 6).await.0, pay("new", 6).await.0, pay("paid", 7).await.0], [500, 500, 200]);
        assert!(pay("newer", 7).await.1.contains("earlier_result"));
        let waiting: serde_json::Value = pay("waiting", 5).await.1.parse().unwrap();
        office.actions.grant(waiting["action_id"].as_str().unwrap(), &boss()).await.unwrap();

        assert_eq!((pay("other", 5).await, office.runs()), (pay("waiting", 5).await, 5));
        assert_eq!(office.actions.list(None).await.unwrap().actions.len(), 12);
    }
}
