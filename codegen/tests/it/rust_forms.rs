//! What the checker says of catalogs whose Rust or whose requests could not work, and how the Rust grows.

use toolroute_codegen::__private::{load_text, rust, tools_json};

use crate::process;

fn catalog(types: &str, input: &str, more: &str) -> String {
    format!(
        "version: 1\nname: t\ntypes: {{ {types} }}\noperations:\n  run: {{ description: Runs., sensitivity: write, input: {{ {input} }}, rest: POST /run, {more} }}"
    )
}

#[test]
fn a_rust_type_that_generated_code_could_not_name_is_refused() {
    for (types, input, text) in [
        (
            "Id: { type: string, rust: Id }",
            "id: Id",
            "as in `crate::Id`",
        ),
        (
            "Id: { type: string, rust: super::Id }",
            "id: Id",
            "as in `crate::Id`",
        ),
        (
            "Id: { type: string, rust: 'u8; fn main() {}' }",
            "id: Id",
            "`rust` is the path of a type",
        ),
        (
            "",
            "id: { type: string, rust: uuid::Uuid }",
            "`rust` belongs to a named type",
        ),
    ] {
        let (report, output) = process(&catalog(types, input, ""));

        assert!(output.is_none() && report.contains(text), "{report}");
    }
}

#[test]
fn a_row_of_types_that_rustc_could_not_follow_is_refused() {
    let row = |length: usize| {
        let link = |index| {
            format!(
                "T{index}: {{ type: object, properties: {{ next: {{ type: array, items: T{}, optional: true }} }} }}, ",
                index + 1
            )
        };
        let types = String::from_iter((0..length).map(link));
        process(&catalog(
            &format!("{types}T{length}: string"),
            "first: T0",
            "",
        ))
    };

    assert!(row(10).1.is_some());
    assert!(
        row(27).0.contains("a longer row than rustc can follow"),
        "{}",
        row(27).0
    );
}

#[test]
fn a_value_that_its_place_cannot_carry_is_named() {
    for (argument, text) in [
        (
            "{ type: array, items: string, default: [all], in: query }",
            "`x` admits `[]`, which the query",
        ),
        (
            "{ type: array, items: string, default: [all], in: header }",
            "`x` admits `[]`, which the header",
        ),
        (
            "{ type: string, nullable: true, default: a, in: query }",
            "`x` admits null",
        ),
        (
            "{ type: array, items: { type: integer, nullable: true }, style: deepObject, in: query }",
            "null as an item",
        ),
        (
            "{ type: array, items: string, default: [all], minItems: 1, in: query }",
            "",
        ),
        ("{ type: array, items: string, default: [all] }", ""),
        (
            "{ type: array, items: string, optional: true, nullable: true, in: query }",
            "",
        ),
    ] {
        let (report, output) = process(&catalog("", &format!("x: {argument}"), ""));

        assert!(output.is_some() && report.contains(text), "{report}");
        assert_eq!(report.is_empty(), text.is_empty(), "{report}");
    }
}

#[test]
fn a_condition_can_count_the_members_of_a_map() {
    let input = "m: { type: object, additionalProperties: string }";
    let approval = "approval: { when: { m: { minProperties: 1 } } }";

    let (report, output) = process(&catalog("", input, approval));

    assert!(output.is_some(), "{report}");
}

#[test]
fn branches_that_a_clients_validator_cannot_tell_apart_are_published_as_any_of() {
    let published = |branches: &str| {
        let text = catalog("", &format!("x: {{ oneOf: [{branches}] }}"), "");
        tools_json(&load_text("", &text).catalog.unwrap())
    };

    assert!(published("{ enum: [a, b] }, bytes").contains("anyOf"));
    assert!(published("integer, bytes").contains("oneOf"));
}

#[test]
fn a_struct_is_documented_with_its_route_bounds_and_defaults() {
    let text = catalog(
        "",
        "limit: { type: integer, maximum: 100, default: 20 }",
        "",
    );

    let source = rust(&load_text("", &text).catalog.unwrap());

    for line in ["/// `POST /run`", "/// `maximum: 100`, `default: 20`"] {
        assert!(source.contains(line), "{source}");
    }
}

#[test]
fn the_rust_grows_in_step_with_the_operations_on_one_route() {
    let bytes = |count: usize| {
        let operation = |index| {
            format!(
                "  op{index}: {{ description: Runs., sensitivity: write, input: {{ method: {{ fixed: m{index} }} }}, rest: POST /rpc }}\n"
            )
        };
        let operations = String::from_iter((0..count).map(operation));
        let text = format!("version: 1\nname: t\noperations:\n{operations}");
        rust(&load_text("", &text).catalog.unwrap()).len()
    };

    assert!(bytes(800) < bytes(200) * 42 / 10);
}
