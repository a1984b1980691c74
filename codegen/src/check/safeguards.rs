//! `approval.when` and `same_effect`.
//!
//! A condition that can never fit would turn approval off without a word, so each way of
//! writing one by mistake is an error.

use toolroute_model::definition::{Encoding, OPERATION_KEY, OperationDefinition};
use toolroute_model::format::Format;
use toolroute_model::json::{Json, quote};
use toolroute_model::number::Number;
use toolroute_model::pattern::Pattern;
use toolroute_model::plan::Plan;
use toolroute_model::safeguards::{Condition, SameEffect, fits_entry};
use toolroute_model::schema::{Kind, Place, Schema, Types};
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
            let (maps, errors) = (when.maps(), self.diagnostics.errors());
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
            let conditions = maps.iter().map(condition).collect();
            definition.approval_when = conditions;
            if self.diagnostics.errors() == errors {
                maps.iter()
                    .for_each(|map| self.warn_of_ways_around(map, definition));
            }
        }
        if let Some(same_effect) = written.same_effect.get() {
            self.check_key_of_same_effect(written, definition);
            definition.same_effect = Some(self.same_effect(same_effect, definition));
            if let Some(key) = definition.input.properties.get_mut(OPERATION_KEY) {
                key.optional = true;
            }
        }
    }

    fn warn_of_ways_around(
        &mut self,
        map: &written::Map<written::Schema>,
        definition: &OperationDefinition,
    ) {
        for (name, _) in &map.0 {
            if let Some((value, help)) = way_around(&self.definition.types, &name.value, definition)
            {
                let (value, shown) = (words::clip(&value), &name.value);
                let rule = format!("a call with {value} as its `{shown}` runs without approval");
                self.diagnostics.warning(name.span, rule, help);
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
        let entry = self.schema_with_keys(written, Position::Condition, Some(&inherited));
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
        if !definition.idempotency.needs_ledger() && !is_broken {
            let rule = "`same_effect` needs `idempotency: key`";
            let help = "write that, since the ledger enforces both";
            (self.diagnostics).error(written.at.key("same_effect"), rule, help);
        }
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
        same_effect.within_seconds =
            (self.time("within", &written.within, 1..=MAX_WITHIN_SECONDS)).unwrap_or_default();
        same_effect
    }
}

/// A valid value of the argument `name` that misses each condition on it, though a handler may well
/// act on it as on one that fits. With the fix.
fn way_around(
    types: &Types,
    name: &str,
    operation: &OperationDefinition,
) -> Option<(String, &'static str)> {
    let argument = operation.input.properties.get(name)?;
    let entries = || {
        operation
            .approval_when
            .iter()
            .filter_map(|condition| condition.get(name))
    };
    let is_valid = |value: &String| validate(types, argument, Json::assume(value)).is_ok();
    let fits = |value: &String| entries().any(|entry| fits_entry(entry, Json::assume(value)));
    let first_miss = |values: Vec<String>| {
        values
            .into_iter()
            .find(|value| is_valid(value) && !fits(value))
    };
    // The author has chosen each listed value, and the catalog allows no other spelling.
    if !argument.resolve(types).listed().is_empty() {
        return None;
    }
    let threshold = entries().find_map(|entry| entry.minimum.or(entry.exclusive_minimum));
    if let Some(threshold) = threshold.map(Number::as_f64).filter(|&bound| bound >= 0.0) {
        let negative = format!("-{}", threshold.floor() + 1.0);
        let help = "if it cannot be negative, give the argument `minimum: 0`; otherwise add a condition with `maximum`";
        return Some((first_miss(vec![negative])?, help));
    }
    let listed = entries().flat_map(Schema::listed);
    let listed = listed.filter_map(|value| Some(value.json().as_str()?.into_owned()));
    let matching = entries()
        .flat_map(|entry| &entry.pattern)
        .flat_map(Pattern::witnesses);
    let words: Vec<_> = listed.chain(matching).collect();
    let halves = words
        .iter()
        .filter_map(|word| word.split_once(' '))
        .map(|(first, _)| quote(first));
    if let Some(half) = first_miss(halves.collect()) {
        return Some((
            half,
            "if these are several values, put commas between them; and give the argument an `enum` of all its values",
        ));
    }
    let respell =
        |word: &String| [word.to_lowercase(), word.to_uppercase()].map(|text| quote(&text));
    let help =
        "give the argument an `enum` of all its values, or a `pattern` that allows one spelling";
    Some((first_miss(words.iter().flat_map(respell).collect())?, help))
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
