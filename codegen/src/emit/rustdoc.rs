//! The doc comments of generated types: the catalog's words, and the rules that no Rust type shows.

use proc_macro2::TokenStream;
use toolroute_model::json::Literal;
use toolroute_model::pattern::Pattern;
use toolroute_model::publish;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::words;

use super::literal::{docs, docs_or_name};
use crate::checked::Operation;

/// The bounds, the default and the place of `schema`, under the catalog's keys.
fn rules(schema: &Schema) -> Vec<String> {
    fn text(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let literal = |value: &Option<Literal>| text(value.as_ref().map(Literal::text));
    // An enum of strings has a variant for each value.
    let values = (schema.kind != Kind::String && !schema.values.is_empty()).then(|| {
        let texts = Vec::from_iter(schema.values.iter().map(Literal::text));
        format!("[{}]", texts.join(", "))
    });
    let keys = [
        ("const", literal(&schema.constant)),
        ("enum", values),
        ("format", text(schema.format)),
        (
            "pattern",
            text(schema.pattern.as_ref().map(Pattern::source)),
        ),
        ("minLength", text(schema.min_length)),
        ("maxLength", text(schema.max_length)),
        ("minimum", text(schema.minimum)),
        ("exclusiveMinimum", text(schema.exclusive_minimum)),
        ("maximum", text(schema.maximum)),
        ("exclusiveMaximum", text(schema.exclusive_maximum)),
        ("multipleOf", text(schema.multiple_of)),
        ("minItems", text(schema.min_items)),
        ("maxItems", text(schema.max_items)),
        ("uniqueItems", text(schema.unique_items.then_some(true))),
        ("minProperties", text(schema.min_properties)),
        ("maxProperties", text(schema.max_properties)),
        ("default", literal(&schema.default)),
        ("in", text(schema.place)),
        ("wire", schema.wire.clone()),
    ];
    let stated = keys
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    (stated.map(|(key, value)| format!("`{key}: {value}`"))).collect()
}

/// The rules of `schema` and of each named type that it stands for.
fn all_rules(types: &Types, schema: &Schema) -> Option<String> {
    let all: Vec<_> = schema.chain(types).flat_map(rules).collect();
    (!all.is_empty()).then(|| all.join(", "))
}

/// For a type, a field or a variant with a value.
pub fn of_value(types: &Types, schema: &Schema, name: &str) -> TokenStream {
    let description = (schema.chain(types)).find_map(|link| link.description.as_deref());
    let items = (schema.resolve(types).items.as_deref()).and_then(|items| all_rules(types, items));
    let paragraphs = [
        description.map(|text| text.trim().to_owned()),
        all_rules(types, schema),
        items.map(|rules| format!("Each item: {rules}")),
    ];
    let paragraphs = Vec::from_iter(paragraphs.into_iter().flatten());
    docs_or_name(Some(&paragraphs.join("\n\n")), name)
}

pub fn of_request(types: &Types, operation: &Operation) -> TokenStream {
    let definition = &operation.definition;
    let routes = definition.rest.iter().map(|route| format!("`{route}`"));
    let mut paragraphs = vec![
        publish::description(definition).trim().to_owned(),
        words::join(routes.collect(), "or"),
    ];
    paragraphs.extend(all_rules(types, &definition.input));
    docs(Some(&paragraphs.join("\n\n")))
}
