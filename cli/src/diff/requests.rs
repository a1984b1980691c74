//! What changed in how a tool's values are sent. Under another name or in another place, the same
//! argument sets something else.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::part::PartDetail;
use toolroute_model::plan::{Plan, Source};
use toolroute_model::route::Route;
use toolroute_model::schema::{Place, Schema, Types};

use super::annotations::NO_LONGER_PRIVATE;
use super::finding::Effect::{Breaking, Review, Widening};
use super::finding::Findings;
use super::schemas::Comparison;

/// The route with what fills each parameter, so that another spelling is no change.
pub fn filled_route(route: &Route, operation: &OperationDefinition) -> String {
    let segments = route.segments.iter().map(|segment| {
        let source = segment
            .parameter
            .as_ref()
            .and_then(|name| Source::of(name, operation));
        let filler = match source {
            Some(Source::Key(id)) => format!("{{key.{id}}}"),
            Some(Source::Value(index)) => operation
                .value(index)
                .map(|(name, _)| format!("{{{name}}}"))
                .unwrap_or_default(),
            None => String::new(),
        };
        let star = if segment.is_wildcard { "*" } else { "" };
        format!("/{}{star}{filler}{}", segment.prefix, segment.suffix)
    });
    format!("{} {}", route.method, segments.collect::<String>())
}

/// What an entry of `input` with `fixed` or `from` sends.
fn supply(schema: &Schema) -> Option<String> {
    let fixed = schema
        .fixed
        .as_ref()
        .map(|value| format!("fixed: {}", value.text()));
    fixed.or_else(|| schema.from.as_ref().map(|id| format!("from: key.{id}")))
}

/// What a value says of a part of a multipart body, if it describes one.
fn part_detail(schema: &Schema) -> Option<String> {
    let (detail, part) = PartDetail::given_by(schema)?;
    Some(format!("the {} of `{part}`", detail.noun()))
}

/// A value of a request, with where it goes on any of the routes.
struct Sent<'c> {
    schema: &'c Schema,
    destinations: String,
    /// Outside JSON, a union is read as its first branch that fits, so the order of its types counts.
    is_text: bool,
}

fn sent<'c>(operation: &'c OperationDefinition, plans: &[Plan]) -> IndexMap<&'c str, Sent<'c>> {
    let values = operation.values().enumerate();
    let values = values.map(|(index, (name, schema))| {
        let (wire, places) = (
            schema.wire_name(name),
            plans.iter().map(|plan| plan.places[index]),
        );
        let destination = |place| match place {
            Place::Body => part_detail(schema).unwrap_or_else(|| format!("`{wire}` in the body")),
            Place::Path => "the path".to_owned(),
            Place::Payload => "the whole body".to_owned(),
            Place::Header => format!("the header `{}`", wire.to_ascii_lowercase()),
            Place::Query => format!("`{wire}` in the query"),
        };
        let destinations = BTreeSet::from_iter(places.clone().map(destination));
        let is_json = operation.body_encoding() == Encoding::Json
            && places
                .clone()
                .all(|place| matches!(place, Place::Body | Place::Payload));
        let sent = Sent {
            schema,
            destinations: Vec::from_iter(destinations).join(" or "),
            is_text: !is_json,
        };
        (name.as_str(), sent)
    });
    values.collect()
}

/// Compares `input`, the supplied values, and the body that carries them.
pub fn compare(operations: [&OperationDefinition; 2], types: [&Types; 2]) -> Findings {
    let [was, is] = operations;
    let mut comparison = Comparison::new(types[0], types[1]);
    let mut findings = comparison.value(&was.input, &is.input);
    let [(old_body, had), (new_body, has)] = operations.map(|own| {
        let plans = Vec::from_iter(own.rest.iter().map(|route| Plan::new(own, route)));
        let has_body = plans.iter().any(|plan| plan.has_body);
        let body = (own.body_encoding(), own.body_content_type(), has_body);
        (body, sent(own, &plans))
    });
    // A body that comes or goes with its only values is reported with them.
    let is_other_body = (old_body.0, old_body.1) != (new_body.0, new_body.1)
        || old_body.2 != new_body.2 && had.len() == has.len();
    if is_other_body {
        findings.add(Widening, "the body's encoding changed");
    }
    for name in (had.keys()).chain(has.keys().filter(|name| !had.contains_key(*name))) {
        let (old, new) = (had.get(name), has.get(name));
        let mut inner = Findings::default();
        match [old, new].map(|sent| sent.map(|sent| supply(sent.schema))) {
            [Some(Some(old)), None] => {
                inner.add(Widening, format!("was `{old}`, and is no longer sent"))
            }
            [Some(Some(old)), Some(None)] => inner.add(
                Widening,
                format!("was `{old}`, and the agent now chooses it"),
            ),
            [Some(Some(old)), Some(Some(new))] if old != new => {
                inner.add(Widening, format!("went from `{old}` to `{new}`"))
            }
            [None, Some(Some(new))] => {
                inner.add(Widening, format!("is new, and always sent as `{new}`"))
            }
            [Some(None), Some(Some(new))] => {
                findings.0.retain(|own| own.argument != *name);
                inner.add(Breaking, "is no longer an argument");
                inner.add(
                    Widening,
                    format!("was the agent's choice, and is now always sent as `{new}`"),
                );
            }
            _ => {}
        }
        if let Some((old, new)) = old.zip(new) {
            inner.extend(compare_sent(old, new, &mut comparison));
        }
        findings.within(name, inner);
    }
    findings
}

fn compare_sent(old: &Sent<'_>, new: &Sent<'_>, comparison: &mut Comparison<'_>) -> Findings {
    let (was, is, mut findings) = (old.schema, new.schema, Findings::default());
    if supply(was).or(supply(is)).is_some() {
        let mut own = comparison.value(was, is).left_to_review();
        // Another value, or another source of it, has its own finding.
        (own.0).retain(|own| !own.change.is(Review) || supply(was) == supply(is));
        findings.extend(own);
        if was.private && !is.private {
            findings.add(Widening, NO_LONGER_PRIVATE);
        }
    }
    if old.destinations != new.destinations {
        let message = format!("went from {} to {}", old.destinations, new.destinations);
        findings.add(Widening, message);
    }
    if (was.style, was.explodes()) != (is.style, is.explodes()) {
        findings.add(Review, "`style` or `explode` changed");
    }
    if new.is_text && supply(was).or(supply(is)).is_none() {
        let mut as_text = Comparison::new(comparison.old_types, comparison.new_types);
        as_text.is_text = true;
        findings.extend(as_text.value(was, is));
    }
    findings
}
