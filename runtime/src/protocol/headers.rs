//! MCP's HTTP headers.

use std::borrow::Cow;

use axum::http::{HeaderMap, HeaderName};
use base64::prelude::{BASE64_STANDARD, Engine};

pub(crate) const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub(crate) const METHOD: HeaderName = HeaderName::from_static("mcp-method");
pub(crate) const NAME: HeaderName = HeaderName::from_static("mcp-name");
pub(crate) const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");

/// A header's value, unless it is repeated: a proxy might act on the other of two values.
pub(crate) fn single(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    let value = values.next().filter(|_| values.next().is_none())?;
    value.to_str().ok().map(str::trim_ascii)
}

/// Reads a header that mirrors a part of the body. Text that is not plain ASCII travels as base64.
pub(crate) fn decode_mirrored(header: &str) -> Option<Cow<'_, str>> {
    match (header.strip_prefix("=?base64?")).and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?)
            .ok()
            .map(Cow::Owned),
        None => Some(header.into()),
    }
}
