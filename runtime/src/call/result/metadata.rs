//! What a handler says about the media that it returns.

use std::convert::Infallible;

use axum::response::{IntoResponseParts, ResponseParts};
use serde_json::{Map, Value};

/// Facts that a tool result shows beside an image, audio or other bytes.
///
/// The result always states `mimeType` and `size`, which these cannot replace.
/// A REST client does not see them.
///
/// ```
/// use axum::response::IntoResponse;
/// use toolroute::Metadata;
///
/// async fn logo() -> impl IntoResponse {
///     let metadata = Metadata::new().with("filename", "logo.png");
///     (metadata, [("content-type", "image/png")], vec![0x89, b'P', b'N', b'G'])
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Metadata(pub(crate) Map<String, Value>);

impl Metadata {
    /// No facts yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fact.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }
}

impl IntoResponseParts for Metadata {
    type Error = Infallible;

    fn into_response_parts(self, mut parts: ResponseParts) -> Result<ResponseParts, Infallible> {
        parts.extensions_mut().insert(self);
        Ok(parts)
    }
}
