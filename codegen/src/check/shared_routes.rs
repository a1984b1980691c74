//! Keeps an operation without approval from doing the job of one with approval on the same route.
//!
//! The handler sees only a request. If both operations can send what it acts on, then one further
//! member makes a request that fits only the unguarded operation, and nobody is asked.

use std::collections::HashMap;

use toolroute_model::definition::{OPERATION_KEY, OperationDefinition};
use toolroute_model::json::Literal;
use toolroute_model::plan::{Plan, Source};
use toolroute_model::route::Route;
use toolroute_model::schema::{Kind, Place, Schema, Types};
use toolroute_model::validate::validate;

use super::Checker;
use crate::checked::Operation;
use crate::written::CatalogFile;

/// Where a handler finds a value. A path's parameters are told apart by their positions.
type Slot = (Place, String);

/// What one operation can send on one route.
struct Sender<'a> {
    operation: &'a OperationDefinition,
    route: &'a Route,
    values: HashMap<Slot, (&'a str, &'a Schema)>,
    /// The place in which it can also send names that it does not declare.
    open_place: Option<Place>,
}

impl<'a> Sender<'a> {
    fn new(operation: &'a OperationDefinition, route: &'a Route) -> Self {
        let plan = Plan::new(operation, route);
        let position = |index| {
            let mut sources = plan.sources.iter();
            sources.position(|source| *source == Some(Source::Value(index)))
        };
        let values = operation.values().zip(&plan.places).enumerate();
        let values = values
            .filter(|(_, ((name, _), _))| *name != OPERATION_KEY)
            .map(|(index, ((name, schema), &place))| {
                let wire = match place {
                    Place::Path => format!("{:?}", position(index)),
                    Place::Header => schema.wire_name(name).to_ascii_lowercase(),
                    Place::Payload => String::new(),
                    Place::Query | Place::Body => schema.wire_name(name).to_owned(),
                };
                ((place, wire), (name.as_str(), schema))
            });
        Self {
            operation,
            route,
            values: values.collect(),
            open_place: (operation.input.additional_properties.as_ref()).map(|_| plan.usual_place),
        }
    }

    /// Whether no call of this operation has a value in `slot` that `wanted` admits.
    fn never_sends(&self, types: &Types, slot: &Slot, wanted: &Schema) -> bool {
        let sends_whole_body = |place| self.values.keys().any(|(own, _)| *own == place);
        match (self.values.get(slot), slot.0) {
            (Some((_, own)), _) => are_disjoint(types, own, wanted),
            // An id of the key fills that segment.
            (None, Place::Path) => false,
            (None, Place::Body) if sends_whole_body(Place::Payload) => false,
            (None, Place::Payload) => !sends_whole_body(Place::Body) && self.open_place.is_none(),
            (None, place) => self.open_place != Some(place),
        }
    }

    /// Whether each of its calls lacks something that `guarded` always sends when it needs approval.
    fn differs_from(&self, types: &Types, guarded: &Self) -> bool {
        let lacks_required = (guarded.values.iter()).any(|(slot, (_, schema))| {
            !schema.may_be_absent() && self.never_sends(types, slot, schema)
        });
        let conditions = &guarded.operation.approval_when;
        let meets_no_condition = conditions.iter().all(|condition| {
            guarded.values.iter().any(|(slot, (name, _))| {
                // An absent or null argument fits a condition.
                let is_always_sent = (self.values.get(slot))
                    .is_some_and(|(_, own)| !own.may_be_absent() && !own.is_nullable(types));
                (condition.get(*name))
                    .is_some_and(|entry| is_always_sent && self.never_sends(types, slot, entry))
            })
        });
        lacks_required || !conditions.is_empty() && meets_no_condition
    }

    /// Why this operation is a way around the approval of `guarded`, if it is.
    fn way_around(&self, types: &Types, guarded: &Self) -> Option<String> {
        if self.differs_from(types, guarded) {
            return None;
        }
        let fixed = (guarded.values.values()).filter(|(_, schema)| schema.fixed.is_some());
        if let Some(name) = fixed.map(|(name, _)| name).min() {
            return Some(format!("can send the fixed `{name}` too"));
        }
        // If each of its calls is also a call of the guarded operation, the ledger asks for approval of those too.
        let is_beyond = |(slot, (_, own)): &(&Slot, &(&str, &Schema))| {
            (guarded.values.get(slot)).is_none_or(|(_, other)| !is_within(types, own, other))
        };
        let beyond = self.values.iter().filter(is_beyond);
        let name = (beyond
            .map(|(_, (name, _))| format!("another `{name}`"))
            .min())
        .or(self.open_place.map(|_| "a further argument".to_owned()))?;
        Some(format!("can send the same request with {name}"))
    }
}

fn listed<'a>(types: &'a Types, schema: &'a Schema) -> &'a [Literal] {
    match &schema.fixed {
        Some(fixed) => std::slice::from_ref(fixed),
        None => schema.resolve(types).listed(),
    }
}

fn admits(types: &Types, schema: &Schema, value: &Literal) -> bool {
    match &schema.fixed {
        Some(fixed) => fixed.json().canonical() == value.json().canonical(),
        None => validate(types, schema, value.json()).is_ok(),
    }
}

fn integers(types: &Types, schema: &Schema) -> Option<(i128, i128)> {
    let schema = schema.resolve(types);
    (schema.kind == Kind::Integer).then(|| schema.integer_range_within_bounds().into_inner())
}

/// `false` unless it can be shown.
fn are_disjoint(types: &Types, one: &Schema, other: &Schema) -> bool {
    let lists_only_others = |one, other| {
        let values = listed(types, one);
        !values.is_empty() && !values.iter().any(|value| admits(types, other, value))
    };
    lists_only_others(one, other)
        || lists_only_others(other, one)
        || (integers(types, one).zip(integers(types, other)))
            .is_some_and(|(one, other)| one.1 < other.0 || other.1 < one.0)
}

/// Whether `outer` admits each value of `inner`. `false` unless it can be shown.
fn is_within(types: &Types, inner: &Schema, outer: &Schema) -> bool {
    let rules = |schema: &Schema| Schema {
        description: None,
        examples: Vec::new(),
        optional: false,
        default: None,
        private: false,
        place: None,
        wire: None,
        ..schema.clone()
    };
    let values = listed(types, inner);
    let is_plain_range =
        listed(types, outer).is_empty() && outer.resolve(types).multiple_of.is_none();
    let keeps_null = !inner.is_nullable(types) || outer.is_nullable(types);
    keeps_null
        && (rules(inner) == rules(outer)
            || rules(outer) == Schema::of(inner.kind.clone()) && inner.kind != Kind::Object
            || !values.is_empty() && values.iter().all(|value| admits(types, outer, value))
            || (integers(types, inner).zip(integers(types, outer))).is_some_and(
                |(inner, outer)| is_plain_range && outer.0 <= inner.0 && inner.1 <= outer.1,
            ))
}

fn is_as_guarded(operation: &OperationDefinition, guarded: &OperationDefinition) -> bool {
    operation.approval >= guarded.approval
        && (operation.approval_when.is_empty() || operation.approval_when == guarded.approval_when)
}

impl Checker<'_> {
    pub(super) fn shared_routes(&mut self, file: &CatalogFile, operations: &[Operation]) {
        // A broken part has been replaced by one that admits anything, and would be blamed again.
        if self.diagnostics.errors() > 0 {
            return;
        }
        let mut by_route = indexmap::IndexMap::<_, Vec<_>>::new();
        for (operation, (name, _)) in operations.iter().zip(file.operations.entries()) {
            for route in &operation.definition.rest {
                let users = by_route.entry((route.method, route.shape())).or_default();
                users.push((name, &operation.definition, route));
            }
        }
        for users in by_route.values().filter(|users| users.len() > 1) {
            let senders = || {
                users
                    .iter()
                    .map(|&(_, operation, route)| Sender::new(operation, route))
            };
            let guarded = senders().filter(|sender| sender.operation.approval.asks_a_person());
            let guarded: Vec<_> = guarded.collect();
            for (sender, (name, ..)) in senders().zip(users) {
                let found = guarded.iter().find_map(|guarded| {
                    (!is_as_guarded(sender.operation, guarded.operation)).then_some(())?;
                    Some((guarded, sender.way_around(&self.definition.types, guarded)?))
                });
                let Some((guarded, way)) = found else {
                    continue;
                };
                let (other, route) = (&guarded.operation.name, guarded.route);
                self.enter(name);
                self.diagnostics.error(
                    name.span,
                    format!("this operation gets around the approval of `{other}`: on `{route}` it {way}"),
                    format!("leave it no value that `{other}` always sends, with `enum`, `fixed` or bounds; or give it the same `approval`"),
                );
            }
        }
    }
}
