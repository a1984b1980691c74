//! The handlers.

use std::sync::PoisonError;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Serialize;
use toolroute::Input;
use toolroute_ledger::Attempt;

use crate::{AppState, catalog};

/// Money that was paid back.
#[derive(Clone, Debug, Serialize)]
pub struct Refund {
    /// The id of the operation that paid it.
    pub id: String,
    /// The payment that it refunds.
    pub payment_id: String,
    /// How much was paid.
    pub amount_cents: i64,
    /// Why, in the caller's words.
    pub reason: String,
}

#[toolroute::handler(refund_payment)]
async fn refund(
    State(state): State<AppState>,
    attempt: Attempt,
    Input(wanted): Input<catalog::RefundPayment>,
) -> (StatusCode, Json<Refund>) {
    let refund = Refund {
        id: attempt.operation_id().to_owned(),
        payment_id: wanted.payment_id,
        amount_cents: wanted.amount_cents,
        reason: wanted.reason,
    };
    (state.paid.lock().unwrap_or_else(PoisonError::into_inner)).push(refund.clone());
    (StatusCode::CREATED, Json(refund))
}

#[toolroute::handler(list_refunds)]
async fn list(State(state): State<AppState>, Path(payment_id): Path<String>) -> Json<Vec<Refund>> {
    let paid = state.paid.lock().unwrap_or_else(PoisonError::into_inner);
    let refunds = paid.iter().filter(|refund| refund.payment_id == payment_id);
    Json(refunds.cloned().collect())
}
