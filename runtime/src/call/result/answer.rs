//! How a call ended, in terms that belong to no channel.

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use toolroute_model::json::{ObjectWriter, quote};
use toolroute_model::output::{NOTE, WRAPPER};
use toolroute_model::validate::Violation;

use super::note::Note;
use crate::call::ledger::Receipt;
use crate::codes::{self, INVALID_ARGUMENTS};
use crate::wire::rejection::violations_body;
use crate::{Operation, Outcome};

pub(crate) enum Answer {
    /// The API wants another credential, which only an HTTP error tells a client.
    Refused(Box<Response>),
    /// With the name that was asked for.
    UnknownTool(String),
    Invalid(Vec<Violation>),
    Result(ToolResult),
}

impl Answer {
    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Result(result) => result.outcome,
            Self::Refused(_) | Self::UnknownTool(_) | Self::Invalid(_) => Outcome::Rejected,
        }
    }

    /// Whether a caller who is not authenticated may see this.
    ///
    /// Our own refusals and searches would tell a stranger which tools exist. So would the answers with which
    /// APIs turn strangers away, since each route may word its own. A caller is always told that a call may have acted.
    pub(crate) fn is_safe_for_strangers(&self) -> bool {
        match self.status().map(|status| status.as_u16()) {
            Some(300..=401 | 403 | 429) => self.outcome() == Outcome::Uncertain,
            Some(_) => true,
            None => matches!(self.outcome(), Outcome::Failed | Outcome::Uncertain),
        }
    }

    /// The status of the REST response, if there was one.
    pub(crate) fn status(&self) -> Option<StatusCode> {
        match self {
            Self::Refused(response) => Some(response.status()),
            Self::Result(result) => result.status,
            Self::UnknownTool(_) | Self::Invalid(_) => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct ToolResult {
    pub(crate) outcome: Outcome,
    pub(crate) content: Content,
    pub(crate) status: Option<StatusCode>,
    pub(crate) code: Option<String>,
    pub(crate) request_id: Option<String>,
    /// In seconds.
    pub(crate) retry_after: Option<u64>,
    pub(crate) replayed: bool,
    /// Present on each success of an operation that has `output`.
    pub(crate) structure: Option<Structure>,
    pub(crate) note: Option<Box<Note>>,
    /// Present if the ledger's layer saw the call.
    pub(crate) receipt: Option<Box<Receipt>>,
    /// The result of the run that this call's waiting action would repeat.
    pub(crate) earlier: Option<Box<ToolResult>>,
    /// The API's headers and its body, less `redact`, for a job or a handler that reads them.
    pub(crate) source: Option<Box<(HeaderMap, Bytes)>>,
}

/// How a success's text becomes an object that fits the published `output`.
#[derive(Clone, Copy)]
pub(crate) enum Structure {
    /// The text is that object.
    Members,
    /// The text is the value of the object's one member.
    Wrapped,
    /// The text is no body of the API's, so the object is empty.
    Empty,
}

#[derive(Clone)]
pub(crate) enum Content {
    Text(String),
    Media(Box<Media>),
}

#[derive(Clone)]
pub(crate) struct Media {
    pub(crate) media_type: String,
    pub(crate) bytes: Vec<u8>,
    /// A JSON object.
    pub(crate) metadata: String,
    pub(crate) operation: Operation,
}

/// Providers refuse other images, and then the rest of the conversation too.
pub(in crate::call) const IMAGE_TYPES: [&str; 4] =
    ["image/png", "image/jpeg", "image/gif", "image/webp"];

impl Media {
    pub(in crate::call) fn is_image(&self) -> bool {
        IMAGE_TYPES.contains(&self.media_type.as_str())
    }

    /// `image` or `audio`, if a model can be given it as that.
    pub(crate) fn kind(&self) -> Option<&'static str> {
        let audio = self.media_type.starts_with("audio/").then_some("audio");
        self.is_image().then_some("image").or(audio)
    }

    /// Bytes of no such kind are a resource, which needs a name.
    pub(crate) fn uri(&self) -> String {
        format!("toolroute://result/{}", self.operation.name())
    }
}

impl Content {
    pub(crate) fn problem(code: &str, message: &str) -> Self {
        Self::Text(problem_body(code, message))
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Media(media) => media.bytes.len() + media.metadata.len(),
        }
    }
}

/// `{"code":…,"message":…}`, for an error that has no body of the API's.
pub(in crate::call) fn problem_body(code: &str, message: &str) -> String {
    format!(r#"{{"code":{},"message":{}}}"#, quote(code), quote(message))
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
            structure: None,
            note: None,
            receipt: None,
            earlier: None,
            source: None,
        }
    }

    pub(crate) fn rejected(code: &str, message: &str) -> Self {
        Self {
            code: Some(code.to_owned()),
            ..Self::new(Outcome::Rejected, Content::problem(code, message))
        }
    }

    pub(crate) fn overloaded(cause: &str) -> Self {
        Self {
            retry_after: Some(1),
            note: Some(
                Note {
                    retry_after: Some(1),
                    ..Note::default()
                }
                .into(),
            ),
            ..Self::rejected(
                codes::OVERLOADED,
                &format!("{cause} Nothing ran; try again shortly."),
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
        let mut result = Self {
            outcome,
            ..Self::rejected(codes::OPERATION_FAILED, &format!("{cause}{consequence}"))
        };
        result.note_if_uncertain(operation);
        result
    }

    pub(crate) fn note_mut(&mut self) -> &mut Note {
        self.note.get_or_insert_default()
    }

    pub(in crate::call) fn note_if_uncertain(&mut self, operation: Operation) {
        if self.outcome == Outcome::Uncertain && self.note_mut().outcome.is_none() {
            self.note_mut().mark_uncertain(operation);
        }
    }

    pub(in crate::call) fn note_json(&self) -> Option<String> {
        serde_json::to_string(self.note.as_ref()?).ok()
    }

    /// The note as the text of a further item: `{"_note":{…}}`.
    pub(crate) fn note_text(&self) -> Option<String> {
        let mut object = ObjectWriter::default();
        object.member(NOTE, &self.note_json()?);
        Some(object.finish())
    }

    /// The body and the note as one object, if the operation has `output`.
    pub(crate) fn structured_json(&self) -> Option<String> {
        let (Some(structure), Content::Text(body)) = (self.structure, &self.content) else {
            return None;
        };
        let mut object = ObjectWriter::default();
        match structure {
            Structure::Members => object = ObjectWriter::reopen(body),
            Structure::Wrapped => object.member(WRAPPER, body),
            Structure::Empty => {}
        }
        if let Some(note) = self.note_json() {
            object.member(NOTE, &note);
        }
        Some(object.finish())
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
                codes::UNAUTHORIZED,
                "The API refused this credential. Nothing ran.",
            ),
            StatusCode::FORBIDDEN => (
                codes::MISSING_PERMISSION,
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
}
