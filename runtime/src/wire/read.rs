//! A REST request back to the arguments that would have made it.

use std::collections::BTreeMap;

use axum::extract::{FromRequestParts, MatchedPath, RawPathParams};
use axum::http::request::Parts;
use futures_util::FutureExt;
use toolroute_model::definition::Encoding;
use toolroute_model::json::{Json, ObjectWriter};
use toolroute_model::schema::Place;
use toolroute_model::validate::{MAX_VIOLATIONS, Violation, validate_untrusted};

use super::reader::Reader;
use super::wire_names::on_the_wire;
use crate::Operation;
use crate::generated::catalog::{Entry, Mapping};
use crate::generated::typed::{OwnValues, Validated};
use crate::wire::rejection::InputRejection;

/// A routed request, read as a call of one operation. It may break the catalog's rules.
#[cfg_attr(not(feature = "agent"), expect(dead_code))]
pub struct RestArguments {
    operation: Operation,
    mapping: &'static Mapping,
    as_sent: String,
    /// What the `rust` types have read of that.
    own_values: OwnValues,
    /// Only where it differs.
    with_defaults: Option<String>,
    has_opaque_body: bool,
    supplied: BTreeMap<&'static str, String>,
    violations: Vec<Violation>,
    strays: Vec<Violation>,
}

impl RestArguments {
    /// An error if the request cannot be read as arguments at all.
    pub fn read(
        operation: Operation,
        parts: &mut Parts,
        body: &[u8],
    ) -> Result<Self, InputRejection> {
        let parameters = RawPathParams::from_request_parts(parts, &())
            .now_or_never()
            .and_then(Result::ok)
            .ok_or_else(|| Violation::new("", "has a path that is not UTF-8"))?;
        let named: Vec<_> = parameters.iter().collect();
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
            strays: Vec::new(),
            supplied: BTreeMap::new(),
        };
        reader.path(&named, || is_on_route(mapping, parts));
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
            strays,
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
        let own_values = match violations.is_empty() {
            true => OwnValues::of_arguments(entry, Json::assume(&as_sent)),
            false => Ok(OwnValues::default()),
        };
        let own_values = own_values.unwrap_or_else(|found| {
            violations = found;
            OwnValues::default()
        });
        violations.truncate(MAX_VIOLATIONS);
        Ok(Self {
            strays,
            operation,
            mapping,
            as_sent,
            own_values,
            with_defaults,
            has_opaque_body,
            supplied,
            violations,
        })
    }

    /// An error unless the arguments keep the catalog's rules.
    pub fn into_valid(self) -> Result<Self, InputRejection> {
        if self.violations.is_empty() {
            return Ok(self);
        }
        let others = (self.violations.into_iter())
            .filter(|own| self.strays.iter().all(|stray| stray.pointer != own.pointer))
            .map(|own| on_the_wire(self.operation.0, self.mapping, own));
        let all = self.strays.iter().cloned().chain(others);
        Err(InputRejection::invalid(all.take(MAX_VIOLATIONS).collect()))
    }

    /// Only for valid arguments.
    pub(super) fn into_validated(self) -> Validated {
        Validated::new(self.operation.0.locate(&[]), self.as_sent, self.own_values)
    }

    /// Whether the body is multipart or raw, and so is not among the arguments.
    pub fn has_opaque_body(&self) -> bool {
        self.has_opaque_body
    }
}

/// What only the ledger asks.
#[cfg(feature = "agent")]
impl RestArguments {
    /// Each way in which the request breaks the catalog's rules.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// The arguments by name. Valid ones have their defaults.
    pub fn json(&self) -> Json<'_> {
        Json::assume(self.with_defaults.as_ref().unwrap_or(&self.as_sent))
    }

    /// What was sent outside the path for each `fixed` or `from` value, by name, as text.
    pub fn supplied(&self) -> &BTreeMap<&'static str, String> {
        &self.supplied
    }

    /// The route that the request was read by, and where each value travels on it.
    pub fn plan(
        &self,
    ) -> (
        &'static toolroute_model::route::Route,
        &'static toolroute_model::plan::Plan,
    ) {
        (&self.mapping.route, &self.mapping.plan)
    }

    /// Writes the defaults that a valid request left out into it, as a tool call would have sent
    /// them. `false` if the request has no room for them.
    pub fn send_defaults(&self, parts: &mut Parts, body: &mut axum::body::Bytes) -> bool {
        let (entry, arguments) = (self.operation.0, self.json());
        if self.with_defaults.is_none()
            || arguments.canonical() == Json::assume(&self.as_sent).canonical()
        {
            return true;
        }
        let key_id = |id: &str| {
            let mut values = entry.definition().supplied.iter();
            let (name, _) = values.find(|(_, schema)| schema.from.as_deref() == Some(id))?;
            self.supplied.get(name.as_str()).map(String::as_str)
        };
        let mut headers = axum::http::HeaderMap::new();
        let written = super::write::rewrite(
            (entry, self.mapping),
            arguments,
            &key_id,
            parts.uri.path(),
            &mut headers,
        );
        let Some((uri, new_body)) = written else {
            return false;
        };
        match new_body.filter(|_| !self.has_opaque_body) {
            Some(new_body) => *body = new_body.into(),
            None => {
                headers.remove(axum::http::header::CONTENT_TYPE);
                headers.remove(axum::http::header::CONTENT_LENGTH);
            }
        }
        parts.uri = uri;
        parts.headers.extend(headers);
        true
    }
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
