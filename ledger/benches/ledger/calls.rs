//! What one caller waits for a keyed and an approved call, and how many bytes each leaves in the database.

use std::convert::Infallible;
use std::time::Instant;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::{Router, routing::post};
use serde_json::{Value, json};
use toolroute_ledger::approvals::Decision;
use toolroute_ledger::{Caller, Ledger};
use tower::ServiceExt;

use crate::database::Database;
use crate::{new_database, report};

toolroute::catalog!(mod bank, file = "../../tests/it/enforced/catalog.rs");

const CALLS: usize = 200;
/// The catalog has a refund of more than 100 approved.
const AMOUNTS: [(&str, u32); 2] = [("a keyed call", 5), ("an approved call", 500)];

pub async fn measure() -> bool {
    let mut is_met = true;
    for (title, amount) in AMOUNTS {
        let (small, large) = (each(amount, 1_000).await, each(amount, 10_000).await);
        let figure = format!(
            "{title}: {:.2} ms and {:.0} bytes kept for 1 KB of arguments; {:.2} ms and {:.0} bytes for 10 KB",
            small[0], small[1], large[0], large[1]
        );
        is_met &= report(figure, large[0] <= 10.0 * small[0]);
    }
    is_met
}

/// Milliseconds and bytes. An approved call is asked for, granted and sent again.
async fn each(amount: u32, bytes: usize) -> [f64; 2] {
    let database = new_database().await;
    let ledger = Ledger::connect(&database.url).await.unwrap();
    let identify = async |_| Ok::<_, Infallible>(Caller::new("acme", "ann"));
    let layer = ledger.layer(
        bank::OPERATIONS,
        identify,
        async |_| Ok::<_, Infallible>(()),
    );
    let app = Router::new()
        .route("/payments/{payment}/refunds", post("{}"))
        .layer(layer)
        .with_state(());
    let (before, started) = (size(&database).await, Instant::now());
    for number in 0..CALLS {
        let reason = String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(bytes));
        let send = async || {
            let request = Request::post(format!("/payments/p{number}/refunds"))
                .header("content-type", "application/json")
                .header("idempotency-key", number)
                .body(Body::from(
                    json!({ "amount": amount, "reason": reason }).to_string(),
                ));
            app.clone().oneshot(request.unwrap()).await.unwrap()
        };
        let mut response = send().await;
        if amount > 100 {
            let refusal = to_bytes(response.into_body(), usize::MAX).await.unwrap();
            let refusal: Value = serde_json::from_slice(&refusal).unwrap();
            let (id, actions) = (
                refusal["action_id"].as_str().unwrap(),
                ledger.actions("acme"),
            );
            actions
                .grant(id, &Decision::new("Bo", "desk"))
                .await
                .unwrap();
            response = send().await;
        }
        assert_eq!(response.status(), 200);
    }
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    [milliseconds, (size(&database).await - before) as f64].map(|total| total / CALLS as f64)
}

async fn size(database: &Database) -> i64 {
    let sql = match database.is_sqlite() {
        true => "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
        false => "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables",
    };
    sqlx::query_scalar(sql)
        .fetch_one(&database.pool().await)
        .await
        .unwrap()
}
