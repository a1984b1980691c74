//! Makes a report from a call that ran in this process, with no message in between.

use std::time::Duration;

use axum::http::StatusCode;

use super::answer::{Answer, Sent};
use super::content::{Content, JsonText, Media};
use super::facts::{Facts, Stage, identifier};
use super::handle::Report;
use crate::Outcome;
use crate::call::{Content as CallContent, ToolResult};

/// The report that a client would decode from the endpoint's answer with `result`.
/// `after_uncertain` is as for [`Sent::after_uncertain`].
pub(crate) fn report_of(result: ToolResult, after_uncertain: bool) -> Report {
    let sent = Sent::write(0).after_uncertain(after_uncertain);
    let mut facts = Facts {
        outcome: result.outcome,
        stage: Stage::Operation,
        status: result.status,
        code: result.code.as_deref().and_then(identifier),
        request_id: result.request_id.as_deref().and_then(identifier),
        retry_after: result.retry_after.map(Duration::from_secs),
        replayed: result.replayed,
        ..Facts::unestablished(sent, &Answer::http(StatusCode::OK, &[]))
    };
    facts.output.structured =
        (result.structured_json()).and_then(|json| JsonText::from_text(json).ok());
    let note = result.note_text().map(Content::from_text);
    facts.output.content.push(content(result.content));
    facts.output.content.extend(note);
    facts.output.separate_note();
    if result.outcome != Outcome::Completed {
        facts.read_error_body();
    }
    Report(Box::new(facts))
}

fn content(content: CallContent) -> Content {
    match content {
        CallContent::Text(text) => Content::from_text(text),
        CallContent::Media(media) => {
            let uri = media.kind().is_none().then(|| media.uri());
            Content::Media(Media {
                mime_type: media.media_type,
                bytes: media.bytes,
                uri,
                metadata: JsonText::from_text(media.metadata).ok(),
            })
        }
    }
}
