//! Validated arguments to a request's path, query, headers and body.

use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::json::{self, Json, JsonType, ObjectWriter};
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::validate::{MAX_VIOLATIONS, Violation};

use super::multipart::Multipart;
use super::pairs::{self, Pairs};
use super::{bare, path};
use crate::generated::catalog::{Caller, Entry, Mapping};

/// A value on its way: an argument, a supplied value, or a member of an open input.
#[derive(Clone, Copy)]
pub(super) struct Sent<'a> {
    pub name: &'a str,
    pub schema: &'a Schema,
    pub json: Json<'a>,
    pub place: Place,
    pub is_declared: bool,
}

impl Sent<'_> {
    pub fn wire_name(&self) -> &str {
        self.schema.wire_name(self.name)
    }

    pub fn refuse(&self, message: impl Into<String>) -> Violation {
        Violation::of_argument(self.name, message)
    }
}

/// Adds the arguments' headers to `headers`, and returns the rest of the request.
pub(crate) fn write(
    entry: &'static Entry,
    mapping: &Mapping,
    arguments: Json<'_>,
    caller: &dyn Caller,
    headers: &mut HeaderMap,
) -> Result<(Uri, Body), Vec<Violation>> {
    let mut violations = Vec::new();
    let (target, body) = if mapping.is_verbatim {
        let path = path::write(entry, mapping, &[], caller, &mut violations);
        (path, BodyWriter::Whole(arguments.text().into()))
    } else {
        distribute(entry, mapping, arguments, caller, headers, &mut violations)
    };
    if !violations.is_empty() {
        return Err(violations);
    }
    let uri = Uri::try_from(target).map_err(|_| {
        vec![Violation::new(
            "",
            "makes a URL of more than 65,534 bytes; send less in the path and the query",
        )]
    })?;
    let body = body.finish(entry.definition(), headers);
    Ok((uri, body.unwrap_or_default()))
}

/// Puts each value in its place, and returns the path with its query, and the body.
fn distribute<'a>(
    entry: &'static Entry,
    mapping: &'a Mapping,
    arguments: Json<'_>,
    caller: &dyn Caller,
    headers: &mut HeaderMap,
    violations: &mut Vec<Violation>,
) -> (String, BodyWriter<'a>) {
    let operation = entry.definition();
    let ids: Vec<_> = operation
        .supplied
        .values()
        .map(|schema| caller.id(schema.from.as_ref()?).map(json::quote))
        .collect();
    let mut declared: Vec<Option<Json<'_>>> = Vec::with_capacity(mapping.plan.places.len());
    declared.resize(operation.input.properties.len(), None);
    declared.extend(operation.supplied.values().zip(&ids).map(|(schema, id)| {
        id.as_deref()
            .map(Json::assume)
            .or(schema.fixed.as_ref().map(|fixed| fixed.json()))
    }));
    let mut others = Vec::new();
    for (key, value) in arguments.members() {
        let name = key.as_str().unwrap_or_default();
        match operation.input.property_index(&name) {
            Some(index) => declared[index] = Some(value),
            None => others.push((name, value)),
        }
    }
    let other_schema = operation
        .input
        .additional_properties
        .as_deref()
        .unwrap_or(Schema::any());
    let values = (operation.values().zip(&declared).zip(&mapping.plan.places))
        .filter_map(|(((name, schema), json), &place)| {
            Some(Sent {
                name,
                schema,
                json: (*json)?,
                place,
                is_declared: true,
            })
        })
        .chain(others.iter().map(|(name, json)| Sent {
            name,
            schema: other_schema,
            json: *json,
            place: mapping.plan.usual_place,
            is_declared: false,
        }));

    let mut target = path::write(entry, mapping, &declared, caller, violations);
    let mut query = Pairs::new(entry.types(), &mapping.query_names);
    let mut body = BodyWriter::new(entry, mapping, arguments.text().len());
    for value in values {
        let written = match value.place {
            Place::Path => Ok(()),
            Place::Query => query.add(value),
            Place::Header => add_header(value, headers),
            Place::Body | Place::Payload => body.add(entry, mapping, value),
        };
        violations.extend(written.err().filter(|_| violations.len() < MAX_VIOLATIONS));
    }
    let query = query.finish();
    if !query.is_empty() {
        target.extend(["?", &query]);
    }
    (target, body)
}

fn add_header(value: Sent<'_>, headers: &mut HeaderMap) -> Result<(), Violation> {
    let is_list = value.json.json_type() == JsonType::Array;
    let items: Vec<_> = if is_list {
        value.json.items().collect()
    } else {
        vec![value.json]
    };
    let texts: Vec<_> = items
        .into_iter()
        .filter(|item| !item.is_null())
        .map(bare)
        .collect();
    if texts.is_empty() {
        return Ok(());
    }
    if is_list && texts.iter().any(|text| text.contains(',')) {
        return Err(value.refuse(
            "travels in a header, where a comma separates items, so no item may hold one",
        ));
    }
    let is_valid = texts
        .iter()
        .all(|text| toolroute_model::headers::is_valid_value(text));
    let (true, Ok(name), Ok(mut text)) = (
        is_valid,
        HeaderName::try_from(value.wire_name()),
        HeaderValue::try_from(texts.join(",")),
    ) else {
        return Err(value.refuse(
            "travels in a header, so it must be printable ASCII with no space at either end",
        ));
    };
    text.set_sensitive(value.schema.private);
    headers.insert(name, text);
    Ok(())
}

enum BodyWriter<'a> {
    None,
    Json(ObjectWriter),
    Form(Pairs<'a>),
    Multipart(Multipart),
    Whole(Vec<u8>),
}

impl<'a> BodyWriter<'a> {
    fn new(entry: &Entry, mapping: &'a Mapping, capacity: usize) -> Self {
        match entry.definition().body_encoding() {
            _ if !mapping.plan.has_body || mapping.plan.places.contains(&Place::Payload) => {
                Self::None
            }
            Encoding::Json | Encoding::Raw => {
                Self::Json(ObjectWriter::with_capacity(capacity + 64))
            }
            Encoding::Form => Self::Form(Pairs::new(entry.types(), &mapping.body_names)),
            Encoding::Multipart => Self::Multipart(Multipart::new()),
        }
    }

    fn add(&mut self, entry: &Entry, mapping: &Mapping, value: Sent<'_>) -> Result<(), Violation> {
        match self {
            Self::None | Self::Whole(_) => *self = Self::payload(entry, value)?,
            Self::Json(_) | Self::Multipart(_)
                if !value.is_declared && mapping.body_names.contains(value.name) =>
            {
                return Err(value.refuse(pairs::TAKEN));
            }
            Self::Json(object) => object.member(value.wire_name(), value.json.text()),
            Self::Form(form) => form.add(value)?,
            Self::Multipart(parts) => parts
                .add(entry.types(), value.wire_name(), value.schema, value.json)
                .map_err(|message| value.refuse(message))?,
        }
        Ok(())
    }

    fn payload(entry: &Entry, value: Sent<'_>) -> Result<Self, Violation> {
        let types = entry.types();
        let schema = pairs::fitting(types, value.schema, value.json);
        Ok(match entry.definition().body_encoding() {
            Encoding::Json => Self::Whole(value.json.text().into()),
            _ if value.json.is_null() => Self::None,
            Encoding::Raw if schema.kind == Kind::Bytes => Self::Whole(
                BASE64_STANDARD
                    .decode(&*bare(value.json))
                    .unwrap_or_default(),
            ),
            Encoding::Raw => Self::Whole(bare(value.json).into_owned().into()),
            Encoding::Form => Self::Whole(
                pairs::members(value.json)
                    .map_err(|message| value.refuse(message))?
                    .into(),
            ),
            Encoding::Multipart => {
                let mut parts = Multipart::new();
                for (key, member) in value.json.members() {
                    let name = bare(key);
                    parts
                        .add(
                            types,
                            &name,
                            schema.member_schema(&name).unwrap_or(Schema::any()),
                            member,
                        )
                        .map_err(|message| value.refuse(message))?;
                }
                Self::Multipart(parts)
            }
        })
    }

    fn finish(
        self,
        operation: &'static OperationDefinition,
        headers: &mut HeaderMap,
    ) -> Option<Body> {
        let mut content_type = HeaderValue::from_maybe_shared(axum::body::Bytes::from_static(
            operation.body_content_type().as_bytes(),
        ));
        let bytes = match self {
            Self::None => return None,
            Self::Json(object) => object.finish().into_bytes(),
            Self::Form(form) => form.finish().into_bytes(),
            Self::Whole(bytes) => bytes,
            Self::Multipart(parts) => {
                content_type = format!(
                    "{}; boundary={}",
                    operation.body_content_type(),
                    parts.boundary()
                )
                .try_into();
                parts.finish()
            }
        };
        if let Ok(content_type) = content_type {
            headers.insert(header::CONTENT_TYPE, content_type);
        }
        headers.insert(header::CONTENT_LENGTH, bytes.len().into());
        Some(bytes.into())
    }
}
