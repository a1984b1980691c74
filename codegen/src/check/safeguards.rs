//! `approval.when` and `same_effect`.
//!
//! A condition that can never fit would turn approval off without a word, so each way of
//! writing one by mistake is an error.

use toolroute_model::definition::{Encoding, Idempotency, OPERATION_KEY, OperationDefinition};
use toolroute_model::format::Format;
use toolroute_model::plan::Plan;
use toolroute_model::safeguards::{Condition, SameEffect};
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::validate::validate;
use toolroute_model::words;

use super::Checker;
use super::arguments::Arguments;
use super::schemas::Position;
use crate::written::{self, ApprovalForm, Spanned};

/// The keywords of a condition. Each narrows a value of the argument's type.
const CONDITION_KEYS: [&str; 15] = [
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "pattern",
    "format",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];
const MAX_WITHIN_SECONDS: u64 = 30 * 24 * 3600;

impl Checker<'_> {
    /// Call it once the arguments and the routes are known.
    pub(super) fn safeguards(
        &mut self,
        written: &written::Operation,
        definition: &mut OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        if !arguments.are_known {
            return;
        }
        if let Some(ApprovalForm::Conditional(approval)) = written.approval.get()
            && let Some(when) = approval.when.get()
        {
            let maps = when.maps();
            if maps.is_empty() || maps.iter().any(|map| map.0.is_empty()) {
                let help = "write `when: { amount: { minimum: 100 } }`, or `approval: required`";
                let span = approval.at.key("when");
                (self.diagnostics).error(span, "a condition names no argument", help);
            }
            let condition = |map: &written::Map<written::Schema>| -> Condition {
                let entries = map.0.iter().filter_map(|(name, entry)| {
                    let argument = self.safeguarded_argument(name, definition)?;
                    let entry = self.condition_entry(name, entry.as_ref()?, argument);
                    Some((name.value.clone(), entry))
                });
                entries.collect()
            };
            definition.approval_when = maps.iter().map(condition).collect();
        }
        if let Some(same_effect) = written.same_effect.get() {
            self.check_key_of_same_effect(written, definition);
            definition.same_effect = Some(self.same_effect(same_effect, definition));
            if let Some(key) = definition.input.properties.get_mut(OPERATION_KEY) {
                key.optional = true;
            }
        }
    }

    fn safeguarded_argument<'d>(
        &mut self,
        name: &Spanned<String>,
        definition: &'d OperationDefinition,
    ) -> Option<&'d Schema> {
        let properties = &definition.input.properties;
        let shown = words::clip(&name.value);
        let (rule, help) = match properties.get(&name.value) {
            Some(_) if name.value == OPERATION_KEY => (
                "the caller makes up `operation_key`, so no rule can rest on it".to_owned(),
                "name the arguments that say what the call does".to_owned(),
            ),
            Some(argument) => return Some(argument),
            None => (
                format!("`{shown}` is not an argument of this operation"),
                match words::closest(&name.value, properties.keys()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "name an entry of `input` that has no `fixed` or `from`".to_owned(),
                },
            ),
        };
        self.diagnostics.error(name.span, rule, help);
        None
    }

    fn condition_entry(
        &mut self,
        name: &Spanned<String>,
        written: &written::Schema,
        argument: &Schema,
    ) -> Schema {
        let errors = self.diagnostics.errors();
        let is_uuid = argument.resolve(&self.definition.types).format == Some(Format::Uuid);
        for &(key, span) in &written.at.keys {
            if !CONDITION_KEYS.contains(&key) {
                let help = match key {
                    "type" => "remove it: a condition takes its argument's type".to_owned(),
                    _ => format!("use {}", words::list(CONDITION_KEYS, "or")),
                };
                let rule = format!("`{key}` cannot stand in a condition");
                self.diagnostics.error(span, rule, help);
            } else if is_uuid && ["enum", "const", "pattern"].contains(&key) {
                self.diagnostics.error(
                    span,
                    format!("`{key}` would miss the same UUID in another case"),
                    "give the argument `pattern: ^[0-9a-f-]{36}$` in place of `format: uuid`, so that it has one spelling",
                );
            }
        }
        if self.diagnostics.errors() > errors {
            return Schema::default();
        }
        let resolved = argument.resolve(&self.definition.types);
        let inherited = Schema {
            format: resolved.format.filter(|_| resolved.kind == Kind::Integer),
            ..Schema::of(resolved.kind.clone())
        };
        let mut entry = self.schema_with_keys(written, Position::Inner, Some(&inherited));
        if entry.kind == Kind::Object {
            entry.additional_properties = Some(Box::default());
        }
        if self.diagnostics.errors() == errors && self.can_never_fit(&entry, argument) {
            self.diagnostics.error(
                name.span,
                format!(
                    "this condition asks for a value that `{}` cannot have",
                    name.value
                ),
                "no such call would wait for approval; compare it with the argument under `input`",
            );
        }
        entry
    }

    fn can_never_fit(&self, entry: &Schema, argument: &Schema) -> bool {
        let types = &self.definition.types;
        let resolved = argument.resolve(types);
        let (asked, allowed) = (
            entry.integer_range_within_bounds(),
            resolved.integer_range_within_bounds(),
        );
        let are_apart = asked.start() > allowed.end() || asked.end() < allowed.start();
        entry.kind == Kind::Integer && are_apart
            || (entry.listed().iter()).any(|value| validate(types, argument, value.json()).is_err())
    }

    fn check_key_of_same_effect(
        &mut self,
        written: &written::Operation,
        definition: &OperationDefinition,
    ) {
        let is_broken = !written.idempotency.is_absent() && written.idempotency.get().is_none();
        let (rule, help) = if definition.idempotency != Idempotency::Key && !is_broken {
            ("`same_effect` needs `idempotency: key`", "add it")
        } else if definition.key_outside_header().is_some() {
            (
                "the ledger enforces `same_effect`, and sees only a key in a header",
                "give `operation_key` the keys `in: header, wire: Idempotency-Key`",
            )
        } else {
            return;
        };
        (self.diagnostics).error(written.at.key("same_effect"), rule, help);
    }

    fn same_effect(
        &mut self,
        written: &written::SameEffect,
        definition: &OperationDefinition,
    ) -> SameEffect {
        let mut same_effect = SameEffect::default();
        if written.arguments.get().is_some_and(Vec::is_empty) {
            self.diagnostics.error(
                written.at.key("arguments"),
                "`same_effect` names no argument",
                "list those that say what the call does, and leave out free text",
            );
        }
        for name in written.arguments.get().into_iter().flatten() {
            if self.safeguarded_argument(name, definition).is_none() {
                continue;
            }
            if is_in_opaque_body(&name.value, definition) {
                self.diagnostics.error(
                    name.span,
                    "the ledger does not read a multipart or raw body",
                    "list only arguments in the path, the query or a header",
                );
            } else if !same_effect.arguments.contains(&name.value) {
                same_effect.arguments.push(name.value.clone());
            }
        }
        if let Some(within) = written.within.spanned() {
            match SameEffect::parse_time(&within.value) {
                Some(seconds @ 1..=MAX_WITHIN_SECONDS) => same_effect.within_seconds = seconds,
                _ => self.diagnostics.error(
                    within.span,
                    "`within` is a time from `1s` to `30d`",
                    "write a whole number and one of `s`, `m`, `h` or `d`, as in `10m`",
                ),
            }
        }
        same_effect
    }
}

fn is_in_opaque_body(name: &str, definition: &OperationDefinition) -> bool {
    let is_opaque = [Encoding::Multipart, Encoding::Raw].contains(&definition.body_encoding());
    let index = definition.input.property_index(name);
    is_opaque
        && definition.rest.iter().any(|route| {
            let place = index.map(|index| Plan::new(definition, route).places[index]);
            matches!(place, Some(Place::Body | Place::Payload))
        })
}
