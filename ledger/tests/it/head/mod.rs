//! axum gives a HEAD to the handler of GET, so the ledger must treat the two alike.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use toolroute_ledger::audit::Handling;
use toolroute_ledger::{Caller, Ledger};
use tower::ServiceExt;

use crate::support::handlings;

type Runs = Arc<AtomicUsize>;

toolroute::catalog!(pub mod catalog, file = "catalog.rs", state = Runs);

async fn quote(State(runs): State<Runs>, method: Method) -> &'static str {
    runs.fetch_add(1, SeqCst);
    if method == Method::HEAD { "" } else { "1.08" }
}

async fn send(app: &Router, method: Method, key: Option<&str>) -> (u16, String) {
    let mut request = Request::builder().method(method).uri("/quote");
    if let Some(key) = key {
        request = request.header("idempotency-key", key);
    }
    let response = app.clone().oneshot(request.body(Body::empty()).unwrap());
    let (head, body) = response.await.unwrap().into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    (
        head.status.as_u16(),
        String::from_utf8(body.into()).unwrap(),
    )
}

#[tokio::test]
async fn head_needs_a_key_acts_once_and_is_audited() {
    let (runs, ledger) = (
        Runs::default(),
        Ledger::connect("sqlite::memory:").await.unwrap(),
    );
    let identify = async |_| Ok::<_, StatusCode>(Caller::new("acme", "ann"));
    let layer = ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, StatusCode>(())
    });
    let app = Router::new()
        .route("/quote", axum::routing::get(quote))
        .layer(layer)
        .with_state(runs.clone());

    let keyless = send(&app, Method::HEAD, None).await;
    let first = send(&app, Method::HEAD, Some("k")).await;
    let repeat = send(&app, Method::GET, Some("k")).await;

    assert_eq!(
        (keyless.0, first.0, repeat.0, runs.load(SeqCst)),
        (400, 200, 200, 1)
    );
    // The handler gave HEAD no body, which must not pass for an empty quote.
    assert!(repeat.1.contains("response_not_stored"), "{repeat:?}");
    let record = ledger.audit("acme").operation_by_key("ann", "k").await;
    assert_eq!(
        handlings(&record.unwrap().unwrap()),
        [Handling::Ran, Handling::Replayed]
    );
}
