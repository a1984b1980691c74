//! A body's media types: which one a tool sends, and how the parts of it are encoded.

use indexmap::IndexSet;
use toolroute_codegen::__private::yaml::Node;
use toolroute_model::definition::Encoding;
use toolroute_model::json::{self, Json, Literal};
use toolroute_model::json_schema::{Document, Lookup, Notes, stated_or_implied_types};
use toolroute_model::part::PartDetail;
use toolroute_model::pattern::Pattern;
use toolroute_model::schema::{Kind, Schema, Style, Types};
use toolroute_model::words;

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
/// `has_its_type` says that another value gives the part its media type.
pub fn note_unmet_encoding(
    entry: &Node,
    encoding: Encoding,
    (name, field): (&str, &Schema),
    has_its_type: bool,
    types: &Types,
    notes: &mut Notes,
) {
    for (key, value) in entry.entries().filter(|(key, _)| !key.starts_with("x-")) {
        let is_met = match key {
            "contentType" => {
                has_its_type
                    || is_sent_anyway(value.text().unwrap_or_default(), encoding, field, types)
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
            "headers" => value
                .entries()
                .all(|(_, header)| !header.is("required") && !header.has("$ref")),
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

/// In OpenAPI 3.1 a part without a `type` is a file, unless its entry of `encoding` says JSON.
pub fn mark_file(entry: Option<&Node>, field: &mut Schema) {
    let offered = entry.and_then(|entry| entry.word("contentType"));
    let is_json =
        offered.is_some_and(|all| all.split(',').all(|own| encoding_of(own) == Encoding::Json));
    let part = match field.items.as_deref_mut() {
        Some(item) => item,
        None => field,
    };
    if part.says_nothing() && !is_json {
        part.kind = Kind::Bytes;
    }
}

/// Whether the parts of a field have one of the `offered` types when nothing gives them one.
fn is_sent_anyway(offered: &str, encoding: Encoding, field: &Schema, types: &Types) -> bool {
    let mut sent = part_types(field, encoding, types).into_iter();
    sent.all(|sent| offered.split(',').any(|offered| covers(offered, sent)))
}

/// The schema of a value that gives the part `name` a type that its entry of `encoding` asks for.
/// One type is fixed, and the caller chooses among several.
pub fn part_type(entry: &Node, (name, field): (&str, &Schema), types: &Types) -> Option<Schema> {
    let written = entry.word("contentType")?;
    let offered: IndexSet<_> = written.split(',').map(str::trim).collect();
    let is_invalid = |own: &&str| PartDetail::ContentType.check(own).is_err();
    let sent = part_types(field, Encoding::Multipart, types);
    // An object is written as JSON, and another label would not make it anything else.
    let is_json = sent.contains(&"application/json");
    // Nor would that label make JSON of a text, or one part of a list's parts.
    let is_text = sent.contains(&"text/plain");
    if is_sent_anyway(written, Encoding::Multipart, field, types)
        || offered.iter().any(is_invalid)
        || is_text && offered.iter().any(|own| encoding_of(own) == Encoding::Json)
        || is_json && offered.iter().any(|own| encoding_of(own) != Encoding::Json)
    {
        return None;
    }
    let mut schema = Schema {
        content_type_of: Some(name.to_owned()),
        ..Schema::default()
    };
    let literal = |text: &&str| Literal::new(Json::assume(&json::quote(text))).ok();
    if offered.len() == 1 && !written.contains('*') {
        schema.fixed = offered.first().and_then(literal);
        return Some(schema);
    }
    schema.description = Some(format!("The media type of `{name}`: {written}."));
    if written.contains('*') {
        let escaped = offered.iter().map(|own| {
            essence(own)
                .replace('.', "[.]")
                .replace('+', "[+]")
                .replace('*', "[a-z0-9.+-]+")
        });
        schema.pattern = Some(Pattern::new(format!(
            "^({})$",
            Vec::from_iter(escaped).join("|")
        )));
        (schema.kind, schema.optional) = (Kind::String, !field.is_required());
    } else {
        schema.values = offered.iter().filter_map(literal).collect();
        schema.default = schema
            .values
            .first()
            .filter(|_| !field.is_required())
            .cloned();
    }
    Some(schema)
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
