//! MCP's HTTP headers.

use axum::http::HeaderValue;
use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::headers::is_valid_value;

pub(crate) const VERSION: &str = "mcp-protocol-version";
pub(crate) const METHOD: &str = "mcp-method";
pub(crate) const NAME: &str = "mcp-name";
pub(crate) const SESSION: &str = "mcp-session-id";

/// The header that repeats `text`. It may hold an argument, so it is marked as sensitive.
pub(crate) fn mirror(text: &str) -> Option<HeaderValue> {
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    let mut value = match is_valid_value(text) && !looks_encoded {
        true => HeaderValue::from_str(text).ok()?,
        false => {
            HeaderValue::try_from(format!("=?base64?{}?=", BASE64_STANDARD.encode(text))).ok()?
        }
    };
    value.set_sensitive(true);
    Some(value)
}

/// Whether `header` repeats `text`. Text that is not plain ASCII travels as base64.
pub(crate) fn mirrors(header: &[u8], text: &str) -> bool {
    match (header.strip_prefix(b"=?base64?")).and_then(|rest| rest.strip_suffix(b"?=")) {
        Some(encoded) => {
            (BASE64_STANDARD.decode(encoded)).is_ok_and(|decoded| decoded == text.as_bytes())
        }
        None => header == text.as_bytes() && header.is_ascii(),
    }
}
