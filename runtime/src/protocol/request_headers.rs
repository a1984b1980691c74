//! The headers of a client's request that a server acts on, found in one pass.

use axum::http::{HeaderMap, HeaderValue};

use super::headers;

#[derive(Default)]
pub(crate) struct RequestHeaders<'a> {
    pub has_origin: bool,
    pub content_type: Option<&'a HeaderValue>,
    /// The first `Accept` line.
    pub accept: Option<&'a HeaderValue>,
    pub version: Mirror<'a>,
    pub method: Mirror<'a>,
    pub name: Mirror<'a>,
}

/// A header that repeats a part of the body, for proxies to route by.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Mirror<'a> {
    #[default]
    Absent,
    Stated(&'a [u8]),
    /// It came with two different values. A proxy might act on the one that the server would not.
    Conflicting,
}

impl<'a> RequestHeaders<'a> {
    pub fn read(all: &'a HeaderMap) -> Self {
        let mut found = Self::default();
        for (name, value) in all {
            match name.as_str() {
                "content-type" => found.content_type = found.content_type.or(Some(value)),
                "accept" => found.accept = found.accept.or(Some(value)),
                "origin" => found.has_origin = true,
                headers::VERSION => found.version.add(value),
                headers::METHOD => found.method.add(value),
                headers::NAME => found.name.add(value),
                _ => {}
            }
        }
        found
    }
}

impl<'a> Mirror<'a> {
    // Inlined three times, it makes each step of the loop over the headers twice as long.
    #[inline(never)]
    fn add(&mut self, value: &'a HeaderValue) {
        let stated = Self::Stated(value.as_bytes().trim_ascii());
        *self = if *self == Self::Absent || *self == stated {
            stated
        } else {
            Self::Conflicting
        };
    }

    pub fn stated(self) -> Option<&'a [u8]> {
        match self {
            Self::Stated(value) => Some(value),
            Self::Absent | Self::Conflicting => None,
        }
    }
}
