use std::io::Write;
use std::sync::{Arc, Mutex};

use serde_json::json;
use toolroute::Outcome::Rejected;

use super::mock::Mock;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn logs_hold_no_credential_argument_or_body() {
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(move || writer.clone());
    // With one subscriber, tracing caches the interest of whichever thread first meets an event.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let _guard = tracing::subscriber::set_default(subscriber.finish());

    let mock = Mock::modern().await;
    mock.on_call(|seen| seen.error(-32602, json!("s3cret body")));
    let report = mock
        .client()
        .call("post", json!({ "text": "s3cret argument" }))
        .await;
    assert_eq!(report.unwrap().outcome(), Rejected);

    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert!(
        log.contains("called a tool") && !log.contains("s3cret"),
        "{log}"
    );
}
