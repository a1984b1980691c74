//! A REST request back to the arguments that would have made it.

use std::collections::BTreeMap;

use axum::extract::{FromRequestParts, MatchedPath, RawPathParams};
use axum::http::request::Parts;
use toolroute_model::definition::Encoding;
use toolroute_model::json::{Json, ObjectWriter, nests_deeper_than};
use toolroute_model::schema::Place;
use toolroute_model::validate::{MAX_NESTING, MAX_VIOLATIONS, Violation, validate_untrusted};

use super::reader::Reader;
use super::text::bare;
use crate::Operation;
use crate::generated::catalog::{Entry, Mapping};
use crate::wire::rejection::InputRejection;

/// The arguments of a REST request.
pub struct RestArguments {
    operation: Operation,
    pub(crate) as_sent: String,
    /// Only where it differs.
    with_defaults: Option<String>,
    has_opaque_body: bool,
    supplied: BTreeMap<&'static str, String>,
}

impl RestArguments {
    /// The arguments by name, with defaults filled, keys sorted and integers exact.
    pub fn canonical(&self) -> String {
        self.json().canonical().into_owned()
    }

    /// [`Self::canonical`], with each private value hidden.
    pub fn masked(&self) -> String {
        let entry = self.operation.0;
        toolroute_model::mask::mask(
            entry.types(),
            &entry.definition().input,
            Json::assume(&self.canonical()),
        )
    }

    /// Whether the body is multipart or raw, and so is not among the arguments.
    pub fn has_opaque_body(&self) -> bool {
        self.has_opaque_body
    }

    /// What was sent outside the path for each `fixed` or `from` value, by name, as text.
    pub fn supplied(&self) -> &BTreeMap<&'static str, String> {
        &self.supplied
    }

    /// Whether no value differs from the catalog's `fixed` one. Operations that share a route may differ only so.
    pub fn has_fixed_values(&self) -> bool {
        let schemas = &self.operation.0.definition().supplied;
        self.supplied.iter().all(|(name, sent)| {
            let fixed = schemas.get(*name).and_then(|schema| schema.fixed.as_ref());
            fixed.is_none_or(|fixed| {
                bare(fixed.json()) == *sent || fixed.json().is_number_spelt(sent)
            })
        })
    }

    fn json(&self) -> Json<'_> {
        Json::assume(self.with_defaults.as_ref().unwrap_or(&self.as_sent))
    }
}

/// Reads and validates a routed request as a call of `operation`.
pub async fn read_arguments(
    operation: Operation,
    parts: &mut Parts,
    body: &[u8],
) -> Result<RestArguments, InputRejection> {
    match read(operation, parts, body).await? {
        (arguments, violations) if violations.is_empty() => Ok(arguments),
        (_, violations) => Err(InputRejection::invalid(violations)),
    }
}

/// Reads a routed request as a call of `operation`, valid or not, and counts its violations.
///
/// `None` if the request cannot be read as arguments at all.
pub async fn read_as_sent(
    operation: Operation,
    parts: &mut Parts,
    body: &[u8],
) -> Option<(RestArguments, usize)> {
    let (arguments, violations) = read(operation, parts, body).await.ok()?;
    let is_too_deep = nests_deeper_than(arguments.as_sent.as_bytes(), MAX_NESTING);
    (!is_too_deep).then_some((arguments, violations.len()))
}

async fn read(
    operation: Operation,
    parts: &mut Parts,
    body: &[u8],
) -> Result<(RestArguments, Vec<Violation>), InputRejection> {
    let parameters = RawPathParams::from_request_parts(parts, &())
        .await
        .map_err(|_| Violation::new("", "has a path that is not UTF-8"))?;
    let parameters: Vec<_> = parameters.iter().collect();
    let entry = operation.0;
    let mapping = find_mapping(entry, parts)
        .ok_or(InputRejection::misplaced(operation, "is not on a route of"))?;
    let definition = entry.definition();
    let has_opaque_body = mapping.plan.has_body
        && matches!(
            definition.body_encoding(),
            Encoding::Multipart | Encoding::Raw
        );

    let mut reader = Reader {
        entry,
        mapping,
        object: ObjectWriter::with_capacity(body.len() + 128),
        violations: Vec::new(),
        supplied: BTreeMap::new(),
    };
    reader.path(&parameters, || is_on_route(mapping, parts));
    reader.headers(parts);
    reader.pairs(Place::Query, parts.uri.query().unwrap_or_default())?;
    if mapping.plan.has_body && !has_opaque_body {
        reader.body(parts, body)?;
    } else if !mapping.plan.has_body && !matches!(body.trim_ascii(), b"" | b"{}") {
        reader
            .violations
            .push(Violation::new("", "has a body, and this route takes none"));
    }
    let without_body = has_opaque_body.then(|| {
        let mut input = definition.input.clone();
        input.properties = reader
            .placed(|place| !matches!(place, Place::Body | Place::Payload))
            .map(|(name, schema)| (name.clone(), schema.clone()))
            .collect();
        input
    });
    let Reader {
        object,
        mut violations,
        supplied,
        ..
    } = reader;
    let as_sent = object.finish();
    let with_defaults = match validate_untrusted(
        entry.types(),
        without_body.as_ref().unwrap_or(&definition.input),
        Json::assume(&as_sent),
    ) {
        Ok(std::borrow::Cow::Owned(text)) => Some(text),
        Ok(std::borrow::Cow::Borrowed(_)) => None,
        Err(found) => {
            violations.extend(found);
            None
        }
    };
    violations.truncate(MAX_VIOLATIONS);
    let arguments = RestArguments {
        operation,
        as_sent,
        with_defaults,
        has_opaque_body,
        supplied,
    };
    Ok((arguments, violations))
}

/// The route that the request is on, or the operation's only one.
fn find_mapping(entry: &'static Entry, parts: &Parts) -> Option<&'static Mapping> {
    if let [only] = entry.mappings() {
        return Some(only);
    }
    let method = match parts.method.as_str() {
        "HEAD" => "GET",
        method => method,
    };
    path_endings(parts).find_map(|path| {
        (entry.mappings().iter()).find(|mapping| {
            mapping.route.method.as_str() == method && mapping.route.is_mounted_as(path)
        })
    })
}

fn is_on_route(mapping: &Mapping, parts: &Parts) -> bool {
    path_endings(parts).any(|path| mapping.route.is_mounted_as(path))
}

/// The matched path, then each shorter ending. The router may be nested under a prefix that the catalog does not know.
fn path_endings(parts: &Parts) -> impl Iterator<Item = &str> {
    let matched = parts.extensions.get().map_or("", MatchedPath::as_str);
    matched
        .match_indices('/')
        .map(|(start, _)| &matched[start..])
}
