//! The branch that shapes a value is the one that the API meant.

use serde_json::{Value, json};
use toolroute_codegen::__private::load_text;
use toolroute_model::output::{shape, shape_error};

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

/// What is shown of `answer` by `schema`, which stands under `key`.
fn shown(key: &str, schema: Value, answer: Value) -> Value {
    let tool = json!({ "description": "A tool.", "sensitivity": "read", "rest": "GET /a", key: schema });
    let text = json!({ "version": 1, "name": "a", "operations": { "tool": tool } }).to_string();
    let catalog = load_text("", &text).catalog.unwrap();
    let (types, tool) = (&catalog.definition.types, &catalog.operations[0].definition);
    let shaped = match &tool.output {
        Some(output) => shape(types, output, &[], &answer.to_string()),
        None => shape_error(types, tool.error_output.as_ref(), &answer.to_string()),
    };
    shaped.unwrap().json.unwrap().parse().unwrap()
}

#[test]
fn branches_that_look_alike_are_told_apart_by_an_inner_tag() {
    let public = object(json!({ "kind": { "const": "public" }, "body": "string" }));
    let private = object(json!({ "kind": { "const": "private" }, "id": "integer" }));
    let wrappers: [(fn(Value) -> Value, fn(Value) -> Value); 3] = [
        (list, |value| json!([value])),
        (|own| object(json!({ "data": own })), |value| json!({ "data": value })),
        (|own| object(json!({ "data": list(own) })), |value| json!({ "data": [value] })),
    ];
    for (around_schema, around_value) in wrappers {
        let output = json!({ "anyOf": [around_schema(public.clone()), around_schema(private.clone())] });
        let answer = around_value(json!({ "kind": "private", "id": 1, "body": "SECRET" }));

        assert_eq!(shown("output", output, answer), around_value(json!({ "kind": "private", "id": 1 })));
    }
}

#[test]
fn an_error_with_the_declared_tag_is_narrowed_though_a_member_has_another_type() {
    let errors = list(object(json!({ "field": "string" })));
    let declared = object(json!({ "code": { "const": "invalid" }, "status": "string", "errors": errors }));
    let error = |code| json!({ "code": code, "status": 422, "errors": [{ "field": "ssn", "value": "SECRET" }] });

    assert_eq!(
        shown("error_output", declared.clone(), error("invalid")),
        json!({ "code": "invalid", "errors": [{ "field": "ssn" }] })
    );
    assert_eq!(shown("error_output", declared, error("other")), error("other"));
}
