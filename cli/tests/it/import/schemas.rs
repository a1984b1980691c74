//! What a schema admits once it is imported.

use serde_json::{Value, json};

use super::{Imported, import_value};
use crate::support::assert_has;

fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

#[track_caller]
fn assert_judges(imported: &Imported, admitted: &Value, refused: &Value) {
    for (values, verdict) in [(admitted, true), (refused, false)] {
        for value in values.as_array().unwrap() {
            assert_eq!(
                imported.admits(&json!({ "value": value })),
                verdict,
                "{value} in\n{}",
                imported.text
            );
        }
    }
}

#[test]
fn these_are_exact() {
    let components = json!({
        "Base": { "type": "object", "required": ["a"], "properties": { "a": { "type": "integer" } } },
        "Word": { "type": "string", "minLength": 2 },
    });
    for (schema, admitted, refused) in [
        (
            json!({ "type": "string", "nullable": true }),
            json!(["a", null]),
            json!([1]),
        ),
        (
            json!({ "type": ["string", "null"] }),
            json!(["a", null]),
            json!([1]),
        ),
        (
            json!({ "allOf": [named("Word")], "nullable": true }),
            json!(["ab", null]),
            json!(["a"]),
        ),
        (
            json!({ "anyOf": [named("Word"), { "nullable": true }] }),
            json!(["ab", null]),
            json!([1]),
        ),
        (
            json!({ "oneOf": [{ "type": "null" }, named("Word")] }),
            json!(["ab", null]),
            json!([1]),
        ),
        (
            json!({ "type": ["string", "integer"], "maxLength": 1, "minimum": 5 }),
            json!(["a", 5]),
            json!(["ab", 4, null]),
        ),
        (
            json!({ "$ref": "#/components/schemas/Word", "maxLength": 2 }),
            json!(["ab"]),
            json!(["a", "abc"]),
        ),
        (
            json!({ "$ref": "#/components/schemas/Base/properties/a" }),
            json!([1]),
            json!(["a"]),
        ),
        (
            json!({ "allOf": [named("Base"), { "required": ["b"], "properties": { "a": { "minimum": 1 }, "b": {} } }] }),
            json!([{ "a": 1, "b": 0 }]),
            json!([{ "a": 1 }, { "b": 0 }, { "a": 0, "b": 0 }, { "a": 1.5, "b": 0 }]),
        ),
        (
            json!({ "allOf": [named("Base"), { "oneOf": [
                { "required": ["b"], "properties": { "b": {} } }, { "required": ["c"], "properties": { "c": {} } },
            ] }] }),
            json!([{ "a": 1, "b": 0 }, { "a": 1, "c": 0 }]),
            json!([{ "a": 1 }, { "b": 0 }, { "a": 1, "b": 0, "c": 0 }]),
        ),
        (
            json!({ "type": "object" }),
            json!([{ "any": 1 }]),
            json!([[]]),
        ),
        (
            json!({ "type": "integer", "minimum": 1, "exclusiveMinimum": true }),
            json!([2]),
            json!([1]),
        ),
        (
            json!({ "type": "integer", "format": "int32" }),
            json!([i32::MAX]),
            json!([1u64 << 31]),
        ),
        (
            json!({ "type": "integer", "minimum": 0, "maximum": u64::MAX }),
            json!([u64::MAX]),
            json!([-1]),
        ),
        (
            json!({ "type": "integer", "maximum": 1e20 }),
            json!([u64::MAX, -1]),
            json!([0.5]),
        ),
        (
            json!({ "type": "string", "enum": [1.5, true, "a"] }),
            json!(["1.5", "true", "a"]),
            json!([true]),
        ),
        (
            json!({ "enum": ["+1", "-1", "", "null", "no", "a: b", 7] }),
            json!(["+1", "", "null", "a: b", 7]),
            json!([null, 1, "7"]),
        ),
        (
            json!({ "type": "string", "example": 5, "default": [] }),
            json!(["a"]),
            json!([5]),
        ),
    ] {
        let imported = import_value(&schema, &components);
        assert!(imported.is_exact(), "{schema}: {}", imported.summary);
        assert_judges(&imported, &admitted, &refused);
    }
}

#[test]
fn these_are_loosened_and_say_so() {
    for (schema, admitted, description) in [
        (
            json!({ "type": "string", "format": "ipv4" }),
            json!(["x"]),
            "Format: ipv4.",
        ),
        (
            json!({ "type": "string", "pattern": "^(?!a)" }),
            json!(["b"]),
            "Must also meet `pattern: ^(?!a)`.",
        ),
        (
            json!({ "type": "string", "not": { "const": "a" } }),
            json!(["b"]),
            r#"Must also meet `not: {"const":"a"}`."#,
        ),
        (
            json!({ "patternProperties": { "^x": {} }, "additionalProperties": false }),
            json!([{ "x1": 1 }]),
            "patternProperties",
        ),
        (
            json!({ "prefixItems": [{ "type": "string" }], "items": { "type": "integer" } }),
            json!([["a", 1]]),
            "prefixItems",
        ),
        (
            json!({ "properties": { "a": {}, "b": {} }, "anyOf": [{ "required": ["a"] }, { "required": ["b"] }] }),
            json!([{ "b": 1 }]),
            "anyOf",
        ),
    ] {
        let imported = import_value(&schema, &json!({}));
        assert!(!imported.is_exact());
        assert_has(&imported.text, "  # Loosened `value`: ");
        assert_has(
            imported.input_schema()["properties"]["value"]["description"]
                .as_str()
                .unwrap(),
            description,
        );
        assert_judges(&imported, &admitted, &json!([true]));
    }
}

#[test]
fn one_of_stays_only_where_no_value_fits_two_branches() {
    let tagged =
        |tag: &str| json!({ "required": ["kind"], "properties": { "kind": { "const": tag } } });
    assert_has(
        &import_value(&json!({ "oneOf": [tagged("a"), tagged("b")] }), &json!({})).text,
        "oneOf:",
    );

    let overlapping = import_value(
        &json!({ "oneOf": [{ "type": "integer" }, { "type": "number" }] }),
        &json!({}),
    );
    assert_has(&overlapping.text, "value: { anyOf: [integer, number] }");
    assert_has(&overlapping.summary, "the branches of `oneOf` may overlap");
}

#[test]
fn a_union_of_constants_is_an_enum_with_a_legend() {
    let schema = json!({ "type": "integer", "oneOf": [{ "const": 1, "title": "LOW" }, { "const": 2, "title": "HIGH" }] });
    let published = import_value(&schema, &json!({})).input_schema()["properties"]["value"].clone();
    assert_eq!(
        published,
        json!({ "type": "integer", "enum": [1, 2], "description": "- 1: LOW\n- 2: HIGH" })
    );
}

#[test]
fn a_parent_that_lists_its_children_keeps_their_names() {
    let child = |name: &str| json!({ "allOf": [named("Pet"), { "required": [name], "properties": { name: {} } }] });
    let components = json!({
        "Pet": { "required": ["age"], "properties": { "age": { "type": "integer" } }, "oneOf": [named("Cat"), named("Dog")] },
        "Cat": child("purrs"),
        "Dog": child("barks"),
    });
    let imported = import_value(&named("Pet"), &components);
    assert_has(&imported.text, "Pet: { oneOf: [Cat, Dog] }");
    assert_judges(
        &imported,
        &json!([{ "age": 1, "barks": 1 }]),
        &json!([{ "barks": 1 }]),
    );
}

#[test]
fn every_kind_of_cycle_imports() {
    let tree =
        json!({ "A": { "properties": { "more": { "type": "array", "items": named("A") } } } });
    let imported = import_value(&named("A"), &tree);
    assert!(imported.is_exact());
    assert_judges(
        &imported,
        &json!([{ "more": [{ "more": [] }] }]),
        &json!([{ "more": [{ "more": 1 }] }]),
    );
    for components in [
        json!({ "A": named("A") }),
        json!({ "A": named("B"), "B": named("A") }),
        json!({ "A": { "allOf": [named("A")] } }),
        json!({ "A": { "anyOf": [named("B"), { "type": "object" }] }, "B": { "oneOf": [named("A"), { "type": "string" }] } }),
        json!({ "A": { "properties": { "a": { "allOf": [named("A"), { "maxProperties": 1 }] } } } }),
        json!({ "A": { "required": ["a"], "properties": { "a": named("A") } } }),
    ] {
        assert_judges(
            &import_value(&named("A"), &components),
            &json!([{ "a": { "a": {} } }]),
            &json!([]),
        );
    }
}

#[test]
fn long_chains_and_multiplying_unions_are_cut_short() {
    let chain = |link: &dyn Fn(Value) -> Value| -> Value {
        let links =
            (0..300).map(|index| (format!("T{index}"), link(named(&format!("T{}", index + 1)))));
        links
            .chain([("T300".to_owned(), json!({ "type": "object" }))])
            .collect()
    };
    for components in [
        chain(&|next| json!({ "properties": { "a": next } })),
        chain(&|next| json!({ "anyOf": [next, next, { "type": "object" }] })),
        chain(
            &|next| json!({ "allOf": [next], "anyOf": [{ "minProperties": 0 }, { "maxProperties": 9 }] }),
        ),
    ] {
        let imported = import_value(&named("T0"), &components);
        assert_has(&imported.summary, "so it is `any`");
        assert_judges(&imported, &json!([{}]), &json!([]));
    }
}

#[test]
fn odd_type_names_become_valid() {
    let names = ["string", "String", "Page«User»", "2fa", "a/b"];
    let components: Value = names
        .iter()
        .map(|name| (*name, json!({ "const": name })))
        .collect();
    let branches = ["string", "String", "Page%C2%ABUser%C2%BB", "2fa", "a~1b"].map(named);
    let imported = import_value(&json!({ "oneOf": branches }), &components);
    assert_has(
        &imported.text,
        "oneOf: [String_2, String, PageUser, Type2fa, AB]",
    );
    assert_judges(&imported, &json!(names), &json!(["other"]));
}

#[test]
fn text_arrives_unchanged() {
    for text in [
        "*/ \"# {} ```rust\nfn main() {}\n```",
        "a: b # c",
        "- x",
        "'\"\\",
        "a\n  b\n\n\tc",
        "a \nb",
        "null",
        "1.10",
        "\u{1b}[2J\u{85}\u{2028}\u{202e}.",
        "😀",
        "a\n---\nb",
        "<<",
        "a,b]",
    ] {
        let schema = json!({ "description": text, "properties": { text: { "const": text, "description": text } } });
        let imported = import_value(&schema, &json!({}));
        let published = &imported.input_schema()["properties"]["value"];
        assert_eq!(published["description"], text);
        assert_eq!(published["properties"][text]["const"], text);
        assert_eq!(published["properties"][text]["description"], text);
    }
}
