//! Servers that are killed while they send.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::Value;
use toolroute_ledger::State;
use toolroute_ledger::audit::{Conclusion, Query};

use super::office::{Database, OUTSIDE, Office, eventually, letter};
use crate::support::Server;

const SENDERS: usize = 3;

struct Send {
    key: String,
    is_outside: bool,
    /// The body of the 202 that the caller saw before the kill.
    acknowledged: Option<Value>,
}

impl Send {
    fn letter(&self, office: &Office) -> Value {
        letter(
            &self.key,
            &[if self.is_outside {
                OUTSIDE
            } else {
                &office.seed.inbox_address
            }],
        )
    }
}

/// Sends without a pause, and kills the server at a random moment after its first answer.
async fn send_until_killed(
    office: &Office,
    server: Server,
    (round, has_outside): (usize, bool),
    random: &mut fastrand::Rng,
) -> Vec<Send> {
    let (url, sends, started) = (server.url.clone(), RefCell::new(Vec::new()), Instant::now());
    let (is_alive, answered) = (Cell::new(true), tokio::sync::Notify::new());
    let send = async |sender: usize| {
        for number in (0..).take_while(|_| is_alive.get()) {
            let key = format!("k{round}-{sender}-{number}");
            let mut send = Send {
                key,
                is_outside: has_outside && (round + sender + number).is_multiple_of(2),
                acknowledged: None,
            };
            let reply = office.try_send(&url, &send.key, &send.letter(office)).await;
            send.acknowledged = reply
                .filter(|reply| reply.status == 202)
                .map(|reply| reply.json);
            sends.borrow_mut().push(send);
            answered.notify_one();
        }
    };
    let kill = async {
        answered.notified().await;
        // Scaled to what one send takes on this machine, now.
        tokio::time::sleep(
            started
                .elapsed()
                .min(Duration::from_secs(1))
                .mul_f64(random.f64()),
        )
        .await;
        is_alive.set(false);
        drop(server);
    };
    tokio::join!(join_all((0..SENDERS).map(send)), kill);
    sends.into_inner()
}

/// Repeats each call until it is accepted or uncertain.
async fn retry(office: &Office, server: &Server, sends: &[Send]) {
    for send in sends {
        let is_final = |(status, code): (u16, &str)| {
            status == 202 || send.is_outside && code == "operation_uncertain"
        };
        let attempt = async || {
            office
                .try_send(&server.url, &send.key, &send.letter(office))
                .await
        };
        let reply =
            eventually(async || attempt().await.filter(|reply| is_final(reply.refusal()))).await;
        if let Some(acknowledged) = &send.acknowledged {
            assert_eq!(
                (reply.is_replayed, &reply.json),
                (true, acknowledged),
                "{}",
                send.key
            );
        }
    }
}

fn rounds() -> usize {
    if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        200
    } else {
        8
    }
}

on_each_database! {
    async fn no_kill_leaves_a_local_delivery_in_doubt(database: Database) {
        let office = Office::open(database).await;
        let serve = || office.serve_with(&[("MAILROOM_LEASE_MS", "300")]);
        let (mut random, mut all) = (fastrand::Rng::with_seed(10), Vec::new());

        for round in 0..rounds() {
            all.extend(send_until_killed(&office, serve(), (round, false), &mut random).await);
        }

        // No caller retries, and no operator decides.
        let server = serve();
        let counts = eventually(async || {
            let counts = office.audit().counts(&Query::new()).await.unwrap();
            (counts.running + counts.uncertain == 0).then_some(counts)
        }).await;
        let found = office.number("SELECT count(*) FROM toolroute_journal WHERE verdict = 'happened'").await;
        println!("{} kills: {counts:?}, {found} found to have happened", rounds());
        assert!(counts.did_not_happen + found as u64 > 0, "no kill met a send");
        let agreeing = "SELECT count(DISTINCT m.operation_id) FROM messages m
            JOIN toolroute_states s ON s.operation_id = m.operation_id AND s.state = 'completed'";
        let stored = async || office.number("SELECT count(*) FROM messages").await as u64;
        assert_eq!([office.number(agreeing).await as u64, stored().await], [counts.completed; 2]);

        retry(&office, &server, &all).await;
        let subjects = office.number("SELECT count(DISTINCT subject) FROM messages WHERE is_received = 1").await;
        assert_eq!([subjects as u64, stored().await], [all.len() as u64; 2]);
    }

    async fn no_kill_duplicates_or_loses_a_message(database: Database) {
        let rounds = rounds();
        let office = Office::open(database).await;
        let serve = || office.serve_with(&[("MAILROOM_LEASE_MS", "300")]);
        let (mut random, mut server, mut all) = (fastrand::Rng::with_seed(9), serve(), Vec::new());

        for round in 0..rounds {
            let sends = send_until_killed(&office, server, (round, true), &mut random).await;
            server = serve();
            retry(&office, &server, &sends).await;
            all.extend(sends);
        }

        let mut arrived = BTreeMap::<String, usize>::new();
        for message in office.mail.received().await {
            *arrived.entry(message.subject).or_default() += 1;
        }
        let mut endings = BTreeMap::<String, usize>::new();
        for send in &all {
            let story = office.story(&send.key).await;
            let stored = office.number(&format!("SELECT count(*) FROM messages WHERE subject = '{}'", send.key)).await;
            let arrived = arrived.get(&send.key).copied().unwrap_or_default();
            let found = story.reconciliations.last().map(|tried| tried.conclusion);
            match story.summary.state {
                State::Completed => assert_eq!((stored, arrived), (1, usize::from(send.is_outside)), "{story:?}"),
                state => {
                    assert_eq!((state, found, stored), (State::Uncertain, Some(Conclusion::Unknown), 1), "{story:?}");
                    assert!(arrived <= 1 && send.is_outside && send.acknowledged.is_none(), "{story:?}");
                }
            }
            let seen = if send.acknowledged.is_some() { "acknowledged" } else { "unanswered" };
            *endings.entry(format!("{seen}, {}, found {found:?}", story.summary.state)).or_default() += 1;
        }
        println!("{rounds} kills: {endings:#?}");
        assert!(endings.keys().any(|ending| ending.contains("Some")), "no kill met a send: {endings:?}");
        assert_eq!(office.audit().counts(&Query::new()).await.unwrap().operations, all.len() as u64);
        assert_eq!(office.number("SELECT sent FROM workspaces").await, all.len() as i64);
    }
}
