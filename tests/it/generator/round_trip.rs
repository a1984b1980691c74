//! A call is accepted exactly when its published schema and its places allow it, and arrives unchanged.

use serde_json::Value;
use toolroute_codegen::__private::load_text;
use toolroute_corpus::{Values, compiled_random_catalog, count};
use toolroute_model::json::Json;
use toolroute_model::schema::{Kind, Schema, Types};

use crate::generator::properties::api;
use crate::support::reference_validator;

/// Whether the place of each argument can carry it, which JSON Schema cannot say.
fn can_travel(input: &Value, arguments: &Value) -> bool {
    arguments.as_object().unwrap().iter().all(|(name, value)| {
        let schema = &input[name];
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let is_carried = |text: &str| match (schema["in"].as_str(), schema["style"].as_str()) {
            (Some("path"), _) => {
                !text.is_empty()
                    && !text
                        .split(['/', '\\'])
                        .any(|step| step == "." || step == "..")
            }
            (Some("header"), _) => {
                text.chars().all(|character| matches!(character, ' '..='~'))
                    && text.trim() == text
                    && !(value.is_array() && text.contains(','))
            }
            (_, Some("spaceDelimited")) => !text.contains(' '),
            (_, Some("pipeDelimited")) => !text.contains('|'),
            _ => true,
        };
        let is_changed = name == "listed" && (items.is_empty() || items.contains(&Value::Null));
        !is_changed && items.iter().filter_map(Value::as_str).all(is_carried)
    })
}

/// Whether `echoed` is `sent`. Only where the schema has a `number` may an integer come back as the nearest float.
fn is_same(types: &Types, schemas: &[&Schema], sent: &Value, echoed: &Value) -> bool {
    let schemas: Vec<_> = (schemas.iter().flat_map(|schema| schema.alternatives(types))).collect();
    match (sent, echoed) {
        (Value::Array(sent), Value::Array(echoed)) => {
            let items: Vec<_> = schemas.iter().map(|schema| schema.item_schema()).collect();
            sent.len() == echoed.len()
                && (sent.iter().zip(echoed))
                    .all(|(sent, echoed)| is_same(types, &items, sent, echoed))
        }
        (Value::Object(sent), Value::Object(echoed)) => {
            sent.len() == echoed.len()
                && sent.iter().all(|(name, sent)| {
                    let members: Vec<_> = schemas
                        .iter()
                        .filter_map(|schema| schema.member_schema(name))
                        .collect();
                    (echoed.get(name)).is_some_and(|echoed| is_same(types, &members, sent, echoed))
                })
        }
        _ if echoed.is_f64() && schemas.iter().any(|schema| schema.kind == Kind::Number) => {
            sent.as_f64() == echoed.as_f64()
        }
        _ => {
            Json::assume(&sent.to_string()).canonical()
                == Json::assume(&echoed.to_string()).canonical()
        }
    }
}

#[tokio::test]
async fn validation_agrees_with_the_published_schema_and_arguments_come_back_equal() {
    let (api, catalog) = (api().await, compiled_random_catalog());
    let checked = load_text("", &catalog.to_string()).catalog.unwrap();
    let published = api.published().await;
    let mut values = Values::new(&catalog, 2);
    let (mut accepted, mut invalid, mut uncarried) = (0, 0, 0);
    for operation in &checked.operations {
        let tool = &operation.definition.name;
        let reference = reference_validator(&published[tool]["inputSchema"]);
        let input = &catalog["operations"][tool]["input"];
        for _ in 0..count(40, 400) {
            let mut arguments = values.arguments(input);
            let text = arguments.to_string();
            let context = format!("{tool} {text}\n{input}");

            let (answer, seen) = api.call(tool, &text).await;
            let typed = (api.typed(tool).round_trip)(&text);

            // A `oneOf` that other validators would misjudge is published as `anyOf`.
            let is_misjudged = |own: &Schema| own.kind == Kind::Bytes || own.format.is_some();
            let fits_several = (typed.as_ref())
                .is_err_and(|error| error.to_string().contains("must fit exactly one"))
                && (operation.definition.input).reaches(&checked.definition.types, |own| {
                    !own.one_of.is_empty() && own.reaches(&checked.definition.types, is_misjudged)
                });
            let is_valid = reference.is_valid(&arguments) && !fits_several;
            assert_eq!(typed.is_ok(), is_valid, "{context}");
            if !is_valid || !can_travel(input, &arguments) {
                assert!(
                    seen.is_none() && !answer.violations().is_empty(),
                    "{context}"
                );
                *if is_valid {
                    &mut uncarried
                } else {
                    &mut invalid
                } += 1;
                continue;
            }
            let echoed: Value = answer.content().parse().unwrap();
            assert_eq!(echoed, typed.unwrap(), "{seen:?} {context}");
            for (name, schema) in input.as_object().unwrap() {
                if let Some(default) = schema.get("default") {
                    (arguments.as_object_mut().unwrap().entry(name)).or_insert(default.clone());
                }
            }
            let (types, schema) = (&checked.definition.types, &operation.definition.input);
            assert!(
                is_same(types, &[schema], &arguments, &echoed),
                "{echoed} {context}"
            );
            accepted += 1;
        }
    }
    println!("{accepted} accepted, {invalid} invalid, {uncarried} that a place cannot carry");
    assert!(
        accepted > invalid / 4 && invalid > accepted / 4 && (1..accepted / 4).contains(&uncarried),
        "{accepted} {invalid} {uncarried}"
    );
}
