//! Finds each of a catalog's routes in the specification, and compares their requests and answers.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use toolroute_codegen::__private::Catalog;
use toolroute_model::definition::OperationDefinition;
use toolroute_model::json::{self, Json, Literal};
use toolroute_model::json_schema::{Converter, Document};
use toolroute_model::plan::{Plan, Source};
use toolroute_model::route::Route;
use toolroute_model::schema::{Place, Schema, Types};
use toolroute_model::words;

use super::candidates::{Candidate, Candidates, value_in};
use super::fields::{Field, Sides};
use super::{answers, body};
use crate::diff::Change::{self, MaybeNarrowed, Narrowed};
use crate::diff::{Finding, Findings};
use crate::import::{Endpoint, Request, endpoints, request};

/// Each search for the nearest route reads every endpoint, and a wrong base path makes every route miss.
const MAX_SUGGESTIONS: usize = 100;

pub struct Verdict {
    /// What the catalog can send and the specification refuses, or requires and does not get, and
    /// where an `output` disagrees with its answers.
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub unchecked: Vec<Finding>,
    pub operations: usize,
}

/// Compares each operation of `catalog`, but those named in `except`.
pub fn compare(catalog: &Catalog, document: &Document<'_>, except: &[String]) -> Verdict {
    let listing = endpoints::list(document);
    let candidates = Candidates::new(&listing.endpoints);
    let mut searches = std::iter::repeat_n(&listing.endpoints[..], MAX_SUGGESTIONS);
    let mut converter = Converter::new(document, &HashSet::new());
    let (mut all, mut operations) = (Findings::default(), 0);
    for operation in catalog.operations.iter().map(|own| &own.definition) {
        // The route of a tool with `calls` answers 404 over REST, so no specification need have it.
        if except.contains(&operation.name) || !operation.calls.is_empty() {
            continue;
        }
        operations += 1;
        let mut findings = Findings::default();
        for route in &operation.rest {
            // Paths that differ only after `?` or `#` are one route, so the best of them counts.
            let compared = candidates.closest(route).map(|candidate| {
                let types = &catalog.definition.types;
                let mut found = compare_route(types, operation, route, candidate, &mut converter);
                if let Some(output) = &operation.output {
                    let answers =
                        answers::compare((output, types), candidate.endpoint, &mut converter);
                    found.0.extend(answers.0);
                }
                found
            });
            let best = compared.min_by_key(|findings| findings.count(Change::refuses_a_value));
            let found = best.unwrap_or_else(|| missing(route, searches.next().unwrap_or_default()));
            findings.0.extend(found.0);
        }
        all.about(&operation.name, findings.trimmed());
    }
    let (findings, mut unchecked): (_, Vec<_>) =
        (all.0.into_iter()).partition(|finding| finding.change.refuses_a_value());
    unchecked.retain(|finding| finding.change == MaybeNarrowed);
    Verdict {
        findings,
        unchecked,
        operations,
    }
}

fn missing(route: &Route, endpoints: &[Endpoint<'_>]) -> Findings {
    let routes = endpoints
        .iter()
        .map(|own| format!("{} {}", own.method, own.full_path()));
    let advice =
        words::closest(route.as_str(), routes).map(|near| format!("; the nearest is `{near}`"));
    let message = format!(
        "`{route}` is not in the specification{}",
        advice.unwrap_or_default()
    );
    Findings::one(Narrowed, message)
}

fn compare_route<'d>(
    types: &Types,
    operation: &OperationDefinition,
    route: &Route,
    candidate: &Candidate<'_, 'd>,
    converter: &mut Converter<'_, 'd>,
) -> Findings {
    let plan = Plan::new(operation, route);
    let media_type = plan.has_body.then(|| operation.body_content_type());
    let request = request::read(converter, candidate.endpoint, media_type);
    let request = match (request, converter.take_notes().fault) {
        (Ok(request), None) => request,
        (Err(reason), _) | (_, Some(reason)) => {
            let message = format!("the specification's request cannot be read: {reason}");
            return Findings::one(MaybeNarrowed, message);
        }
    };
    let sides = Sides {
        catalog: types,
        specification: &converter.types,
    };
    let sent: Vec<_> = (operation.values().zip(&plan.places))
        .map(|((name, schema), &place)| Field::new(name, schema.wire_name(name), place, schema))
        .collect();
    let wanted: Vec<_> = (request.values.iter())
        .map(|value| Field::new(&value.wire, &value.wire, value.place, &value.schema))
        .collect();
    let mut findings = compare_path(sides, (route, &plan, &sent), (candidate, &request, &wanted));
    for place in [Place::Query, Place::Header] {
        let others = operation.input.additional_properties.as_deref();
        let others = others.filter(|_| plan.usual_place == place);
        findings.0.extend(
            sides
                .compare_place(place, (&sent, others), &wanted, &request.left_out)
                .0,
        );
    }
    findings
        .0
        .extend(body::compare(sides, (operation, &plan, &sent), (&request, &wanted)).0);
    let schemas = (wanted.iter().map(|field| &field.schema)).chain(&request.body.source);
    let faults = schemas.filter_map(|schema| converter.fault_in_types(schema));
    for fault in faults {
        findings.add(
            MaybeNarrowed,
            format!("a part of the specification's request cannot be read: {fault}"),
        );
    }
    findings
}

/// Path parameters are paired by position, since their names never reach the API.
fn compare_path(
    sides: Sides<'_>,
    (route, plan, sent): (&Route, &Plan, &[Field]),
    (candidate, request, wanted): (&Candidate<'_, '_>, &Request, &[Field]),
) -> Findings {
    let mut findings = Findings::default();
    let parameters =
        (request.steps.iter().enumerate()).filter(|(_, step)| step.parameter.is_some());
    for ((index, step), wanted) in parameters.zip(wanted) {
        let Some(index) = index.checked_sub(candidate.skipped_steps) else {
            continue;
        };
        let segment = &route.segments[index];
        match &plan.sources[index] {
            Some(_) if segment.prefix != step.prefix => {
                let message = format!("`{route}` is now written `{}`", candidate.endpoint.route());
                findings.add(Narrowed, message);
            }
            Some(Source::Value(value)) => {
                let sent = &sent[*value];
                findings.within(&sent.name, sides.compare_text(sent, wanted));
            }
            Some(Source::Key(_)) => {}
            None => {
                let value = value_in(segment, step).unwrap_or_default();
                let text = json::quote(&percent_decode_str(value).decode_utf8_lossy());
                let fixed = Schema {
                    fixed: Literal::new(Json::assume(&text)).ok(),
                    ..Schema::default()
                };
                let sent = Field::new(value, value, Place::Path, &fixed);
                let (change, verb) = match sides.compare_text(&sent, wanted).0.is_empty() {
                    true => (MaybeNarrowed, "may be a case of"),
                    false => (Narrowed, "does not fit"),
                };
                let other = candidate.endpoint.route();
                findings.add(
                    change,
                    format!("`{route}` is not in the specification, and {verb} `{other}`"),
                );
            }
        }
    }
    findings
}
