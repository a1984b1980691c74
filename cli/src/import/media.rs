//! A body's media types: which one a tool sends, and how the parts of it are encoded.

use toolroute_codegen::__private::yaml::Node;
use toolroute_model::definition::Encoding;
use toolroute_model::schema::{Kind, Schema, Style, Types};
use toolroute_model::words;

use super::document::Document;
use super::node::Lookup;
use super::notes::Notes;
use super::schema::stated_or_implied_types;

const JSON_PATCH: &str = "application/json-patch+json";

/// A media type without its parameters, in lower case.
fn essence(media_type: &str) -> String {
    let essence = media_type.split(';').next().unwrap_or_default();
    essence.trim().to_ascii_lowercase()
}

/// Whether an operation that takes `offered`, which may be a range, takes `sent`.
pub fn covers(offered: &str, sent: &str) -> bool {
    let (offered, sent) = (essence(offered), essence(sent));
    let range = offered.strip_suffix('*');
    offered == sent || range.is_some_and(|start| start == "*/" || sent.starts_with(start))
}

pub fn encoding_of(media_type: &str) -> Encoding {
    match essence(media_type).as_str() {
        json if json.ends_with("+json") || json.ends_with("/json") => Encoding::Json,
        "application/x-www-form-urlencoded" => Encoding::Form,
        "multipart/form-data" => Encoding::Multipart,
        _ => Encoding::Raw,
    }
}

/// Whether this is JSON Patch, which is an array, with the schema of something else.
/// Kubernetes and ASP.NET list one schema under every type that a route takes.
pub fn is_misdescribed_patch<'d>(
    document: &Document<'d>,
    media_type: &str,
    media: &'d Node,
) -> bool {
    let media = document.follow(media).unwrap_or(media);
    essence(media_type) == JSON_PATCH && {
        let types = stated_or_implied_types(document, media.get("schema"));
        !types.is_empty() && !types.contains(&"array")
    }
}

/// The entry of `content` to send: `wanted` if it is there, or else the plainest that fits its schema.
pub fn choose<'d>(
    document: &Document<'d>,
    request: &'d Node,
    wanted: Option<&str>,
) -> Option<(&'d str, &'d Node)> {
    request.map("content").min_by_key(|&(media_type, media)| {
        (
            wanted.is_none_or(|wanted| essence(wanted) != essence(media_type)),
            !wanted.is_some_and(|wanted| covers(media_type, wanted)),
            is_misdescribed_patch(document, media_type, media),
            encoding_of(media_type),
            essence(media_type) != "application/json",
        )
    })
}

/// Notes what an entry of `encoding` asks of the field `name` that a call does not do.
pub fn note_unmet_encoding(
    entry: &Node,
    encoding: Encoding,
    (name, field): (&str, &Schema),
    types: &Types,
    notes: &mut Notes,
) {
    for (key, value) in entry.entries().filter(|(key, _)| !key.starts_with("x-")) {
        let is_met = match key {
            "contentType" => {
                let offered = value.text().unwrap_or_default();
                let mut sent = part_types(field, encoding, types).into_iter();
                sent.all(|sent| offered.split(',').any(|offered| covers(offered, sent)))
            }
            "style" if encoding == Encoding::Form => {
                value.text().and_then(Style::from_word) == Some(field.style)
                    || is_scalar(field, types)
            }
            "style" => value.text() == Some("form") || is_scalar(field, types),
            "explode" if encoding == Encoding::Form => {
                value.flag() == Some(field.explodes())
                    || field.style == Style::DeepObject
                    || is_scalar(field, types)
            }
            "explode" => value.flag() == Some(true) || is_scalar(field, types),
            "allowReserved" => true,
            "headers" => value.entries().all(|(_, header)| !header.is("required")),
            _ => false,
        };
        if !is_met {
            let key = words::clip(key);
            notes.loosen(
                name,
                format!("the `{key}` of its `encoding` is not followed"),
            );
        }
    }
}

fn is_scalar(field: &Schema, types: &Types) -> bool {
    let alternatives = field.alternatives(types);
    (alternatives.iter()).all(|own| !matches!(own.kind, Kind::Array | Kind::Object))
}

/// The media types that a call gives to the parts of a field.
fn part_types(field: &Schema, encoding: Encoding, types: &Types) -> Vec<&'static str> {
    let parts = (field.alternatives(types).into_iter()).flat_map(|own| match own.kind {
        Kind::Array => own.item_schema().alternatives(types),
        _ => vec![own],
    });
    let media_types = parts.map(|part| match part.kind {
        _ if encoding != Encoding::Multipart => "text/plain",
        Kind::Bytes => "application/octet-stream",
        Kind::Object | Kind::Array => "application/json",
        _ => "text/plain",
    });
    media_types.collect()
}
