//! Reads an answer of server-sent events, or of JSON lines, for as long as a call has room and time.

use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout_at};
use toolroute_model::json::{Json, quote};
use toolroute_model::output::shape;

use super::content::Wanted;
use super::media::content_encoding;
use super::redact::redact;
use crate::Operation;
use crate::call::in_flight::Slot;
use crate::wire::body::media_type;
use crate::wire::body::take_turns;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::call) enum Framing {
    Events,
    Lines,
}

impl Framing {
    /// `None` for a compressed stream too, whose items cannot be read.
    pub(in crate::call) fn of(headers: &HeaderMap) -> Option<Self> {
        Self::by_type(headers).filter(|_| content_encoding(headers).is_none())
    }

    fn by_type(headers: &HeaderMap) -> Option<Self> {
        Some(match &*media_type(headers).to_ascii_lowercase() {
            "text/event-stream" => Self::Events,
            "application/x-ndjson"
            | "application/ndjson"
            | "application/jsonl"
            | "application/x-jsonlines" => Self::Lines,
            _ => return None,
        })
    }
}

/// Whether a response with these headers is a stream, whose write has ended only when it has.
#[cfg(feature = "agent")]
pub fn is_stream(headers: &HeaderMap) -> bool {
    Framing::by_type(headers).is_some()
}

/// Why a stream was not read to its end.
#[derive(Clone, Copy)]
pub(in crate::call) enum Stop {
    Size,
    Time,
    Broken,
}

impl Stop {
    pub(in crate::call) fn advice(self) -> &'static str {
        match self {
            Self::Size => {
                "The answer is a stream, which had not ended when this result was full. This is only its start."
            }
            Self::Time => {
                "The answer is a stream, which had not ended when the time was up. This is what had arrived."
            }
            Self::Broken => "The answer is a stream, which broke off. This is what had arrived.",
        }
    }
}

/// What arrived: a JSON array of its items if the operation has `output` or `redact`, and otherwise its text.
/// `limit` is the most bytes to read.
pub(in crate::call) async fn read(
    (mut body, framing): (Body, Framing),
    (operation, wanted): (Operation, &Wanted),
    (limit, deadline): (usize, Instant),
    slot: Slot,
) -> (Bytes, Option<Stop>) {
    // A write's work may be driven by its stream, so the budget does not stop that.
    let budget = wanted
        .result_bytes
        .filter(|_| operation.is_read() && !wanted.is_kept)
        .unwrap_or(usize::MAX);
    let mut items = Items::new(framing, operation, wanted);
    let mut left = limit;
    let stop = loop {
        let chunk = match timeout_at(deadline, body.frame()).await {
            Ok(None) => break None,
            Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
            Ok(Some(Err(_))) => break Some(Stop::Broken),
            Err(_) => break Some(Stop::Time),
        };
        items.take(&chunk[..chunk.len().min(left)]);
        match left.checked_sub(chunk.len()) {
            Some(rest) if items.shown_bytes <= budget => left = rest,
            _ => break Some(Stop::Size),
        }
        // A body that is always ready would never let the timer above fire.
        if Instant::now() >= deadline {
            break Some(Stop::Time);
        }
        take_turns().await;
    };
    if matches!(stop, Some(Stop::Time)) && !operation.is_read() {
        tokio::spawn(drain(body, left, slot));
    }
    (items.finish(stop.is_none()).into(), stop)
}

/// A write runs on when its time is up, and counts as in flight until it ends.
async fn drain(mut body: Body, mut left: usize, _slot: Slot) {
    while left > 0
        && let Some(Ok(frame)) = body.frame().await
    {
        left = left.saturating_sub(frame.data_ref().map_or(0, Bytes::len).max(1));
        take_turns().await;
    }
}

struct Items<'a> {
    framing: Framing,
    operation: Operation,
    wanted: &'a Wanted,
    is_array: bool,
    /// The line that has not ended yet.
    line: Vec<u8>,
    follows_return: bool,
    /// The data of the event that has not ended yet.
    event: Option<String>,
    kept: String,
    /// How much of `kept` a result would show.
    shown_bytes: usize,
}

impl<'a> Items<'a> {
    fn new(framing: Framing, operation: Operation, wanted: &'a Wanted) -> Self {
        let definition = operation.0.definition();
        Self {
            framing,
            operation,
            wanted,
            is_array: definition.output.is_some() || !definition.redact.is_empty(),
            line: Vec::new(),
            follows_return: false,
            event: None,
            kept: String::new(),
            shown_bytes: 0,
        }
    }

    fn take(&mut self, chunk: &[u8]) {
        for piece in chunk.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            let ends_line_twice =
                std::mem::replace(&mut self.follows_return, piece.ends_with(b"\r"))
                    && piece == b"\n";
            if ends_line_twice && self.is_array {
                continue;
            }
            self.line.extend_from_slice(piece);
            if matches!(piece.last(), Some(b'\r' | b'\n')) {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&line);
        if !self.is_array {
            self.shown_bytes += line.len();
            return self.kept.push_str(&line);
        }
        let line = line
            .trim_start_matches('\u{feff}')
            .trim_end_matches(['\r', '\n']);
        if self.framing == Framing::Lines {
            self.add(line);
        } else if let Some(data) = line.strip_prefix("data:") {
            let separator = if self.event.is_some() { "\n" } else { "" };
            (self.event.get_or_insert_default())
                .extend([separator, data.strip_prefix(' ').unwrap_or(data)]);
        } else if let Some(event) = self.event.take_if(|_| line.is_empty()) {
            self.add(&event);
        }
    }

    fn add(&mut self, item: &str) {
        // Many APIs end a stream of JSON with this word.
        if matches!(item.trim_ascii(), "" | "[DONE]") {
            return;
        }
        let definition = self.operation.0.definition();
        let item = match Json::parse(item) {
            // A pointer may be written for one item, as well as for the array.
            Ok(json) => redact(json, &definition.redact).unwrap_or_else(|| json.text().to_owned()),
            Err(_) if definition.redact.is_empty() => quote(item),
            Err(_) => quote("This item is not JSON, so it cannot be redacted and is withheld."),
        };
        let shaped = (definition
            .output
            .as_ref()
            .filter(|_| self.wanted.result_bytes.is_some()))
        .and_then(|output| {
            shape(
                self.operation.0.types(),
                output,
                &self.wanted.included,
                &format!("[{item}]"),
            )
            .ok()?
            .json
        });
        self.shown_bytes += shaped.map_or(item.len() + 1, |shaped| shaped.len() - 1);
        self.kept
            .extend([if self.kept.is_empty() { "[" } else { "," }, &item]);
    }

    fn finish(mut self, has_ended: bool) -> String {
        // Half of an item could be mistaken for a whole one.
        if has_ended || !self.is_array && self.kept.is_empty() {
            self.end_line();
            self.end_line();
        }
        if self.is_array {
            self.kept
                .push_str(if self.kept.is_empty() { "[]" } else { "]" });
        }
        self.kept
    }
}
