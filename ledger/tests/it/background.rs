//! The reconciler that no caller has to wake.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::StatusCode;
use toolroute_ledger::audit::Conclusion;
use toolroute_ledger::{ErrorKind, Finding, Ledger, State};

use crate::support::{Api, Database, eventually, expire_leases};

const LEASE: Duration = Duration::from_millis(60);

on_each_database! {
    async fn replicas_ask_once_for_each_try_and_record_only_what_is_new(database: Database) {
        let api = Api::with(&database, Ledger::builder().lease(Duration::from_secs(3600)), |layer| layer).await;
        let _held = api.hold("k").await;
        // The number of the try, as the database has it at each question.
        let (asked, pool) = (Arc::new(Mutex::new(Vec::new())), database.pool().await);
        let mut replicas = Vec::new();
        for _ in 0..3 {
            let (asked, pool) = (asked.clone(), pool.clone());
            let reconcile = move |_| {
                let (asked, pool) = (asked.clone(), pool.clone());
                async move {
                    let tries: i64 = sqlx::query_scalar("SELECT tries FROM toolroute_inquiries").fetch_one(&pool).await.unwrap();
                    asked.lock().unwrap().push(tries);
                    tokio::time::sleep(LEASE).await;
                    if tries < 5 { Finding::unknown() } else { Finding::happened("ch_5") }
                }
            };
            let builder = Ledger::builder().lease(LEASE).reconcile_with(reconcile).reconcile_in_background(true);
            replicas.push(builder.connect(&database.url).await.unwrap());
        }

        expire_leases(&database).await;
        eventually(async || api.story("k").await.summary.state == State::Completed).await;

        let story = api.story("k").await;
        let conclusions: Vec<_> = story.reconciliations.iter().map(|tried| tried.conclusion).collect();
        assert_eq!(conclusions, [Conclusion::Unknown, Conclusion::Happened]);
        assert_eq!(*asked.lock().unwrap(), [1, 2, 3, 4, 5]);
        assert!(story.attempts[0].lease_expired_at.is_some());
        // By the journal's own times, the waits were at least 1, 2, 4 and 8 leases.
        let [first, last] = [0, 1].map(|index| story.reconciliations[index].at.unix_millis());
        assert!(last - first >= 15 * LEASE.as_millis() as i64);
    }

    async fn a_function_that_panics_stops_nothing(database: Database) {
        let builder = Ledger::builder().lease(Duration::from_millis(300)).reconcile_in_background(true);
        let api = Api::with(&database, builder, |layer| layer).await;
        api.next_answer(StatusCode::BAD_GATEWAY);
        api.charge("k").await;
        eventually(async || !api.story("k").await.reconciliations.is_empty()).await;

        api.next_finding(Finding::did_not_happen());

        eventually(async || api.story("k").await.summary.state == State::DidNotHappen).await;
        assert_eq!(api.runs(), 1);
    }
}

#[tokio::test]
async fn it_needs_a_function_to_ask() {
    let builder = Ledger::builder().reconcile_in_background(true);

    let error = builder.connect("sqlite::memory:").await.unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Invalid);
}
