//! The handler check finds each drift by name, and raises no false alarm.

#[macro_use]
mod recheck;

mod advice;
mod agreeing;
mod answers;
mod draft;
mod drifts;
mod extractors;
mod growth;
mod mutations;
mod start_up;
mod unchecked;

use toolroute::handlers::Finding;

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
fn without_json_schema_the_block_is_written_from_what_deserialize_asks_for() {
    let mismatches = drifts::catalog::check_handlers().unwrap_err();

    let block = "
    input:
      id: string
      notify: { type: boolean, optional: true, in: query }
      title: string
      kind: { type: string, enum: [bug, task], optional: true }
      due: { type: string, format: date, optional: true }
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
    rest: POST /no_input_yet/{id}
";
    assert!(mismatches.draft().unwrap().contains(block), "{mismatches}");
}

#[test]
fn optional_fields_that_are_not_exposed_are_offered() {
    let checked = agreeing::catalog::check_handlers().unwrap().to_string();

    assert!(
        checked.contains("text: { type: string, optional: true }"),
        "{checked}"
    );
}
