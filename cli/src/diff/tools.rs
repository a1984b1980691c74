//! What changed in a tool that both catalogs have.

use toolroute_codegen::__private::{Catalog, Operation, Target};
use toolroute_model::definition::{Idempotency, OperationDefinition, Sensitivity};
use toolroute_model::part::PartDetail;
use toolroute_model::plan::{Plan, Source};
use toolroute_model::route::Route;
use toolroute_model::schema::{Place, Schema};

use super::finding::Effect::{Breaking, Harmless, Widening};
use super::finding::{Change, Findings};
use super::schemas::Comparison;
use super::{new_texts, results};

#[derive(Clone, Copy)]
pub struct Tool<'c> {
    pub catalog: &'c Catalog,
    pub operation: &'c Operation,
}

pub fn compare(old: Tool<'_>, new: Tool<'_>) -> Findings {
    let (was, is) = (&old.operation.definition, &new.operation.definition);
    // There is no `..` here, so that the compiler asks for each new key to be compared.
    let OperationDefinition {
        title,
        description,
        sensitivity,
        group,
        keywords,
        deprecated,
        input,
        // Tools are paired by their names.
        name: _,
        // `compare_targets` compares this.
        rest: _,
        // `compare_safeguards` compares these.
        external: _,
        idempotency: _,
        approval: _,
        redact: _,
        // `safeguards::compare` compares these.
        approval_when: _,
        same_effect: _,
        // `compare_exemptions` compares these.
        unchecked: _,
        unchecked_arguments: _,
        // `compare_requests` compares these.
        encoding: _,
        content_type: _,
        supplied: _,
        // results.rs compares these.
        output: _,
        include: _,
        max_result_bytes: _,
        response_headers: _,
    } = is;
    let mut findings = Findings::default();
    compare_targets(old, new, &mut findings);
    compare_safeguards(was, is, &mut findings);
    compare_exemptions(was, is, &mut findings);
    super::safeguards::compare(was, is, &mut findings);
    let mut comparison =
        Comparison::new(&old.catalog.definition.types, &new.catalog.definition.types);
    findings.0.extend(comparison.value(&was.input, input).0);
    compare_requests(was, is, &mut findings);
    let (old_types, new_types) = (comparison.old_types, comparison.new_types);
    results::compare((was, old_types), (is, new_types), &mut findings);
    findings.reworded("the description", Some(&was.description), Some(description));
    findings.reworded("`title`", was.title.as_ref(), title.as_ref());
    findings.changed(Harmless, "`keywords`", &was.keywords, keywords);
    findings.changed(Change::Wording, "`deprecated`", was.deprecated, *deprecated);
    findings.changed(
        Harmless,
        "`reviewed`",
        &old.operation.reviewed,
        &new.operation.reviewed,
    );
    findings.changed(
        Widening,
        "`group`, by which a server offers it,",
        &was.group,
        group,
    );
    new_texts::compare((was, old_types), (is, new_types), &mut findings);
    for finding in &mut findings.0 {
        finding.lets_an_agent_do_more =
            *sensitivity != Sensitivity::Read && finding.change.admits_more();
    }
    findings
}

/// The route with what fills each parameter, so that another spelling is no change.
fn filled_route(route: &Route, operation: &OperationDefinition) -> String {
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
        format!("/{}{filler}{}", segment.prefix, segment.suffix)
    });
    format!("{} {}", route.method, segments.collect::<String>())
}

fn compare_targets(old: Tool<'_>, new: Tool<'_>, findings: &mut Findings) {
    let scopes = old.catalog.scope_names();
    for (scope, is) in new
        .catalog
        .scope_names()
        .into_iter()
        .zip(&new.operation.targets)
    {
        let was = scopes
            .iter()
            .position(|own| *own == scope)
            .and_then(|index| old.operation.targets.get(index));
        let whom = if new.catalog.definition.scopes.is_empty() {
            String::new()
        } else {
            format!(" for `{scope}` keys")
        };
        match (was, is) {
            (Some(Target::Route(was)), Target::Route(is)) => {
                if filled_route(was, &old.operation.definition)
                    != filled_route(is, &new.operation.definition)
                {
                    findings.add(
                        Widening,
                        format!("the route{whom} went from `{was}` to `{is}`"),
                    );
                }
            }
            (_, Target::Route(is)) => {
                findings.add(Widening, format!("is now open{whom}, on `{is}`"))
            }
            (Some(Target::Route(_)), Target::Deny(_)) => {
                findings.add(Breaking, format!("is now denied{whom}"))
            }
            (Some(Target::Deny(was)), Target::Deny(is)) if was != is => {
                findings.add(
                    Breaking,
                    format!("the code of its denial{whom} went from `{was}` to `{is}`"),
                );
            }
            (_, Target::Deny(_)) => {}
        }
    }
}

fn compare_safeguards(
    was: &OperationDefinition,
    is: &OperationDefinition,
    findings: &mut Findings,
) {
    let mut moved = |key: &str, old: &dyn ToString, new: &dyn ToString, is_weaker: bool| {
        let (old, new) = (old.to_string(), new.to_string());
        if old != new {
            findings.add(
                if is_weaker { Widening } else { Harmless },
                format!("`{key}` went from `{old}` to `{new}`"),
            );
        }
    };
    moved(
        "sensitivity",
        &was.sensitivity,
        &is.sensitivity,
        is.sensitivity < was.sensitivity,
    );
    moved(
        "approval",
        &was.approval,
        &is.approval,
        is.approval < was.approval,
    );
    moved("external", &was.external, &is.external, was.external);
    // A repeated call can act twice if no key guards it any more, or if clients now retry it.
    let is_weaker = match (was.idempotency, is.idempotency) {
        (_, Idempotency::Key) | (Idempotency::Natural, Idempotency::None) => false,
        (Idempotency::None | Idempotency::Natural, Idempotency::OwnKey) => false,
        (_, Idempotency::None | Idempotency::Natural | Idempotency::OwnKey) => true,
    };
    moved("idempotency", &was.idempotency, &is.idempotency, is_weaker);
    let is_covered = |pointer: &str, others: &[String]| {
        others.iter().any(|other| {
            let mut steps = pointer.split('/');
            other
                .split('/')
                .all(|own| steps.next().is_some_and(|step| own == step || own == "*"))
        })
    };
    for pointer in was
        .redact
        .iter()
        .filter(|pointer| !is_covered(pointer, &is.redact))
    {
        findings.add(Widening, format!("`{pointer}` is no longer redacted"));
    }
    for pointer in is
        .redact
        .iter()
        .filter(|pointer| !is_covered(pointer, &was.redact))
    {
        findings.add(
            Breaking,
            format!("`{pointer}` is now redacted, so callers no longer get it"),
        );
    }
}

/// Compares what is exempt from the handler check. A new exemption takes a safeguard away.
fn compare_exemptions(
    was: &OperationDefinition,
    is: &OperationDefinition,
    findings: &mut Findings,
) {
    let compare = |old: Option<&String>, new: Option<&String>| match (old, new) {
        (None, Some(reason)) => Findings::one(Widening, format!("is now `unchecked`: {reason}")),
        (Some(_), None) => Findings::one(Harmless, "is no longer `unchecked`"),
        (old, new) if old != new => Findings::one(Harmless, "the reason for `unchecked` changed"),
        _ => Findings::default(),
    };
    findings
        .0
        .extend(compare(was.unchecked.as_ref(), is.unchecked.as_ref()).0);
    let (had, has) = (&was.unchecked_arguments, &is.unchecked_arguments);
    for name in has
        .keys()
        .chain(had.keys().filter(|name| !has.contains_key(*name)))
    {
        findings.within(name, compare(had.get(name), has.get(name)));
    }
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

/// Where in the request each value goes, on any of the routes.
fn destinations(operation: &OperationDefinition) -> Vec<Vec<String>> {
    let plans: Vec<_> = operation
        .rest
        .iter()
        .map(|route| Plan::new(operation, route))
        .collect();
    let destinations = operation
        .values()
        .enumerate()
        .map(|(index, (name, schema))| {
            let mut places: Vec<_> = plans
                .iter()
                .map(|plan| match plan.places[index] {
                    Place::Body => part_detail(schema)
                        .unwrap_or_else(|| format!("`{}` in the body", schema.wire_name(name))),
                    Place::Path => "the path".to_owned(),
                    Place::Payload => "the whole body".to_owned(),
                    Place::Header => format!(
                        "the header `{}`",
                        schema.wire_name(name).to_ascii_lowercase()
                    ),
                    place => format!("`{}` in the {place}", schema.wire_name(name)),
                })
                .collect();
            places.sort();
            places.dedup();
            places
        });
    destinations.collect()
}

/// Compares how the values are sent. Under another name or in another place, the
/// same argument sets something else.
fn compare_requests(was: &OperationDefinition, is: &OperationDefinition, findings: &mut Findings) {
    findings.changed(
        Widening,
        "the body's encoding",
        (was.body_encoding(), was.body_content_type()),
        (is.body_encoding(), is.body_content_type()),
    );
    let after: indexmap::IndexMap<_, _> = (is.values().zip(destinations(is)))
        .map(|((name, schema), places)| (name, (schema, places)))
        .collect();
    for ((name, old), from) in was.values().zip(destinations(was)) {
        let mut inner = Findings::default();
        let new = after.get(name);
        match (supply(old), new.and_then(|(schema, _)| supply(schema))) {
            (Some(old), None) if new.is_some() => inner.add(
                Widening,
                format!("was `{old}`, and the agent now chooses it"),
            ),
            (Some(old), None) => inner.add(Widening, format!("was `{old}`, and is no longer sent")),
            (Some(old), Some(new)) if old != new => {
                inner.add(Widening, format!("went from `{old}` to `{new}`"))
            }
            _ => {}
        }
        if let Some((new, to)) = new {
            if from != *to {
                inner.add(
                    Widening,
                    format!("went from {} to {}", from.join(" or "), to.join(" or ")),
                );
            }
            inner.changed(
                Breaking,
                "`style` or `explode`",
                (old.style, old.explodes()),
                (new.style, new.explodes()),
            );
        }
        findings.within(name, inner);
    }
    for (name, schema) in is
        .supplied
        .iter()
        .filter(|(name, _)| !was.values().any(|(own, _)| own == *name))
    {
        let message = format!(
            "is new, and always sent as `{}`; review it",
            supply(schema).unwrap_or_default()
        );
        findings.within(name, Findings::one(Widening, message));
    }
}
