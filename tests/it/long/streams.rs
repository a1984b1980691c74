//! An answer that is a stream is read until it ends, or until the budget or the time is spent.

use std::io::Error;

use axum::body::Body;
use futures_util::{Stream, StreamExt, stream};

use super::*;
use crate::support::results::{call_on, tools_with};

const EVENTS: &str = "text/event-stream";
const LINES: &str = "application/x-ndjson";

async fn call_on_stream<S: Stream<Item = Result<Vec<u8>, Error>> + Send + 'static>(
    tool: &str,
    media_type: &'static str,
    chunks: impl Fn() -> S + Send + Sync + 'static,
) -> Answer {
    let answer = move |_| ([("content-type", media_type)], Body::from_stream(chunks()));
    call_on(
        Mcp::for_models(tools_with(|api| api, answer).await),
        tool,
        json!({}),
    )
    .await
}

pub async fn call_on_endless_stream(tool: &str) -> Answer {
    call_on_stream(tool, EVENTS, || {
        stream::repeat_with(|| Ok(b"data: {\"level\":\"info\",\"host\":\"a\"}\n\n".to_vec()))
    })
    .await
}

#[tokio::test]
async fn with_output_its_items_form_an_array_wherever_the_chunks_end() {
    let events = "\u{feff}: hello\r\nevent: log\r\ndata: {\"level\":\r\ndata:\"é\",\"host\":\"a\"}\r\n\r\nid: 2\rdata: {\"level\":\"b\"}\r\rdata: [DONE]\n\n";
    let lines = "{\"level\":\"é\",\"host\":\"a\"}\r\n\n{\"level\":\"b\"}";
    for (media_type, text) in [(EVENTS, events), (LINES, lines)] {
        for size in [1, 2, 7, 1000] {
            let chunks =
                move || stream::iter(text.as_bytes().chunks(size).map(|chunk| Ok(chunk.to_vec())));

            let (shaped, plain) = (
                call_on_stream("tail_log", media_type, chunks).await,
                call_on_stream("export", media_type, chunks).await,
            );

            assert_eq!(
                shaped.structured(),
                &json!({ "result": [{ "level": "é" }, { "level": "b" }] }),
                "{media_type} {size}"
            );
            assert_eq!((plain.content(), plain.note()), (text, Value::Null));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_endless_read_stops_at_the_budget_and_says_so() {
    for tool in ["tail_log", "export"] {
        let began = Instant::now();

        let answer = call_on_endless_stream(tool).await;

        assert_eq!(
            (&answer.facts()["outcome"], began.elapsed()),
            (&json!("completed"), Duration::ZERO)
        );
        assert!(
            (35_000..40_000).contains(&answer.content().len()),
            "{}",
            answer.content().len()
        );
        assert!(answer.advice().contains("This is only its start."));
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_that_is_stopped_gives_the_whole_items_that_arrived() {
    let start = || stream::iter([Ok(b"{\"level\":\"a\"}\n{\"level\":".to_vec())]);

    let silent = call_on_stream("tail_log", LINES, move || start().chain(stream::pending())).await;
    let broken = call_on_stream("tail_log", LINES, move || {
        start().chain(stream::iter([Err(Error::other("reset"))]))
    })
    .await;

    for (answer, cause) in [(silent, "time was up"), (broken, "broke off")] {
        assert_eq!(
            (answer.content(), &answer.facts()["outcome"]),
            (r#"[{"level":"a"}]"#, &json!("completed"))
        );
        assert!(answer.advice().contains(cause));
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_whose_stream_has_not_ended_is_uncertain_and_runs_on() {
    let finished = Api::default();
    let api = finished.clone();
    let chunks = move || {
        let api = api.clone();
        stream::iter([Ok(b"\"begun\"\n".to_vec())]).chain(stream::once(async move {
            sleep(Duration::from_secs(60)).await;
            api.data().effects.push("finished".into());
            Ok(Vec::new())
        }))
    };

    let answer = call_on_stream("add_labels", LINES, chunks).await;
    sleep(Duration::from_secs(31)).await;

    assert!(answer.facts()["outcome"] == "uncertain" && answer.content().contains("begun"));
    assert_eq!(finished.data().effects, ["finished"]);
}

#[tokio::test]
async fn redact_reaches_each_item() {
    let chunks = || {
        stream::iter([Ok(
            b"{\"secret\":\"SECRET\",\"n\":1}\nsecret: SECRET\n".to_vec()
        )])
    };

    let answer = call_on_stream("upload", LINES, chunks).await;

    assert!(answer.content().starts_with(r#"[{"n":1},"#) && !answer.text.contains("SECRET"));
}
