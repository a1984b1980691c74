//! The content of a result. No `Debug` here shows any of it.

use std::fmt;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use toolroute_model::json::Json;
use toolroute_model::output::NOTE;

/// One item of a result.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Text that is well-formed JSON.
    Json(JsonText),
    /// Any other text.
    Text(String),
    /// An image, audio or other bytes.
    Media(Media),
    /// An item of a type that the decoder does not read, as the server sent it.
    Unsupported(JsonText),
}

impl Content {
    pub(super) fn from_text(text: String) -> Self {
        JsonText::from_text(text).map_or_else(Self::Text, Self::Json)
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(json) => write!(formatter, "Json({} bytes)", json.0.len()),
            Self::Text(text) => write!(formatter, "Text({} bytes)", text.len()),
            Self::Media(media) => media.fmt(formatter),
            Self::Unsupported(item) => write!(formatter, "Unsupported({} bytes)", item.0.len()),
        }
    }
}

/// Well-formed JSON, byte for byte as it came, so every digit of a number survives.
#[derive(Clone, PartialEq, Eq)]
pub struct JsonText(String);

impl JsonText {
    /// Gives the text back if it is not JSON.
    pub(super) fn from_text(text: String) -> Result<Self, String> {
        match serde_json::from_str::<&RawValue>(&text) {
            Ok(_) => Ok(Self(text)),
            Err(_) => Err(text),
        }
    }

    pub(crate) fn from_raw(raw: &RawValue) -> Self {
        Self(raw.get().to_owned())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Reads it as a `T`.
    ///
    /// # Errors
    ///
    /// If it has another shape, or a key that serde_json reserves for itself and would misread.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        if toolroute_model::json::Json::assume(&self.0).has_reserved_key() {
            return Err(serde::de::Error::custom(
                "a key is one that serde_json reserves",
            ));
        }
        serde_json::from_str(&self.0)
    }
}

impl Serialize for JsonText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(&self.0).map_err(serde::ser::Error::custom)?;
        raw.serialize(serializer)
    }
}

impl fmt::Debug for JsonText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "JsonText({} bytes)", self.0.len())
    }
}

/// Bytes, with what the server said of them.
#[derive(Clone, PartialEq, Eq)]
pub struct Media {
    pub(super) mime_type: String,
    pub(super) bytes: Vec<u8>,
    pub(super) uri: Option<String>,
    pub(super) metadata: Option<JsonText>,
}

impl Media {
    /// The media type that the server stated, such as `image/png`.
    pub fn mime_type(&self) -> &str {
        &self.mime_type
    }

    /// The decoded bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The URI of an embedded resource.
    pub fn uri(&self) -> Option<&str> {
        self.uri.as_deref()
    }

    /// The JSON object, with `mimeType` and `size`, that followed the media.
    pub fn metadata(&self) -> Option<&JsonText> {
        self.metadata.as_ref()
    }
}

impl fmt::Debug for Media {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Media({} bytes)", self.bytes.len())
    }
}

/// The value of a completed call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    pub(super) content: Vec<Content>,
    pub(super) structured: Option<JsonText>,
    pub(super) note: Option<JsonText>,
    /// A toolroute server's first item is the API's body. Its structured content may wrap that body, and add the note.
    pub(super) is_from_toolroute: bool,
}

impl Output {
    /// Every item, in order, except a toolroute server's [note](super::Report::note).
    pub fn content(&self) -> &[Content] {
        &self.content
    }

    /// The result's `structuredContent`.
    pub fn structured(&self) -> Option<&JsonText> {
        self.structured.as_ref()
    }

    /// Reads the result's JSON as a `T`. From a toolroute server, that is the API's body. From another,
    /// it is the structured content, or else the first JSON item.
    ///
    /// # Errors
    ///
    /// If there is no JSON, or it has another shape.
    pub fn json<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        match self.json_texts().next() {
            Some(json) => json.parse(),
            None => Err(serde_json::Error::custom("the result holds no JSON")),
        }
    }

    /// The first item that is text, JSON or not.
    pub fn text(&self) -> Option<&str> {
        self.content.iter().find_map(|item| match item {
            Content::Json(json) => Some(json.as_str()),
            Content::Text(text) => Some(text),
            _ => None,
        })
    }

    /// The items that are media.
    pub fn media(&self) -> impl Iterator<Item = &Media> {
        self.content.iter().filter_map(|item| match item {
            Content::Media(media) => Some(media),
            _ => None,
        })
    }

    pub(super) fn json_texts(&self) -> impl Iterator<Item = &JsonText> {
        let items = self.content.iter().filter_map(|item| match item {
            Content::Json(json) => Some(json),
            _ => None,
        });
        let is_preferred = !self.is_from_toolroute || self.content.is_empty();
        (self.structured.iter().filter(move |_| is_preferred)).chain(items)
    }

    /// Marks this as a toolroute server's, and takes the note out of its items. The note is never the first.
    pub(super) fn separate_note(&mut self) {
        self.is_from_toolroute = true;
        if let [_, .., Content::Json(last)] = &self.content[..]
            && let Some(note) = Json::assume(last.as_str()).get(NOTE)
        {
            self.note = Some(JsonText(note.text().to_owned()));
            self.content.pop();
        }
    }
}
