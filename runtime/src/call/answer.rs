//! How a call ended, and its form as an MCP tool result.

use std::io::Write;

use axum::http::StatusCode;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::json::quote;
use toolroute_model::validate::Violation;

use super::escape::{room_for, write_string};
use crate::wire::input::{INVALID_ARGUMENTS, violations_body};
use crate::{Operation, Outcome};

pub(crate) enum Answer {
    /// The API wants another credential, which only an HTTP error tells a client.
    Refused(Box<Response>),
    UnknownTool,
    Invalid(Vec<Violation>),
    Result(ToolResult),
}

impl Answer {
    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Result(result) => result.outcome,
            Self::Refused(_) | Self::UnknownTool | Self::Invalid(_) => Outcome::Rejected,
        }
    }

    /// The status of the REST response, if there was one.
    pub(crate) fn status(&self) -> Option<StatusCode> {
        match self {
            Self::Refused(response) => Some(response.status()),
            Self::Result(result) => result.status,
            Self::UnknownTool | Self::Invalid(_) => None,
        }
    }
}

pub(crate) struct ToolResult {
    pub(crate) outcome: Outcome,
    pub(crate) content: Content,
    pub(crate) status: Option<StatusCode>,
    pub(crate) code: Option<String>,
    pub(crate) request_id: Option<String>,
    /// In seconds.
    pub(crate) retry_after: Option<u64>,
    pub(crate) replayed: bool,
}

pub(crate) enum Content {
    Text(String),
    Media(Box<Media>),
}

pub(crate) struct Media {
    pub(crate) media_type: String,
    pub(crate) bytes: Vec<u8>,
    /// A JSON object.
    pub(crate) metadata: String,
    pub(crate) operation: Operation,
}

impl Content {
    /// `{"code":…,"message":…}`, for an error that has no body of the API's.
    pub(crate) fn problem(code: &str, message: &str) -> Self {
        Self::Text(format!(
            r#"{{"code":{},"message":{}}}"#,
            quote(code),
            quote(message)
        ))
    }
}

impl ToolResult {
    pub(crate) fn new(outcome: Outcome, content: Content) -> Self {
        Self {
            outcome,
            content,
            status: None,
            code: None,
            request_id: None,
            retry_after: None,
            replayed: false,
        }
    }

    pub(crate) fn rejected(code: &str, message: &str) -> Self {
        Self {
            code: Some(code.to_owned()),
            ..Self::new(Outcome::Rejected, Content::problem(code, message))
        }
    }

    pub(crate) fn overloaded() -> Self {
        Self {
            retry_after: Some(1),
            ..Self::rejected(
                "overloaded",
                "The server is running too many calls. Nothing ran; try again shortly.",
            )
        }
    }

    /// A call that gave no whole answer.
    pub(crate) fn interrupted(operation: Operation, cause: &str) -> Self {
        let (outcome, consequence) = if operation.is_read() {
            (Outcome::Failed, "")
        } else {
            (Outcome::Uncertain, " It may have taken effect.")
        };
        Self {
            outcome,
            ..Self::rejected("operation_failed", &format!("{cause}{consequence}"))
        }
    }

    /// Invalid arguments, for a channel that reports them as a result.
    pub(crate) fn invalid(violations: &[Violation]) -> Self {
        let text = violations_body(INVALID_ARGUMENTS, violations);
        Self {
            code: Some(INVALID_ARGUMENTS.to_owned()),
            ..Self::new(Outcome::Rejected, Content::Text(text))
        }
    }

    /// An HTTP refusal, for a channel that cannot pass it on.
    pub(crate) fn refused(status: StatusCode) -> Self {
        let (code, message) = match status {
            StatusCode::UNAUTHORIZED => (
                "unauthorized",
                "The API refused this credential. Nothing ran.",
            ),
            StatusCode::FORBIDDEN => (
                "missing_permission",
                "This credential may not do that. Nothing ran.",
            ),
            _ => (
                "unavailable",
                "The API could not check this credential. Nothing ran.",
            ),
        };
        Self {
            status: Some(status),
            ..Self::rejected(code, message)
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.outcome != Outcome::Completed
    }

    /// About how many bytes [`Self::write_members`] needs.
    pub(crate) fn size_hint(&self) -> usize {
        match &self.content {
            Content::Text(text) => 256 + room_for(text),
            Content::Media(media) => 512 + media.bytes.len() / 3 * 4 + 6 * media.metadata.len(),
        }
    }

    /// Takes a text of more than `bytes` out, and leaves an empty one.
    pub(crate) fn take_text_over(&mut self, bytes: usize) -> Option<String> {
        match &mut self.content {
            Content::Text(text) if text.len() > bytes => Some(std::mem::take(text)),
            _ => None,
        }
    }

    /// Writes `"content":…,"isError":…,"_meta":{…}`. `more_meta` is members with a leading comma.
    /// Returns the offset of the text's closing quote.
    pub(crate) fn write_members(&self, more_meta: &str, out: &mut Vec<u8>) -> usize {
        out.extend_from_slice(br#""content":["#);
        let text = match &self.content {
            Content::Text(text) => text,
            Content::Media(media) => {
                media.write_item(out);
                &media.metadata
            }
        };
        out.extend_from_slice(br#"{"type":"text","text":"#);
        write_string(text, out);
        let text_end = out.len() - 1;
        let flag = if self.is_error() { "true" } else { "false" };
        push(
            out,
            [
                r#"}],"isError":"#,
                flag,
                r#","_meta":{"toolroute/result":{"outcome":""#,
                self.outcome.as_str(),
                "\"",
            ],
        );
        if let Some(status) = self.status {
            push(out, [r#","status":"#, status.as_str()]);
        }
        for (member, text) in [
            (r#","code":"#, &self.code),
            (r#","requestId":"#, &self.request_id),
        ] {
            if let Some(text) = text {
                push(out, [member]);
                write_string(text, out);
            }
        }
        if let Some(seconds) = self.retry_after {
            // Writing to a `Vec` cannot fail.
            let _ = write!(out, r#","retryAfter":{seconds}"#);
        }
        push(
            out,
            [
                if self.replayed {
                    r#","replayed":true}"#
                } else {
                    "}"
                },
                more_meta,
                "}",
            ],
        );
        text_end
    }
}

impl Media {
    fn write_item(&self, out: &mut Vec<u8>) {
        let media_type = quote(&self.media_type);
        let end = match self.media_type.split('/').next() {
            Some(kind @ ("image" | "audio")) => {
                push(
                    out,
                    [
                        r#"{"type":""#,
                        kind,
                        r#"","mimeType":"#,
                        &media_type,
                        r#","data":""#,
                    ],
                );
                r#""},"#
            }
            _ => {
                let name = self.operation.name();
                push(
                    out,
                    [
                        r#"{"type":"resource","resource":{"uri":"toolroute://result/"#,
                        name,
                        r#"","mimeType":"#,
                        &media_type,
                        r#","blob":""#,
                    ],
                );
                r#""}},"#
            }
        };
        // Whole groups of three bytes, so that no padding falls in the middle.
        for chunk in self.bytes.chunks(3 * 4096) {
            push(out, [&BASE64_STANDARD.encode(chunk)]);
        }
        push(out, [end]);
    }
}

pub(crate) fn push<const N: usize>(out: &mut Vec<u8>, pieces: [&str; N]) {
    pieces
        .iter()
        .for_each(|piece| out.extend_from_slice(piece.as_bytes()));
}
