//! An API whose handler commits one row to the ledger's database.

use std::convert::Infallible;

use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::{Json, Router, routing::post};
use serde_json::{Value, json};
use sqlx::any::AnyPoolOptions;
use toolroute_ledger::{Caller, Ledger};
use tower::ServiceExt;

use crate::catalog;
use crate::database::Database;

/// The same routes, without the ledger and with it.
pub async fn apps(database: &Database) -> [Router; 2] {
    let ledger = Ledger::connect(&database.url).await.unwrap();
    database
        .execute("CREATE TABLE charges (id TEXT PRIMARY KEY, amount BIGINT)")
        .await
        .unwrap();
    // One writer is SQLite's fastest, and ten connections are sqlx's default.
    let pool = AnyPoolOptions::new().max_connections(if database.is_sqlite() { 1 } else { 10 });
    let pool = pool.connect(&database.url).await.unwrap();
    let handler = async move |Json(charge): Json<Value>| {
        let id = format!("ch_{:016x}", fastrand::u64(..));
        let insert = sqlx::query("INSERT INTO charges VALUES ($1, $2)")
            .bind(&id)
            .bind(charge["amount"].as_i64());
        insert.execute(&pool).await.unwrap();
        Json(json!({ "id": id }))
    };
    let plain = Router::new().route("/accounts/{account}/charges", post(handler));
    let identify = async |parts: Parts| {
        Ok::<_, Infallible>(Caller::new(
            parts.headers["tenant"].to_str().unwrap(),
            "ann",
        ))
    };
    let layer = ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, Infallible>(())
    });
    [plain.clone(), plain.layer(layer)].map(|app| app.with_state(()))
}

/// One call, under a new key.
pub async fn charge(app: Router, tenant: &str) {
    let request = Request::post("/accounts/a1/charges")
        .header("content-type", "application/json")
        .header("tenant", tenant)
        .header("idempotency-key", fastrand::u64(..))
        .body(Body::from(r#"{"amount":5}"#));
    assert_eq!(app.oneshot(request.unwrap()).await.unwrap().status(), 200);
}
