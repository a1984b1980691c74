//! MCP's HTTP headers.

use base64::prelude::{BASE64_STANDARD, Engine};

pub(crate) const VERSION: &str = "mcp-protocol-version";
pub(crate) const METHOD: &str = "mcp-method";
pub(crate) const NAME: &str = "mcp-name";
pub(crate) const SESSION: &str = "mcp-session-id";

/// Whether `header` repeats `text`. Text that is not plain ASCII travels as base64.
pub(crate) fn mirrors(header: &[u8], text: &str) -> bool {
    match (header.strip_prefix(b"=?base64?")).and_then(|rest| rest.strip_suffix(b"?=")) {
        Some(encoded) => {
            (BASE64_STANDARD.decode(encoded)).is_ok_and(|decoded| decoded == text.as_bytes())
        }
        None => header == text.as_bytes() && header.is_ascii(),
    }
}
