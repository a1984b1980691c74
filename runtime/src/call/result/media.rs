//! Tells text from other bytes, and labels those bytes truly.

use axum::http::response::Parts;
use axum::http::{HeaderMap, header};

use super::answer::{Content, IMAGE_TYPES, Media};
use super::metadata::Metadata;
use crate::Operation;
use crate::wire::body::{ends_with_ignoring_case, is_json, media_type};

/// How the media types of text end, beside those that start with `text/`. SVG is among them, as XML.
const TEXT_ENDINGS: [&str; 10] = [
    "xml",
    "yaml",
    "toml",
    "json",
    "jsonl",
    "json-seq",
    "javascript",
    "graphql",
    "sql",
    "urlencoded",
];

/// Whether a body that is valid UTF-8 was meant as UTF-8 text.
pub(in crate::call) fn is_text(headers: &HeaderMap, body: &[u8]) -> bool {
    let media_type = media_type(headers);
    if is_json(media_type) {
        return true;
    }
    let (lower_case, charset) = (media_type.to_ascii_lowercase(), charset(headers));
    let is_textual = lower_case.is_empty()
        || lower_case.starts_with("text/")
        || TEXT_ENDINGS
            .iter()
            .any(|end| ends_with_ignoring_case(media_type, end))
        || charset.is_some() && !lower_case.starts_with("image/");
    is_textual
        && charset.is_none_or(|charset| {
            ["utf-8", "utf8"].contains(&&*charset) || body.is_ascii() && !body.contains(&0)
        })
}

fn charset(headers: &HeaderMap) -> Option<String> {
    let content_type = headers
        .get(header::CONTENT_TYPE)?
        .to_str()
        .ok()?
        .to_ascii_lowercase();
    let (_, rest) = content_type.split_once("charset=")?;
    Some(rest.split(';').next()?.trim().trim_matches('"').to_owned())
}

/// The `Content-Encoding`, if the body is compressed. toolroute asks for none, and undoes none.
pub(in crate::call) fn content_encoding(headers: &HeaderMap) -> Option<String> {
    let encoding = String::from_utf8_lossy(headers.get(header::CONTENT_ENCODING)?.as_bytes());
    Some(encoding.trim().to_ascii_lowercase())
        .filter(|encoding| !matches!(encoding.as_str(), "" | "identity"))
}

/// The type of an image that a model can be given. A provider that finds other bytes under one of
/// these types refuses the rest of the conversation, so a label is never believed.
fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => Some("image/webp"),
        _ => None,
    }
}

pub(in crate::call) fn media(operation: Operation, head: &Parts, bytes: Vec<u8>) -> Content {
    let mut media_type = match (
        image_type(&bytes),
        media_type(&head.headers).to_ascii_lowercase(),
    ) {
        (Some(found), _) => found.to_owned(),
        (None, stated) if stated.is_empty() || IMAGE_TYPES.contains(&&*stated) => {
            "application/octet-stream".to_owned()
        }
        (None, stated) => stated,
    };
    // An image's type stays bare, because providers compare it exactly.
    if let Some(charset) = charset(&head.headers)
        .filter(|_| !media_type.starts_with("image/") || media_type.ends_with("+xml"))
    {
        media_type.extend(["; charset=", &charset]);
    }
    let mut metadata = head
        .extensions
        .get::<Metadata>()
        .cloned()
        .unwrap_or_default();
    if let Some(encoding) = content_encoding(&head.headers) {
        let compressed = match encoding.as_str() {
            "gzip" | "x-gzip" => "application/gzip",
            "zstd" => "application/zstd",
            _ => "application/octet-stream",
        };
        let decoded_type = std::mem::replace(&mut media_type, compressed.to_owned());
        metadata = metadata
            .with("contentEncoding", encoding)
            .with("decodedMimeType", decoded_type);
    }
    let metadata = metadata
        .with("mimeType", media_type.as_str())
        .with("size", bytes.len());
    let metadata = serde_json::Value::Object(metadata.0).to_string();
    Content::Media(
        Media {
            media_type,
            bytes,
            metadata,
            operation,
        }
        .into(),
    )
}
