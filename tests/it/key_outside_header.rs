//! An operation key that was declared without `in` leaves its header, and every reader is told.

use axum::Router;
use axum::routing::post;
use toolroute_codegen::__private::{load_text, review};

use crate::logs::logs_of;

const CATALOG: &str =
    include_str!("../../codegen/tests/diagnostics/warning_key_outside_header.yaml");

toolroute::catalog!(pub mod catalog = "key_outside_header", state = (), authenticate = "GET /me");
toolroute::mounted!(add_order, catalog = self::catalog);

#[tokio::test]
async fn the_check_the_review_and_start_up_say_how_to_keep_the_key_in_its_header() {
    let loaded = load_text("", CATALOG);
    let api = Router::new()
        .route("/me", axum::routing::get(()))
        .route("/orders", post(()));

    let log = logs_of(async { drop(catalog::tools(api, ()).await.unwrap()) }).await;

    for text in [
        loaded.report.render(false),
        review(&loaded.catalog.unwrap()),
        log,
    ] {
        assert!(text.contains("the ledger does not see it"), "{text}");
        assert!(text.contains("in: header, wire: Idempotency-Key"), "{text}");
    }
}
