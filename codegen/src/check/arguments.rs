//! `input`: the arguments, the supplied values and the operation key.

use std::collections::HashMap;

use toolroute_model::definition::{IDEMPOTENCY_HEADER, OPERATION_KEY, OperationDefinition};
use toolroute_model::pattern::Pattern;
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::words;

use super::Checker;
use super::names::is_plain_name;
use super::schemas::Position;
use crate::diagnostic::Span;
use crate::written::{self, Field, Input, SchemaForm, Spanned};

type Entries = [(Spanned<String>, Option<SchemaForm>)];

/// Where an operation's arguments were written.
pub struct Arguments<'a> {
    written: HashMap<&'a str, (Span, Option<&'a written::Schema>)>,
    /// For the operation key, which no one wrote.
    elsewhere: Span,
    /// Whether `input` could be read, so that an argument's absence means something.
    pub are_known: bool,
    pub type_name: Option<String>,
}

impl Arguments<'_> {
    pub fn span(&self, name: &str) -> Span {
        self.written
            .get(name)
            .map_or(self.elsewhere, |(span, _)| *span)
    }

    /// Where the argument has `key`, if it has.
    pub fn key(&self, name: &str, key: &str) -> Option<Span> {
        let keys = &self.written.get(name)?.1?.at.keys;
        keys.iter()
            .find(|(own, _)| *own == key)
            .map(|&(_, span)| span)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn arguments(
        &mut self,
        written: &'a written::Operation,
        definition: &mut OperationDefinition,
    ) -> Arguments<'a> {
        let object = Schema::of(Kind::Object);
        let read = match &written.input {
            Field::Absent => Some((object.clone(), &[][..], None)),
            Field::Broken => None,
            Field::Present(Spanned {
                value: Input::Arguments(map),
                ..
            }) => {
                let properties = map.0.iter().map(|(name, form)| {
                    (
                        name.value.clone(),
                        self.schema(form.as_ref(), Position::Argument),
                    )
                });
                Some((
                    Schema {
                        properties: properties.collect(),
                        ..object.clone()
                    },
                    &map.0[..],
                    None,
                ))
            }
            Field::Present(Spanned {
                value: Input::Type(name),
                span,
            }) => self.input_type(&Spanned {
                value: name.clone(),
                span: *span,
            }),
        };
        let are_known = read.is_some();
        let (mut input, entries, type_name) = read.unwrap_or((object, &[], None));
        let is_supplied = |schema: &Schema| schema.fixed.is_some() || schema.from.is_some();
        (definition.supplied, input.properties) = input
            .properties
            .into_iter()
            .partition(|(_, schema)| is_supplied(schema));
        definition.input = input;
        for (name, _) in entries
            .iter()
            .filter(|(name, _)| !is_plain_name(&name.value, 64))
        {
            let rule = format!(
                "`{}` is not an argument name that every model provider accepts",
                words::clip(&name.value)
            );
            self.diagnostics.error(
                name.span,
                rule,
                "use 1 to 64 of `A-Za-z0-9_.-`, and give the API's own name as `wire`",
            );
        }
        let keys = |form: &'a Option<SchemaForm>| form.as_ref().and_then(SchemaForm::keys);
        let arguments = Arguments {
            written: entries
                .iter()
                .map(|(name, form)| (name.value.as_str(), (name.span, keys(form))))
                .collect(),
            elsewhere: written.at.key("idempotency"),
            are_known,
            type_name,
        };
        if written.idempotency.is_absent() || written.idempotency.get().is_some() {
            self.operation_key(definition, &arguments);
        }
        arguments
    }

    fn input_type(
        &mut self,
        name: &Spanned<String>,
    ) -> Option<(Schema, &'a Entries, Option<String>)> {
        let reference = Schema::of(self.kind(name)?);
        let types = &self.definition.types;
        let names: Vec<_> = reference
            .chain(types)
            .filter(|link| link.target(types).is_some())
            .map(|link| link.kind.as_str())
            .collect();
        self.input_types
            .extend(names.iter().map(|&name| name.to_owned()));
        if let Some(own) = names.iter().find(|&&own| self.rust_types.contains_key(own)) {
            self.diagnostics.error(
                name.span,
                format!("an operation has a struct of its own, so its `input` cannot be `{own}`, which has `rust`"),
                format!("make it one argument: `body: {{ type: {}, in: payload }}`", name.value),
            );
            return None;
        }
        let object = reference.resolve(types);
        if !object.describes_members()
            || !object.listed().is_empty()
            || reference.is_nullable(types)
        {
            // A type that was broken has become `any`, and has been reported.
            if *object != Schema::default() || self.diagnostics.errors() == 0 {
                let rule = format!(
                    "`input` names an object type, and `{}` is not a plain object",
                    name.value
                );
                self.diagnostics.error(
                    name.span,
                    rule,
                    format!(
                        "make it one argument: `body: {{ type: {}, in: payload }}`",
                        name.value
                    ),
                );
            }
            return None;
        }
        let form = names.last().and_then(|name| *self.written_types.get(name)?);
        let entries = form
            .and_then(SchemaForm::keys)
            .map_or(&[][..], |keys| keys.properties.entries());
        let input = Schema {
            shared: false,
            private: reference.is_private(types),
            ..object.clone()
        };
        Some((input, entries, names.last().map(|&name| name.to_owned())))
    }

    fn operation_key(&mut self, definition: &mut OperationDefinition, arguments: &Arguments<'_>) {
        let span = arguments.span(OPERATION_KEY);
        if !definition.idempotency.takes_key() {
            if definition.input.properties.contains_key(OPERATION_KEY) {
                let help = "add `idempotency: key`, or rename the argument and give it `wire: operation_key`";
                self.diagnostics.error(
                    span,
                    "clients take `operation_key` for the key that makes a retry safe",
                    help,
                );
            }
            return;
        }
        let is_supplied = definition.supplied.contains_key(OPERATION_KEY);
        let key = definition
            .input
            .properties
            .entry(OPERATION_KEY.to_owned())
            .or_insert_with(|| Schema {
                place: Some(Place::Header),
                wire: Some(IDEMPOTENCY_HEADER.to_owned()),
                ..Schema::of(Kind::String)
            });
        if is_supplied
            || key.kind != Kind::String
            || !key.is_required()
            || key.nullable
            || !key.listed().is_empty()
            || !key.branches().is_empty()
        {
            let help = "write `operation_key: { type: string }`, with `in` and `wire` to place it";
            self.diagnostics.error(
                span,
                "`operation_key` is a required string that the caller chooses",
                help,
            );
        } else if definition.idempotency.needs_ledger() && key.place != Some(Place::Header) {
            self.diagnostics.error(
                span,
                "`operation_key` travels outside a header, where the ledger does not see it",
                "add `in: header, wire: Idempotency-Key`; if the API honours the key itself, write `idempotency: own_key`",
            );
        }
        key.description.get_or_insert_with(|| "A key that you make up for this action. Send the same key when you retry it, and a new one for a new action.".to_owned());
        key.pattern
            .get_or_insert_with(|| Pattern::new("^[A-Za-z0-9_.:-]+$"));
        key.min_length = key.min_length.max(Some(1));
        key.max_length = Some(key.max_length.map_or(255, |most| most.min(255)));
    }
}
