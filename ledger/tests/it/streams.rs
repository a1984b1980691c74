//! A write whose answer is a stream has ended only when that has, however long it is.

use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::Request;
use axum::response::Response;
use futures_util::stream;
use serde_json::json;
use tokio::sync::mpsc;
use toolroute_ledger::{Finding, Ledger, State};
use tower::ServiceExt;

use crate::support::{ANN, Api, Database};

type Chunk = std::io::Result<Bytes>;

/// More than the ledger stores.
const LONG: usize = 2 << 20;

/// The handler's next answer is a long stream, which goes on with what is sent here.
fn next_stream(api: &Api) -> mpsc::UnboundedSender<Chunk> {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    sender.send(Ok("{}\n ".repeat(LONG / 4).into())).unwrap();
    let body = Body::from_stream(stream::poll_fn(move |context| receiver.poll_recv(context)));
    api.next_answer(([("content-type", "application/x-ndjson")], body));
    sender
}

async fn begin(api: &Api, key: &str) -> Response {
    let request = Request::post("/accounts/a1/charges")
        .header("authorization", ANN)
        .header("idempotency-key", key)
        .header("content-type", "application/json")
        .body(Body::from(r#"{"amount":5}"#));
    api.app.clone().oneshot(request.unwrap()).await.unwrap()
}

async fn state(api: &Api, key: &str) -> State {
    api.story(key).await.summary.state
}

on_each_database! {
    async fn a_long_stream_runs_until_it_ends_and_has_then_completed(database: Database) {
        let api = Api::new(&database).await;
        let handler = next_stream(&api);

        let response = begin(&api, "k").await;
        assert!(!response.headers().contains_key("toolroute-outcome"));
        assert_eq!(state(&api, "k").await, State::Running);
        handler.send(Ok("{}\n".into())).unwrap();
        drop(handler);

        assert_eq!(to_bytes(response.into_body(), usize::MAX).await.unwrap().len(), LONG + 3);
        assert_eq!(state(&api, "k").await, State::Completed);
        assert_eq!((api.charge("k").await.is_replayed(), api.runs()), (true, 1));
    }

    async fn a_long_stream_that_breaks_off_or_loses_its_reader_is_uncertain(database: Database) {
        let api = Api::new(&database).await;
        next_stream(&api).send(Err(std::io::Error::other("lost"))).unwrap();
        assert!(to_bytes(begin(&api, "broken").await.into_body(), usize::MAX).await.is_err());
        let _handler = next_stream(&api);
        drop(begin(&api, "left").await);
        while state(&api, "left").await == State::Running {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }

        for key in ["broken", "left"] {
            api.next_finding(Finding::unknown());
            assert_eq!(api.charge(key).await.headers["toolroute-outcome"], "uncertain");
        }
        assert_eq!(api.runs(), 2);
    }

    async fn a_reader_that_stalls_holds_a_stream_only_for_a_lease(database: Database) {
        let api = Api::with(&database, Ledger::builder().lease(Duration::from_secs(1)), |layer| layer).await;
        let handler = next_stream(&api);
        handler.send(Ok("{}\n".into())).unwrap();

        let unread = begin(&api, "k").await;
        api.ledger.close().await;

        assert!(to_bytes(unread.into_body(), usize::MAX).await.is_err());
        assert_eq!(state(&Api::new(&database).await, "k").await, State::Uncertain);
    }

    async fn a_model_and_the_ledger_agree_on_how_a_long_stream_ended(database: Database) {
        let api = Api::new(&database).await;
        for (key, is_broken, outcome) in [("whole", false, State::Completed), ("broken", true, State::Uncertain)] {
            let handler = next_stream(&api);
            if is_broken {
                handler.send(Err(std::io::Error::other("lost"))).unwrap();
            }
            drop(handler);

            let result = api.call("charge", json!({ "account": "a1", "amount": 5, "operation_key": key }), json!({})).await;

            assert_eq!(state(&api, key).await, outcome);
            assert_eq!(result["_meta"]["toolroute/result"]["outcome"], outcome.to_string());
        }
    }
}
