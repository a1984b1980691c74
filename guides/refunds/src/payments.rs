//! The API: its state, its rows and its handlers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Result as Answer;
use axum::{BoxError, Json};
use metrics_exporter_prometheus::PrometheusHandle;
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::SqlitePool;
use toolroute::{Input, Outcome};
use toolroute_ledger::console::Subject;
use toolroute_ledger::{Attempt, Ledger};

use crate::catalog;

/// A refund counts against its payment unless it is known to have paid nothing.
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS payments (id TEXT PRIMARY KEY, customer TEXT, item TEXT, amount_cents INTEGER);
    CREATE TABLE IF NOT EXISTS refunds (id TEXT PRIMARY KEY, payment_id TEXT, amount_cents INTEGER, reason TEXT, state TEXT);
    CREATE TABLE IF NOT EXISTS feed AS SELECT 0 AS last_change;
    CREATE VIEW IF NOT EXISTS balances AS SELECT *, amount_cents - (SELECT coalesce(sum(amount_cents), 0) FROM refunds
        WHERE payment_id = payments.id AND state NOT IN ('rejected', 'failed', 'did_not_happen')) AS refundable_cents FROM payments;
    INSERT OR IGNORE INTO payments VALUES
        ('pay_1', 'Dana Reyes', 'Standing desk', 64900),
        ('pay_2', 'Lee Okafor', 'Eight office chairs', 479200),
        ('pay_3', 'Mina Park', 'Desk lamp', 4550)";

/// What the handlers share.
#[derive(Clone)]
pub struct AppState {
    /// Holds the keys, the actions and the audit.
    pub ledger: Ledger,
    /// Holds the API's own rows.
    pub database: SqlitePool,
    /// Pays the money.
    pub provider: Arc<Provider>,
    /// Where a browser reaches this server.
    pub public_url: String,
    /// Renders the metrics.
    pub metrics: PrometheusHandle,
}

impl AppState {
    /// Opens the database in `folder`.
    pub async fn open(
        folder: &std::path::Path,
        public_url: String,
        metrics: PrometheusHandle,
    ) -> Result<Self, BoxError> {
        let url = format!("sqlite:{}", folder.join("refunds.db").display());
        let ledger = Ledger::connect(&url).await?;
        let database = SqlitePool::connect(&url).await?;
        sqlx::raw_sql(TABLES).execute(&database).await?;
        Ok(Self {
            ledger,
            database,
            provider: Arc::default(),
            public_url,
            metrics,
        })
    }
}

/// Stands in for a payment provider.
#[derive(Default)]
pub struct Provider {
    /// The id of the payment of each refund that it has paid.
    pub paid: Mutex<Vec<String>>,
    /// While this is set, it pays and its answer is lost.
    pub loses_answers: AtomicBool,
}

impl Provider {
    fn pay(&self, payment_id: &str) -> Result<(), StatusCode> {
        (self.paid.lock().unwrap_or_else(PoisonError::into_inner)).push(payment_id.to_owned());
        match self.loses_answers.load(Ordering::Relaxed) {
            true => Err(StatusCode::BAD_GATEWAY),
            false => Ok(()),
        }
    }
}

#[derive(Serialize)]
struct Refund {
    /// The id of its operation.
    id: String,
    amount_cents: i64,
    reason: String,
    /// Its operation's state, such as `completed` or `uncertain`.
    state: String,
}

#[toolroute::handler(refund_payment)]
async fn refund(
    State(state): State<AppState>,
    attempt: Attempt,
    Input(wanted): Input<catalog::RefundPayment>,
) -> Answer<(StatusCode, Json<Refund>)> {
    // The row comes first, so that no crash leaves a payment without one. `follow` moves it on.
    // The row of an earlier attempt is replaced, and so does not count against this one.
    let insert = sqlx::query(
        "REPLACE INTO refunds SELECT $1, id, $3, $4, 'running' FROM balances WHERE id = $2 AND $3 <= refundable_cents
            + (SELECT coalesce(sum(amount_cents), 0) FROM refunds WHERE id = $1 AND payment_id = $2 AND state IN ('running', 'uncertain'))",
    )
        .bind(attempt.operation_id())
        .bind(&wanted.payment_id)
        .bind(wanted.amount_cents)
        .bind(&wanted.reason);
    let inserted = insert.execute(&state.database).await;
    if inserted
        .or(Err((Outcome::Rejected, StatusCode::SERVICE_UNAVAILABLE)))?
        .rows_affected()
        == 0
    {
        let message =
            "There is no such payment, or less than that is left of it. See list_payments.";
        let error = Json(json!({ "code": "not_refundable", "message": message }));
        return Err((StatusCode::UNPROCESSABLE_ENTITY, Outcome::Rejected, error).into());
    }
    state.provider.pay(&wanted.payment_id)?;
    let refund = Refund {
        id: attempt.operation_id().to_owned(),
        amount_cents: wanted.amount_cents,
        reason: wanted.reason,
        state: "completed".to_owned(),
    };
    Ok((StatusCode::CREATED, Json(refund)))
}

#[toolroute::handler(list_payments)]
async fn payments(State(state): State<AppState>) -> Result<Json<Vec<Value>>, StatusCode> {
    let select = sqlx::query_as(
        "SELECT id, customer, item, amount_cents, refundable_cents FROM balances ORDER BY id",
    );
    let rows: Vec<(String, String, String, i64, i64)> =
        (select.fetch_all(&state.database).await).or(Err(StatusCode::SERVICE_UNAVAILABLE))?;
    let payment = |(id, customer, item, amount, refundable)| json!({ "id": id, "customer": customer, "item": item, "amount_cents": amount, "refundable_cents": refundable });
    Ok(Json(rows.into_iter().map(payment).collect()))
}

#[toolroute::handler(list_refunds)]
async fn list(
    State(state): State<AppState>,
    Path(payment_id): Path<String>,
) -> Result<Json<Vec<Refund>>, StatusCode> {
    let select = sqlx::query_as(
        "SELECT id, amount_cents, reason, state FROM refunds WHERE payment_id = $1 ORDER BY id",
    );
    let rows = select.bind(payment_id).fetch_all(&state.database).await;
    let refund = |(id, amount_cents, reason, state)| Refund {
        id,
        amount_cents,
        reason,
        state,
    };
    let rows = rows.or(Err(StatusCode::SERVICE_UNAVAILABLE))?;
    Ok(Json(rows.into_iter().map(refund).collect()))
}

/// What a refund's card says in place of `pay_1` and `25000`. With several merchants, the query
/// would also need `call.tenant()`.
pub async fn names(database: SqlitePool, call: Subject) -> Vec<(&'static str, String)> {
    let dollars = |cents: i64| format!("${}.{:02}", cents / 100, cents % 100);
    let select = sqlx::query_as("SELECT customer, item, amount_cents FROM payments WHERE id = $1");
    let select = select.bind(call.arguments()["payment_id"].as_str());
    let found: sqlx::Result<Option<(String, String, i64)>> = select.fetch_optional(&database).await;
    let refund = call.arguments()["amount_cents"].as_i64();
    let mut names = Vec::from_iter(refund.map(|cents| ("Refund", dollars(cents))));
    match found {
        Ok(Some((customer, item, paid))) => names.extend([
            ("Customer", customer),
            ("Payment", format!("{} for {item}", dollars(paid))),
        ]),
        Ok(None) => names.push(("Payment", "There is no such payment".to_owned())),
        Err(_) => names.push(("Payment", "It could not be looked up".to_owned())),
    }
    names
}
