//! One parameter of a handler, with its type reduced to what the check needs.

use crate::generated::operation::{InputOf, Operation};
use crate::handlers::decode::Decoder;
use crate::handlers::request::SampleRequest;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) reads: Reads,
}

/// What an extractor reads of the things that a call sends.
#[derive(Clone, Copy)]
pub enum Reads {
    /// Nothing, like `State`.
    Nothing,
    /// Any header, like `HeaderMap`.
    Headers,
    /// The body without a type, like `Bytes`.
    RawBody,
    /// One part of the request, through `Deserialize`.
    Typed(Typed),
    /// The whole request, as the arguments of an operation.
    Input(fn() -> Operation, Option<InputOf>),
    /// The check does not know this extractor.
    Unknown { may_read_body: bool },
}

#[derive(Clone, Copy)]
pub struct Typed {
    pub(crate) source: Source,
    /// Whether a name may be repeated to make a list, as axum-extra allows and axum does not.
    pub(crate) reads_lists: bool,
    pub(crate) if_absent: IfAbsent,
    /// Runs the real extractor, which has the last word on whether a request is accepted.
    pub(crate) extract: fn(&SampleRequest) -> Result<(), String>,
    pub(crate) decoder: Decoder,
}

/// What becomes of a request that lacks the extractor's part.
#[derive(Clone, Copy, PartialEq)]
pub enum IfAbsent {
    Refused,
    /// The handler gets an `Err`, which it may or may not pass on.
    Error,
    /// The handler gets a `None`.
    Accepted,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Path,
    Query,
    Json,
    Form,
}

impl Parameter {
    /// Narrows an unknown extractor that implements `FromRequestParts`, and so never sees the body.
    pub const fn leaving_body(mut self, leaves_body: bool) -> Self {
        if let Reads::Unknown { may_read_body } = &mut self.reads {
            *may_read_body = !leaves_body;
        }
        self
    }

    /// The type without its modules, as in `Json<NewIssue>`.
    pub(crate) fn short_name(&self) -> String {
        let is_punctuation = |character: char| "<>()[],; &".contains(character);
        let paths = (self.type_name)().split_inclusive(is_punctuation);
        paths.filter_map(|path| path.rsplit("::").next()).collect()
    }
}

impl Reads {
    pub(super) const fn if_absent(mut self, outcome: IfAbsent) -> Self {
        if let Self::Typed(typed) = &mut self
            && !matches!(typed.if_absent, IfAbsent::Accepted)
        {
            typed.if_absent = outcome;
        }
        self
    }
}
