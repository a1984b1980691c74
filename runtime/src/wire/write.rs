//! Validated arguments to a request's path, query, headers and body.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::json::{self, Json, JsonType, ObjectWriter};
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::validate::{MAX_VIOLATIONS, Violation};

use super::multipart::Multipart;
use super::pairs::{self, Pairs};
use super::path::{self, KeyId};
use super::sent::{Sent, TOO_LARGE};
use super::text::bare;
use super::unsent::refuse_if_changed;
use crate::generated::catalog::{Entry, Mapping};

/// The longest path and query that `http::Uri` holds.
const MAX_URL_BYTES: usize = 65_534;

/// Adds the arguments' headers to `headers`, and returns the rest of the request.
///
/// A query or a form can be far larger than its arguments, so writing stops past `limit` bytes.
pub(crate) fn write<'i>(
    entry: &'static Entry,
    mapping: &'static Mapping,
    arguments: Json<'_>,
    key_id: KeyId<'_, 'i>,
    headers: &mut HeaderMap,
    limit: usize,
) -> Result<(Uri, Body), Vec<Violation>> {
    let mut violations = Vec::new();
    let (target, body) = if mapping.is_verbatim {
        let path = match mapping.route.parameters().next() {
            None => Bytes::from_static(mapping.route.path().as_bytes()),
            Some(_) => path::write(entry, mapping, &[], key_id, &mut violations).into(),
        };
        (path, BodyWriter::Whole(arguments.text().into()))
    } else {
        let path = |values: &[Option<Json<'_>>], violations: &mut Vec<Violation>| {
            path::write(entry, mapping, values, key_id, violations)
        };
        distribute(
            (entry, mapping),
            arguments,
            key_id,
            path,
            headers,
            limit,
            &mut violations,
        )
    };
    if !violations.is_empty() {
        return Err(violations);
    }
    let uri = Uri::from_maybe_shared(target).map_err(|_| vec![url_too_long()])?;
    let body = body.finish(entry.definition(), headers);
    Ok((uri, body.map(Body::from).unwrap_or_default()))
}

/// As [`write`], for a request that has its path already.
#[cfg(feature = "agent")]
pub(super) fn rewrite(
    route: (&'static Entry, &'static Mapping),
    arguments: Json<'_>,
    key_id: KeyId<'_, '_>,
    path: &str,
    headers: &mut HeaderMap,
) -> Option<(Uri, Option<Vec<u8>>)> {
    let (mut violations, limit) = (Vec::new(), usize::MAX);
    let path = |_: &[Option<Json<'_>>], _: &mut Vec<Violation>| path.to_owned();
    let (target, body) = distribute(
        route,
        arguments,
        key_id,
        path,
        headers,
        limit,
        &mut violations,
    );
    let uri = Uri::from_maybe_shared(target)
        .ok()
        .filter(|_| violations.is_empty())?;
    Some((uri, body.finish(route.0.definition(), headers)))
}

fn url_too_long() -> Violation {
    Violation::new(
        "",
        "makes a URL of more than 65,534 bytes; send less in the path and the query",
    )
}

/// Puts each value in its place, and returns the path with its query, and the body.
fn distribute<'a, 'i>(
    (entry, mapping): (&'static Entry, &'a Mapping),
    arguments: Json<'_>,
    key_id: KeyId<'_, 'i>,
    path: impl FnOnce(&[Option<Json<'_>>], &mut Vec<Violation>) -> String,
    headers: &mut HeaderMap,
    limit: usize,
    violations: &mut Vec<Violation>,
) -> (Bytes, BodyWriter<'a>) {
    let operation = entry.definition();
    let ids: Vec<_> = operation
        .supplied
        .values()
        .map(|schema| key_id(schema.from.as_ref()?).map(json::quote))
        .collect();
    let mut declared: Vec<Option<Json<'_>>> = Vec::with_capacity(mapping.plan.places.len());
    declared.resize(operation.input.properties.len(), None);
    declared.extend(operation.supplied.values().zip(&ids).map(|(schema, id)| {
        id.as_deref()
            .map(Json::assume)
            .or(schema.fixed.as_ref().map(|fixed| fixed.json()))
    }));
    let mut has_others = false;
    for (key, value) in arguments.members() {
        match operation.input.property_index(&bare(key)) {
            Some(index) => declared[index] = Some(value),
            None => has_others = true,
        }
    }

    let mut target = path(&declared, violations);
    let mut query = Pairs::new(entry.types(), &mapping.query_names, MAX_URL_BYTES);
    let mut body = BodyWriter::new(entry, mapping, arguments.text().len(), limit);
    // `false` once there is no point in going on.
    let mut send = |value: Sent<'_>| {
        let written = match value.place {
            Place::Path => Ok(()),
            Place::Query => query.add(value),
            Place::Header => add_header(value, value.schema.is_private(entry.types()), headers),
            Place::Body | Place::Payload => body.add(entry, mapping, value, limit),
        };
        let written = written.and_then(|()| refuse_if_changed(entry.types(), operation, value));
        let Err(violation) = written else { return true };
        let is_too_large = violation.message == TOO_LARGE;
        violations.push(match value.place {
            Place::Query if is_too_large => url_too_long(),
            _ => violation,
        });
        !is_too_large && violations.len() < MAX_VIOLATIONS
    };
    let mut values = operation.values().zip(&declared).zip(&mapping.plan.places);
    let goes_on = values.all(|(((name, schema), json), &place)| {
        json.is_none_or(|json| {
            send(Sent {
                name,
                schema,
                json,
                place,
                is_declared: true,
            })
        })
    });
    if goes_on && has_others {
        let schema = (operation.input.additional_properties.as_deref()).unwrap_or(Schema::any());
        for (key, json) in arguments.members() {
            let (name, place) = (&*bare(key), mapping.plan.usual_place);
            if operation.input.property_index(name).is_none()
                && !send(Sent {
                    name,
                    schema,
                    json,
                    place,
                    is_declared: false,
                })
            {
                break;
            }
        }
    }
    let query = query.finish();
    if !query.is_empty() {
        target.extend(["?", &query]);
    }
    (target.into(), body)
}

fn add_header(value: Sent<'_>, is_private: bool, headers: &mut HeaderMap) -> Result<(), Violation> {
    let is_list = value.json.json_type() == JsonType::Array;
    let items = value.json.items().chain((!is_list).then_some(value.json));
    let (mut line, mut is_valid) = (None::<String>, true);
    for text in items.filter(|item| !item.is_null()).map(bare) {
        if is_list && text.contains(',') {
            return Err(value.refuse(
                "travels in a header, where a comma separates items, so no item may hold one",
            ));
        }
        is_valid &= toolroute_model::headers::is_valid_value(&text);
        match &mut line {
            Some(line) => line.extend([",", &text]),
            None => line = Some(text.into_owned()),
        }
    }
    let Some(line) = line else { return Ok(()) };
    let (true, Ok(name), Ok(mut text)) = (
        is_valid,
        HeaderName::try_from(value.wire_name()),
        HeaderValue::try_from(line),
    ) else {
        return Err(value.refuse(
            "travels in a header, so it must be printable ASCII with no space at either end",
        ));
    };
    text.set_sensitive(is_private);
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
    fn new(entry: &Entry, mapping: &'a Mapping, capacity: usize, limit: usize) -> Self {
        match entry.definition().body_encoding() {
            _ if !mapping.plan.has_body || mapping.plan.places.contains(&Place::Payload) => {
                Self::None
            }
            Encoding::Json | Encoding::Raw => {
                Self::Json(ObjectWriter::with_capacity(capacity + 64))
            }
            Encoding::Form => Self::Form(Pairs::new(entry.types(), &mapping.body_names, limit)),
            Encoding::Multipart => Self::Multipart(Multipart::new(limit)),
        }
    }

    fn add(
        &mut self,
        entry: &Entry,
        mapping: &Mapping,
        value: Sent<'_>,
        limit: usize,
    ) -> Result<(), Violation> {
        match self {
            Self::None | Self::Whole(_) => *self = Self::payload(entry, value, limit)?,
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

    fn payload(entry: &Entry, value: Sent<'_>, limit: usize) -> Result<Self, Violation> {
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
                pairs::members(value.json, limit)
                    .map_err(|message| value.refuse(message))?
                    .into(),
            ),
            Encoding::Multipart => {
                let mut parts = Multipart::new(limit);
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
    ) -> Option<Vec<u8>> {
        let mut content_type = match operation.body_content_type() {
            "application/json" => Ok(const { HeaderValue::from_static("application/json") }),
            other => HeaderValue::try_from(other),
        };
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
        Some(bytes)
    }
}
