//! Reads a request as a call of each tool on its route, and says which of them it is.
//!
//! An existing API may accept more than its catalog does. So a request that breaks the catalog's
//! rules can still go to the handler, and is still recorded.

use std::collections::HashSet;

use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue};
use toolroute::__private::ledger::{RestArguments, definition_of};
use toolroute::Operation;
use toolroute_model::definition::{Encoding, OPERATION_KEY};
use toolroute_model::json::{Json, nests_deeper_than};
use toolroute_model::plan::Source;
use toolroute_model::schema::Place;
use toolroute_model::validate::MAX_NESTING;

use super::routes::key_header;
use crate::record::effect::KeyIds;

/// Stands in for a key that is missing or breaks its schema. A key is no part of what a person
/// approves, so its spelling must not decide what fits.
const ANY_KEY: HeaderValue = HeaderValue::from_static("00000000-0000-4000-8000-000000000000");

/// A routed request with its body in memory.
pub(super) struct Sent {
    pub parts: Parts,
    pub body: axum::body::Bytes,
    /// The path's parameters, as the router names them. Those of an outer router come first.
    pub parameters: Vec<(String, String)>,
}

/// A request, read as a call of one tool.
pub(super) struct Reading {
    pub tool: Operation,
    /// `None` if nothing could be read, as from a body that is not JSON.
    pub arguments: Option<RestArguments>,
    /// The arguments by name, with sorted keys and exact integers. Valid ones have their defaults.
    pub canonical: String,
    has_faulty_key: bool,
}

impl Reading {
    pub(super) fn new(tool: Operation, sent: &mut Sent) -> Self {
        let header = tool
            .key_header()
            .and_then(|name| HeaderName::try_from(name).ok());
        let is_missing = header
            .as_ref()
            .is_some_and(|name| !sent.parts.headers.contains_key(name));
        let mut arguments = (!is_missing)
            .then(|| RestArguments::read(tool, &mut sent.parts, &sent.body).ok())
            .flatten();
        let mut violations = arguments.iter().flat_map(RestArguments::violations);
        let is_invalid =
            violations.any(|violation| violation.pointer.strip_prefix('/') == Some(OPERATION_KEY));
        if let Some(name) = header.filter(|_| is_missing || is_invalid) {
            let mut parts = sent.parts.clone();
            parts.headers.insert(name, ANY_KEY);
            arguments = RestArguments::read(tool, &mut parts, &sent.body).ok();
        }
        let arguments =
            arguments.filter(|read| !nests_deeper_than(read.json().text().as_bytes(), MAX_NESTING));
        let key = definition_of(tool).1.input.properties.get(OPERATION_KEY);
        Self {
            tool,
            canonical: arguments
                .as_ref()
                .map_or("null".into(), |read| read.json().canonical())
                .into_owned(),
            arguments,
            has_faulty_key: is_invalid || is_missing && key.is_some_and(|schema| !schema.optional),
        }
    }

    pub(super) fn json(&self) -> Json<'_> {
        Json::assume(&self.canonical)
    }

    /// The arguments, if all but the key keep the catalog's rules.
    pub(super) fn valid(&self) -> Option<&RestArguments> {
        self.arguments
            .as_ref()
            .filter(|read| read.violations().is_empty())
    }

    /// Whether no value differs from the catalog's `fixed` one. Tools that share a route may differ only so.
    fn has_fixed_values(&self) -> bool {
        let schemas = &definition_of(self.tool).1.supplied;
        let is_as_fixed = |(name, sent): (&&str, &String)| {
            let fixed = schemas.get(*name).and_then(|schema| schema.fixed.as_ref());
            fixed.is_none_or(|fixed| is_spelt(fixed.json(), sent))
        };
        (self.arguments.as_ref()).is_some_and(|read| read.supplied().iter().all(is_as_fixed))
    }

    /// Whether the request is, in full, a call of this tool.
    ///
    /// A tool that needs no approval can share its route with one that does. So a request counts as
    /// its call only if the handler cannot read it as anything else: each `fixed` value is there,
    /// and nothing is sent twice.
    pub(super) fn fits(&self, sent: &Sent) -> bool {
        let Some(arguments) = self.valid().filter(|_| self.has_fixed_values()) else {
            return false;
        };
        let definition = definition_of(self.tool).1;
        let json = Json::parse_bytes(&sent.body)
            .ok()
            .filter(|_| definition.body_encoding() == Encoding::Json);
        let mut names = HashSet::new();
        let has_each_member_once =
            json.is_none_or(|body| body.members().all(|(name, _)| names.insert(name.as_str())));
        let values = definition
            .values()
            .zip(&arguments.plan().1.places)
            .enumerate();
        let mut supplied = values.skip(definition.input.properties.len());
        has_each_member_once
            && supplied.all(|(index, ((name, schema), place))| {
                let wire = schema.wire_name(name);
                if *place == Place::Header && sent.parts.headers.get_all(wire).iter().count() > 1 {
                    return false;
                }
                let Some(fixed) = schema.fixed.as_ref().map(|fixed| fixed.json()) else {
                    return true;
                };
                let is_fixed = |sent: Json<'_>| sent.canonical() == fixed.canonical();
                match (place, json) {
                    (Place::Path, _) => self.in_path(sent).any(|(source, text)| {
                        *source == Source::Value(index) && is_spelt(fixed, text)
                    }),
                    // No one here can read that body, so only a person can let it through.
                    (Place::Body | Place::Payload, _) if arguments.has_opaque_body() => {
                        self.tool.needs_approval()
                    }
                    (Place::Body, Some(body)) => body.get(wire).is_some_and(is_fixed),
                    (Place::Payload, Some(body)) => is_fixed(body),
                    _ => arguments.supplied().contains_key(name.as_str()),
                }
            })
    }

    /// The ids of the caller's key that the request carries, by `{key.x}` or by `from`.
    pub(super) fn key_ids(&self, sent: &Sent) -> KeyIds {
        let definition = definition_of(self.tool).1;
        let in_path = self
            .in_path(sent)
            .filter_map(|(source, text)| match source {
                Source::Key(id) => Some((id.clone(), text.to_owned())),
                Source::Value(index) => {
                    Some((definition.value(*index)?.1.from.clone()?, text.to_owned()))
                }
            });
        let supplied = self.arguments.iter().flat_map(RestArguments::supplied);
        let elsewhere = supplied.filter_map(|(name, text)| {
            Some((definition.supplied.get(*name)?.from.clone()?, text.clone()))
        });
        in_path.chain(elsewhere).collect()
    }

    /// What fills each of the path's parameters, with the text that was sent for it.
    fn in_path<'a>(&self, sent: &'a Sent) -> impl Iterator<Item = (&'static Source, &'a str)> {
        let plan = self.arguments.as_ref().map(RestArguments::plan).into_iter();
        let segments =
            plan.flat_map(|(route, plan)| route.segments.iter().zip(&plan.sources).rev());
        let filled = segments.filter_map(|(segment, source)| Some((segment, source.as_ref()?)));
        let texts = filled.zip(sent.parameters.iter().rev());
        texts.filter_map(|((segment, source), (_, text))| {
            Some((source, text.strip_suffix(&segment.suffix)?))
        })
    }
}

/// Whether `text`, which was sent outside JSON, stands for `value`.
fn is_spelt(value: Json<'_>, text: &str) -> bool {
    value.as_str().unwrap_or_else(|| value.canonical()) == text
        || value.text() == text
        || value.is_number_spelt(text)
}

/// The reading that the request is a valid call of, or else the one that it comes nearest to.
///
/// In the second case this also gives a tool under whose name the request is compared byte for
/// byte. That is always the route's first, because stored fingerprints have it so.
pub(super) fn choose<'a>(
    readings: &'a [Reading],
    parts: &Parts,
) -> Option<(&'a Reading, Option<Operation>)> {
    let mut candidates: Vec<_> = readings.iter().collect();
    candidates.sort_by_key(|reading| key_header(reading.tool).is_none());
    let has_key = |reading: &&Reading| {
        key_header(reading.tool).is_some_and(|name| parts.headers.contains_key(name))
    };
    // A caller that sends a key counts on it.
    if candidates.iter().any(has_key) {
        candidates.retain(has_key);
    }
    let violations = |reading: &Reading| {
        let found = reading
            .arguments
            .as_ref()
            .map(|read| read.violations().len());
        found.map_or(usize::MAX, |found| {
            found + usize::from(reading.has_faulty_key)
        })
    };
    let is_exact = |reading: &&&Reading| {
        violations(reading) == 0 && (readings.len() == 1 || reading.has_fixed_values())
    };
    if let Some(exact) = candidates.iter().find(is_exact) {
        return Some((exact, None));
    }
    // A tool without a key is chosen only if the fixed values rule out each one with a key.
    let distance = |reading: &&&Reading| {
        (
            !reading.has_fixed_values(),
            key_header(reading.tool).is_none(),
            violations(reading),
        )
    };
    Some((
        candidates.iter().min_by_key(distance)?,
        candidates.first().map(|first| first.tool),
    ))
}
