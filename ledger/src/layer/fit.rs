//! Decides whether a request is, in full, a call of an operation.
//!
//! An operation that needs no approval can share its route with one that does. So a request counts
//! as its call only if the handler cannot read it as anything else: each `fixed` value is there,
//! and nothing is sent twice.

use std::collections::HashSet;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue};
use toolroute::__private::{RestArguments, definition_of, read_arguments};
use toolroute::Operation;
use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::json::Json;
use toolroute_model::plan::{Plan, Source};
use toolroute_model::route::Route;
use toolroute_model::schema::Place;

use super::routes::Matched;

/// Stands in for the key. It is no part of what a person approves, so its spelling must not decide what fits.
const ANY_KEY: HeaderValue = HeaderValue::from_static("00000000-0000-4000-8000-000000000000");

/// The request's arguments, if it is a call of `operation`.
pub(super) async fn fit(
    operation: Operation,
    matched: &Matched,
    parts: &Parts,
    body: &[u8],
) -> Option<RestArguments> {
    let mut parts = parts.clone();
    if let Some(header) = operation.key_header() {
        (parts.headers).insert(HeaderName::try_from(header).ok()?, ANY_KEY);
    }
    let arguments = read_arguments(operation, &mut parts, body).await.ok()?;
    let parameters = RawPathParams::from_request_parts(&mut parts, &())
        .await
        .ok()?;
    let (_, definition) = definition_of(operation);
    let is_json = definition.body_encoding() == Encoding::Json;
    let sent = Sent {
        parts: &parts,
        parameters: parameters.iter().map(|(_, value)| value).collect(),
        json: Json::parse_bytes(body).ok().filter(|_| is_json),
        arguments: &arguments,
    };
    let mut routes = definition.rest.iter().filter(|route| {
        route.method.as_str() == matched.route.method() && route.is_mounted_as(&matched.path)
    });
    let fits = sent.json.is_none_or(has_each_member_once)
        && arguments.has_fixed_values()
        && routes.any(|route| sent.has_supplied_values(operation, definition, route));
    fits.then_some(arguments)
}

fn has_each_member_once(body: Json<'_>) -> bool {
    let mut names = HashSet::new();
    body.members().all(|(name, _)| names.insert(name.as_str()))
}

struct Sent<'a> {
    parts: &'a Parts,
    parameters: Vec<&'a str>,
    json: Option<Json<'a>>,
    arguments: &'a RestArguments,
}

impl Sent<'_> {
    fn has_supplied_values(
        &self,
        operation: Operation,
        definition: &OperationDefinition,
        route: &Route,
    ) -> bool {
        let plan = Plan::new(definition, route);
        let values = definition.values().zip(&plan.places).enumerate();
        let mut supplied = values.skip(definition.input.properties.len());
        supplied.all(|(index, ((name, schema), place))| {
            let (wire, fixed) = (schema.wire_name(name), schema.fixed.as_ref());
            if *place == Place::Header && self.parts.headers.get_all(wire).iter().count() > 1 {
                return false;
            }
            let Some(fixed) = fixed.map(|fixed| fixed.json()) else {
                return true;
            };
            let is_fixed = |sent: Json<'_>| sent.canonical() == fixed.canonical();
            match (place, self.json) {
                (Place::Path, _) => {
                    let text = fixed.as_str().unwrap_or(fixed.text().into());
                    (self.in_path(route, &plan, index))
                        .is_some_and(|sent| sent == text || fixed.is_number_spelt(sent))
                }
                // No one here can read that body, so only a person can let it through.
                (Place::Body | Place::Payload, _) if self.arguments.has_opaque_body() => {
                    operation.needs_approval()
                }
                (Place::Body, Some(body)) => body.get(wire).is_some_and(is_fixed),
                (Place::Payload, Some(body)) => is_fixed(body),
                _ => self.arguments.supplied().contains_key(name.as_str()),
            }
        })
    }

    /// The path's text for the value at `index`. Parameters of an outer router come first.
    fn in_path(&self, route: &Route, plan: &Plan, index: usize) -> Option<&str> {
        let segments = route.segments.iter().zip(&plan.sources).rev();
        let filled = segments.filter(|(_, source)| source.is_some());
        let ((segment, _), text) = (filled.zip(self.parameters.iter().rev()))
            .find(|((_, source), _)| **source == Some(Source::Value(index)))?;
        text.strip_suffix(&segment.suffix)
    }
}
