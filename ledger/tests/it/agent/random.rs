//! Random histories: whatever the model, the host and the person do, an effect needs a grant, and has only one.

use std::collections::HashSet;

use toolroute::Outcome;
use toolroute::agent::Reply;

use super::{Database, Office, boss};

#[tokio::test]
async fn no_history_runs_an_action_ungranted_or_twice() {
    let rounds = if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        100
    } else {
        5
    };
    let mut all_effects = 0;
    for seed in 0..rounds {
        let (database, mut random) = (Database::sqlite().await, fastrand::Rng::with_seed(seed));
        let office = Office::new(&database).await;
        let mut ids = vec![office.propose("shred", r#"{"id":"a"}"#).await];
        let (mut granted, mut spent) = (HashSet::new(), HashSet::new());
        for _ in 0..50 {
            let id = ids[random.usize(ids.len().saturating_sub(3)..ids.len())].clone();
            let bill = format!(r#"{{"amount":{}}}"#, random.u8(..2));
            office.answer([200, 400, 500][random.usize(..3)]);
            let (before, step) = (office.runs(), random.u8(..12));
            let reply: Option<Reply> = match step {
                0..4 => Some(office.ann.resume(&id).await),
                4 => Some(office.call("pay", &bill).await),
                5 => Some(office.call("shred", r#"{"id":"a"}"#).await),
                6 => Some(office.ann.revise(&id, &bill).await),
                7 => Some(office.ann.repeat(&id).await),
                8 => {
                    if office.actions.refuse(&id, &boss()).await.is_ok() {
                        granted.remove(&id);
                    }
                    None
                }
                _ => {
                    granted.extend(office.actions.grant(&id, &boss()).await.map(|_| id.clone()));
                    None
                }
            };
            if office.runs() > before {
                let ran = reply
                    .as_ref()
                    .and_then(Reply::action)
                    .unwrap()
                    .id()
                    .to_owned();
                assert!(granted.contains(&ran) && spent.insert(ran), "seed {seed}");
                assert_ne!(
                    reply.as_ref().unwrap().report().unwrap().outcome(),
                    Outcome::Rejected
                );
            }
            let named = reply
                .as_ref()
                .and_then(Reply::action)
                .map(|action| action.id().to_owned());
            ids.extend(named.filter(|id| !ids.contains(id)));
        }
        assert_eq!(office.runs(), spent.len(), "seed {seed}");
        all_effects += spent.len();
    }
    assert!(all_effects as u64 >= rounds);
}
