//! One parameter of a handler, with its type reduced to what the check needs.

use super::type_name::{TypeName, unwrapped};
use crate::generated::operation::InputOf;
use crate::handlers::decode::Decoder;
use crate::handlers::derived::DerivedSchema;
use crate::handlers::request::SampleRequest;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub(crate) type_name: TypeName,
    pub(crate) reads: Reads,
    /// The headers that its `ReadsLike` names, besides that.
    pub(crate) headers: &'static [&'static str],
    /// Of the value that it reads, if that implements `JsonSchema` and the feature is on.
    pub(crate) schema: Option<DerivedSchema>,
}

/// What an extractor reads of the things that a call sends.
#[derive(Clone, Copy)]
pub enum Reads {
    /// Nothing, like `State`.
    Nothing,
    /// Any header, like `HeaderMap`.
    Headers,
    /// One header, like `TypedHeader`.
    Header(fn() -> &'static str),
    /// The parts of a multipart body.
    Multipart(IfAbsent),
    /// The body without a type, like `Bytes`.
    RawBody,
    /// One part of the request, through `Deserialize`.
    Typed(Typed),
    /// The whole request, as the arguments of an operation.
    Input(InputOf),
    /// The check does not know this extractor.
    Unknown { may_read_body: bool },
}

#[derive(Clone, Copy)]
pub struct Typed {
    pub(crate) source: Source,
    /// The `T` of a `Json<T>` or its like.
    pub(crate) value: TypeName,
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

/// These are known by the names that rustc gives them, since to name their types would link a parser of multipart bodies.
const MULTIPART: [&str; 2] = [
    "axum::extract::multipart::Multipart",
    "axum_extra::extract::multipart::Multipart",
];

impl Parameter {
    pub(super) const fn of<T>(reads: Reads, headers: &'static [&'static str]) -> Self {
        Self {
            type_name: TypeName::of::<T>(),
            reads,
            headers,
            schema: None,
        }
    }

    /// An unknown extractor that implements `FromRequestParts`, or is not the last, `leaves_body` alone.
    pub const fn with(mut self, leaves_body: bool, schema: Option<DerivedSchema>) -> Self {
        if let Reads::Unknown { may_read_body } = &mut self.reads {
            *may_read_body = !leaves_body;
        }
        self.schema = schema;
        self
    }

    /// Tells an unknown extractor by its name, where that is the only way.
    pub(super) fn recognised(mut self) -> Self {
        let name = self.type_name.full();
        if MULTIPART.contains(&unwrapped(name)) {
            self.reads = Reads::Multipart(match name.split("::").nth(1) {
                Some("option") => IfAbsent::Accepted,
                Some("result") => IfAbsent::Error,
                _ => IfAbsent::Refused,
            });
        }
        self
    }

    /// Whether it is known to read the header `name`.
    pub(crate) fn reads_header(&self, name: &str) -> bool {
        matches!(self.reads, Reads::Header(own) if own().eq_ignore_ascii_case(name))
            || self
                .headers
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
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
