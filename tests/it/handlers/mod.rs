//! The handler check finds each drift by name, and raises no false alarm.

mod agreeing;
mod drifts;
mod extractors;
mod mutations;
mod start_up;
mod unchecked;

use toolroute::handlers::Finding;
use toolroute_codegen::__private::load_text;

/// Asserts that the findings are exactly the expected ones.
#[track_caller]
fn assert_findings<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    expected: &[(&str, &str, &str)],
) {
    let mut unexpected: Vec<_> = findings.collect();
    let mut missing = Vec::new();
    for row @ &(operation, argument, text) in expected {
        let position = unexpected.iter().position(|finding| {
            finding.operation() == operation
                && finding.argument().unwrap_or_default() == argument
                && finding.to_string().contains(text)
        });
        match position {
            Some(position) => drop(unexpected.remove(position)),
            None => missing.push(row),
        }
    }
    assert!(
        missing.is_empty() && unexpected.is_empty(),
        "missing: {missing:#?}\nunexpected: {unexpected:#?}"
    );
}

fn drift(operation: &str) -> String {
    let mismatches = drifts::catalog::check_handlers().unwrap_err();
    let finding = mismatches
        .iter()
        .find(|finding| finding.operation() == operation);
    finding.unwrap().to_string()
}

#[test]
fn each_drift_is_found_by_name_and_nothing_else_is() {
    let mismatches = drifts::catalog::check_handlers().unwrap_err();

    assert_findings(mismatches.iter(), drifts::EXPECTED);
}

#[test]
fn handlers_that_agree_have_no_finding() {
    let checked = agreeing::catalog::check_handlers().unwrap();

    assert_findings(checked.unchecked().iter(), &[]);
    assert_eq!(checked.passed().len(), agreeing::catalog::OPERATIONS.len());
}

#[test]
fn what_cannot_be_judged_neither_fails_nor_passes() {
    let checked = unchecked::catalog::check_handlers().unwrap();

    assert_findings(checked.unchecked().iter(), unchecked::EXPECTED);
    assert_eq!(checked.passed(), [""; 0]);
}

#[test]
fn a_message_names_the_handler_and_gives_the_line_to_write() {
    snapbox::assert_data_eq!(
        drift("renamed_optional_field"),
        "\
`renamed_optional_field`: the handler ignores `title`, so a call would complete without it
handler: `handler` at [..]drifts.rs:[..], which takes `Json<Body>`
help: did you mean its field `titel`? Then write under `input`:
    title: { type: string, optional: true, wire: titel }
help: if something else reads it, such as middleware, add `unchecked: { title: REASON }` to the operation"
    );
}

#[test]
fn a_renamed_required_field_is_one_finding_that_offers_wire_first() {
    snapbox::assert_data_eq!(
        drift("renamed_required_field"),
        "\
`renamed_required_field`: the handler requires `name` in the body, and has no field for `title`, which the catalog sends
handler: `handler` at [..]drifts.rs:[..], which takes `Json<Body>`
help: if the field was renamed, write under `input`:
    title: { type: string, wire: name }
help: if `name` is another value, remove `title` and add under `input`:
    name: string"
    );
}

#[test]
fn an_operation_without_input_is_given_a_block_that_is_a_valid_catalog() {
    let message = drift("no_input_yet");

    let block = &message[message.find("    input:").unwrap()..];
    assert_eq!(
        block,
        "    input:
      id: string
      notify: { type: boolean, optional: true, in: query }
      title: string
      kind: { type: string, optional: true, enum: [bug, task] }
      due: { type: string, optional: true, format: date }
      lines:
        type: array
        items:
          type: object
          properties:
            sku: { type: string, format: uuid }
            quantity: { type: integer, minimum: 0, maximum: 255 }
            price: number
            gift: { type: boolean, optional: true }
      labels: { type: object, additionalProperties: string }
      parent: { type: any, optional: true }"
    );
    let head = "version: 1\nname: a\noperations:\n  a:\n    description: A.\n    sensitivity: write\n    rest: POST /a/{id}";
    assert_eq!(
        load_text("", &format!("{head}\n{block}"))
            .report
            .render(false),
        ""
    );
}

#[test]
fn optional_fields_that_are_not_exposed_are_offered() {
    let checked = agreeing::catalog::check_handlers().unwrap().to_string();

    assert!(
        checked.contains("text: { type: string, optional: true }"),
        "{checked}"
    );
}
