//! The API: its state, its rows and its handlers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{BoxError, Json};
use metrics_exporter_prometheus::PrometheusHandle;
use serde::Serialize;
use sqlx::SqlitePool;
use toolroute::Input;
use toolroute_ledger::{Attempt, Ledger};

use crate::catalog;

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS refunds (id TEXT PRIMARY KEY, payment_id TEXT, amount_cents INTEGER, reason TEXT, state TEXT);
    CREATE TABLE IF NOT EXISTS feed AS SELECT 0 AS last_change";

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
) -> Result<(StatusCode, Json<Refund>), StatusCode> {
    // The row comes first, so that no crash leaves a payment without one. `follow` moves it on.
    let insert = sqlx::query("REPLACE INTO refunds VALUES ($1, $2, $3, $4, 'running')")
        .bind(attempt.operation_id())
        .bind(&wanted.payment_id)
        .bind(wanted.amount_cents)
        .bind(&wanted.reason);
    (insert.execute(&state.database).await).or(Err(StatusCode::SERVICE_UNAVAILABLE))?;
    state.provider.pay(&wanted.payment_id)?;
    let refund = Refund {
        id: attempt.operation_id().to_owned(),
        amount_cents: wanted.amount_cents,
        reason: wanted.reason,
        state: "completed".to_owned(),
    };
    Ok((StatusCode::CREATED, Json(refund)))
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
