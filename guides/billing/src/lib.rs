//! Billing, on a plain `Router` with a state of its own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Serialize;

/// Whose invoices a request is about. The application's middleware supplies it.
#[derive(Clone)]
pub struct Account(pub String);

/// What one seat cost.
#[derive(Clone, Serialize)]
pub struct Invoice {
    number: usize,
    cents: u64,
}

/// Each account's invoices.
#[derive(Clone, Default)]
pub struct Books(Arc<Mutex<BTreeMap<String, Vec<Invoice>>>>);

impl Books {
    fn with<T>(&self, account: Account, work: impl FnOnce(&mut Vec<Invoice>) -> T) -> T {
        let mut books = self.0.lock().unwrap_or_else(|poison| poison.into_inner());
        work(books.entry(account.0).or_default())
    }
}

/// The routes, with their state already given.
pub fn router() -> Router {
    Router::new()
        .route("/invoices", get(list_invoices))
        .route("/invoices/{number}", get(get_invoice))
        .route("/seats", post(buy_seat))
        .with_state(Books::default())
}

async fn list_invoices(
    State(books): State<Books>,
    Extension(account): Extension<Account>,
) -> Json<Vec<Invoice>> {
    Json(books.with(account, |invoices| invoices.clone()))
}

/// Shows one of the account's invoices.
pub async fn get_invoice(
    State(books): State<Books>,
    Extension(account): Extension<Account>,
    Path(number): Path<usize>,
) -> Result<Json<Invoice>, StatusCode> {
    let invoice = books.with(account, |invoices| invoices.get(number).cloned());
    invoice.map(Json).ok_or(StatusCode::NOT_FOUND)
}

async fn buy_seat(
    State(books): State<Books>,
    Extension(account): Extension<Account>,
) -> StatusCode {
    books.with(account, |invoices| {
        invoices.push(Invoice {
            number: invoices.len(),
            cents: 900,
        })
    });
    StatusCode::CREATED
}
