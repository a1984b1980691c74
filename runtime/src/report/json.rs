//! A report as one JSON object, which `toolroute call --json` prints.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::content::Content;
use super::handle::Report;

/// Writes the entry if there is a value.
fn optional<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let facts = &self.0;
        let mut object = serializer.serialize_map(None)?;
        let map = &mut object;
        map.serialize_entry("outcome", &facts.outcome)?;
        map.serialize_entry("summary", &self.to_string())?;
        optional(map, "nextStep", self.next_step())?;
        map.serialize_entry("stage", &facts.stage)?;
        optional(map, "fault", facts.fault)?;
        optional(map, "cause", self.cause())?;
        optional(map, "httpStatus", facts.http_status.map(u16::from))?;
        optional(map, "protocolError", self.protocol_error())?;
        optional(map, "consentUrl", self.consent_url())?;
        optional(map, "status", facts.status.map(u16::from))?;
        optional(map, "code", self.code())?;
        optional(map, "requestId", self.request_id())?;
        let delay = facts.retry_after.map(|delay| delay.as_secs());
        optional(map, "retryAfter", delay)?;
        optional(map, "replayed", facts.replayed.then_some(true))?;
        let violations = Some(self.violations()).filter(|list| !list.is_empty());
        optional(map, "violations", violations)?;
        map.serialize_entry("content", &facts.output.content)?;
        optional(map, "structuredContent", facts.output.structured())?;
        optional(map, "note", self.note())?;
        object.end()
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        let map = &mut object;
        match self {
            Self::Json(json) => {
                map.serialize_entry("type", "json")?;
                map.serialize_entry("json", json)?;
            }
            Self::Text(text) => {
                map.serialize_entry("type", "text")?;
                map.serialize_entry("text", text)?;
            }
            Self::Media(media) => {
                map.serialize_entry("type", "media")?;
                map.serialize_entry("mimeType", &media.mime_type)?;
                map.serialize_entry("size", &media.bytes.len())?;
                optional(map, "uri", media.uri())?;
                optional(map, "metadata", media.metadata())?;
                map.serialize_entry("data", &STANDARD.encode(&media.bytes))?;
            }
            Self::Unsupported(item) => {
                map.serialize_entry("type", "unsupported")?;
                map.serialize_entry("item", item)?;
            }
        }
        object.end()
    }
}
