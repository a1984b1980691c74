use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::json;
use toolroute::Outcome::{Completed, Uncertain};
use toolroute::report::Fault;

use super::mock::{Mock, done, status};

#[derive(Clone, Copy)]
enum Then {
    End,
    StayOpen,
    Break,
}

/// Sends `text` a byte at a time.
fn events(text: String, then: Then) -> Response {
    let bytes = stream::iter(text.into_bytes()).then(async |byte| {
        tokio::task::yield_now().await;
        Ok(Bytes::from(vec![byte]))
    });
    let tail = match then {
        Then::End => stream::empty().boxed(),
        Then::StayOpen => stream::pending().boxed(),
        Then::Break => stream::iter([Err(std::io::Error::other("cut"))]).boxed(),
    };
    let kind = [("content-type", "text/event-stream; charset=utf-8")];
    (kind, Body::from_stream(bytes.chain(tail))).into_response()
}

#[tokio::test]
async fn the_response_is_found_among_other_events() {
    let mock = Mock::modern().await;
    for newline in ["\n", "\r\n", "\r"] {
        mock.on_call(move |seen| {
            let notice = json!({ "jsonrpc": "2.0", "method": "notifications/progress" });
            let other = json!({ "jsonrpc": "2.0", "id": 999, "result": done() });
            let ours = seen.response(json!({ "content": [{ "type": "text", "text": "é\u{1f4e8}" }] }));
            let ours = format!("{ours:#}").replace('\n', "\ndata:");
            let text = format!(": hello\n\nid: 0\ndata:\n\ndata: {notice}\n\ndata: {other}\n\nevent: message\ndata: {ours}\n\n");
            events(text.replace('\n', newline), Then::StayOpen)
        });
        let output = mock
            .client()
            .call("post", ())
            .await
            .unwrap()
            .into_output()
            .unwrap();
        assert_eq!(output.text(), Some("é\u{1f4e8}"));
    }
}

#[tokio::test]
async fn a_stream_that_ends_early_and_cannot_be_resumed_is_uncertain() {
    let mock = Mock::stateful().await;
    for then in [Then::End, Then::Break] {
        mock.on_call(move |seen| {
            events(
                format!("id: 1\ndata:\n\ndata: {}", seen.response(done())),
                then,
            )
        });
        mock.on("GET", status(401));
        let report = mock.client().call("post", ()).await.unwrap();
        assert_eq!(
            (report.outcome(), report.fault()),
            (Uncertain, Some(Fault::Cut))
        );
    }
    assert_eq!((mock.calls().len(), mock.seen("GET").len()), (2, 2));
}

#[tokio::test]
async fn a_stream_that_the_server_closes_is_resumed_from_its_last_event() {
    let mock = Mock::stateful().await;
    let (sender, response) = std::sync::mpsc::channel();
    mock.on_call(move |seen| {
        sender.send(seen.response(done())).unwrap();
        events("id: a\nretry: 1\ndata:\n\n".into(), Then::End)
    });
    mock.on("GET", |_| events("id: b\ndata:\n\n".into(), Then::End));
    mock.on("GET", move |_| {
        events(
            format!("data: {}\n\n", response.recv().unwrap()),
            Then::StayOpen,
        )
    });

    let report = mock.client().call("post", ()).await.unwrap();

    assert_eq!((report.outcome(), mock.calls().len()), (Completed, 1));
    let resumptions = mock.seen("GET");
    let from: Vec<_> = (resumptions.iter().map(|seen| seen.header("last-event-id"))).collect();
    assert_eq!(from, [Some("a"), Some("b")]);
    assert_eq!(resumptions[0].header("mcp-session-id"), Some("session-0"));
}

#[tokio::test]
async fn a_stream_is_resumed_a_bounded_number_of_times_and_a_modern_one_never() {
    for (mock, resumptions) in [(Mock::stateful().await, 20), (Mock::modern().await, 0)] {
        for method in ["tools/call"].into_iter().chain(["GET"; 30]) {
            mock.on(method, |_| {
                events("id: a\nretry: 1\ndata:\n\n".into(), Then::End)
            });
        }

        let report = mock.client().call("post", ()).await.unwrap();

        assert_eq!(
            (report.outcome(), mock.seen("GET").len()),
            (Uncertain, resumptions)
        );
    }
}

#[tokio::test]
async fn a_servers_requests_are_answered() {
    let mock = Mock::stateful().await;
    mock.on_call(|seen| {
        // The server numbers its own requests, so one may share the call's id.
        let ping = json!({ "jsonrpc": "2.0", "id": seen.body["id"], "method": "ping" });
        let roots = json!({ "jsonrpc": "2.0", "id": "r", "method": "roots/list" });
        events(
            format!(
                "data: {ping}\n\ndata: {roots}\n\ndata: {}\n\n",
                seen.response(done())
            ),
            Then::End,
        )
    });
    assert_eq!(
        mock.client().call("post", ()).await.unwrap().outcome(),
        Completed
    );

    let [pong, refusal] = &mock.seen("POST")[..] else {
        panic!()
    };
    assert_eq!(pong.body["result"], json!({}));
    assert_eq!(pong.header("mcp-session-id"), Some("session-0"));
    assert_eq!(
        (&refusal.body["id"], &refusal.body["error"]["code"]),
        (&json!("r"), &json!(-32601))
    );
}
