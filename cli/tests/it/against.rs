//! `check --against`: what a specification no longer admits, or now requires.

use serde_json::{Value, json};

use crate::support::{Folder, Run, assert_has, workspace};

const SPECIFICATION: &str = "\
openapi: 3.1.0
servers: [{ url: /v1 }]
paths:
  /notes:
    get:
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100 } }
        - { name: tags, in: query, schema: { type: array, items: { type: string } } }
        - { name: archived, in: query, schema: { type: boolean } }
        - { name: X-Locale, in: header, schema: { type: string } }
  /notes/{note}:
    patch:
      parameters: [{ name: note, in: path, required: true, schema: { type: string } }]
      requestBody:
        content:
          application/json: { schema: { $ref: '#/components/schemas/Change' } }
components:
  schemas:
    Change:
      type: object
      required: [title]
      properties:
        title: { type: string, maxLength: 80 }
        colour: { type: [string, 'null'], enum: [red, green, null] }
        code: { type: string, pattern: '^[a-z]+$' }
        owner: { type: object, properties: { name: { type: string } } }
";

const CATALOG: &str = "\
version: 1
name: notes
operations:
  list_notes:
    description: List the notes.
    sensitivity: read
    input:
      limit: { type: integer, minimum: 1, maximum: 100, optional: true }
      tags: { type: array, items: string, optional: true }
      locale: { type: string, in: header, wire: x-locale, optional: true }
    rest: GET /v1/notes
  change_note:
    description: Change a note.
    sensitivity: write
    input:
      id: string
      title: { type: string, maxLength: 80 }
      colour: { enum: [red, green], nullable: true, optional: true }
      code: { type: string, pattern: '^[a-z]+$', optional: true }
      owner: { type: object, properties: { name: string }, optional: true }
    rest: PATCH /v1/notes/{id}
";

fn check(catalog: &str, specification: &str, options: &[&str]) -> Run {
    Folder::with(&[("catalog.yaml", catalog), ("api", specification)])
        .run(&[&["check", "--against", "api"], options].concat())
}

#[track_caller]
fn changed(text: &str, from: &str, to: &str) -> String {
    assert_has(text, from);
    text.replace(from, to)
}

#[test]
fn each_change_that_refuses_a_call_is_found_by_name() {
    let required_query =
        "parameters:\n        - { name: q, in: query, required: true }\n        - { name: limit";
    for (from, to, finding) in [
        (
            "  /notes:",
            "  /note:",
            "list_notes: `GET /v1/notes` is not in the specification; the nearest is `GET /v1/note`",
        ),
        (
            "patch:",
            "put:",
            "change_note: `PATCH /v1/notes/{id}` is not in the specification",
        ),
        (
            "url: /v1",
            "url: /v2",
            "`GET /v1/notes` is not in the specification",
        ),
        (
            "name: limit",
            "name: limits",
            "list_notes, `limit`: was removed from the query; the nearest is `limits`",
        ),
        (
            "limit, in: query",
            "limit, in: header",
            "`limit`: was removed from the query",
        ),
        (
            "limit, in: query",
            "limit, required: true, in: query",
            "`limit`: is now required",
        ),
        (
            "parameters:\n        - { name: limit",
            required_query,
            "`q`: is new in the query, and required",
        ),
        (
            "maximum: 100",
            "maximum: 50",
            "`limit`: `maximum` went from 100 to 50",
        ),
        (
            "tags, in: query",
            "tags, explode: false, in: query",
            "`tags`: is now sent with `style: form` and `explode: false`",
        ),
        (
            "items: { type: string }",
            "items: { type: integer }",
            "`tags[]`: the type went from `string` to `integer`",
        ),
        (
            "X-Locale",
            "X-Language",
            "`locale`: was removed from the header",
        ),
        (
            "true, schema: { type: string }",
            "true, schema: { type: integer }",
            "`id`: the type went from `string` to `integer`",
        ),
        (
            "application/json",
            "application/x-www-form-urlencoded",
            "the body went from `application/json` to",
        ),
        (
            "        colour:",
            "        color:",
            "change_note, `colour`: was removed",
        ),
        (
            "required: [title]",
            "required: [title, code]",
            "`code`: is now required",
        ),
        (
            "required: [title]",
            "required: [title, due]",
            "`due`: is new, and required",
        ),
        (
            "maxLength: 80",
            "maxLength: 40",
            "`title`: `maxLength` went from 80 to 40",
        ),
        (
            "red, green, null",
            "red, null",
            "`colour`: no longer admits `\"green\"`",
        ),
        (
            "[string, 'null']",
            "string",
            "`colour`: no longer admits null",
        ),
        ("[a-z]+", "[0-9]+", "`code`: `pattern` changed"),
        (
            "{ name: { type",
            "{ login: { type",
            "`owner.name`: was removed",
        ),
        (
            "title: { type: string,",
            "title: { readOnly: true, type: string,",
            "`title`: was removed",
        ),
    ] {
        let result = check(CATALOG, &changed(SPECIFICATION, from, to), &[]);

        assert_has(&result.stdout, finding);
        assert_eq!(result.code, 1, "{}", result.stdout);
    }
}

#[test]
fn a_catalog_that_was_narrowed_and_reworded_gets_no_finding() {
    for (from, to) in [
        ("List the notes.", "Find notes."),
        ("list_notes", "search"),
        ("GET /v1/notes", "GET /notes"),
        (
            "      tags: { type: array, items: string, optional: true }\n",
            "",
        ),
        (
            "tags: { type: array, items: string, optional: true }",
            "tag: { type: string, wire: tags }",
        ),
        ("maximum: 100, optional: true", "maximum: 20, default: 10"),
        (
            "{ type: integer, minimum: 1, maximum: 100, optional: true }",
            "{ fixed: '25' }",
        ),
        (
            "      limit:",
            "      archived: { fixed: false }\n      limit:",
        ),
        ("id: string", "id: integer"),
        (
            "id: string",
            "id: { type: string, format: uuid, private: true }",
        ),
        ("id: string", "id: { enum: [1, 2] }"),
        (
            "title: { type: string, maxLength: 80 }",
            "heading: { type: string, maxLength: 9, wire: title }",
        ),
        (
            "title: { type: string, maxLength: 80 }",
            "title: { type: string, format: uuid }",
        ),
        (
            "title: { type: string, maxLength: 80 }",
            "title: { type: string, maxLength: 80, default: Untitled }",
        ),
        (
            "title: { type: string, maxLength: 80 }",
            "title: { fixed: Untitled }",
        ),
        (
            "{ enum: [red, green], nullable: true, optional: true }",
            "{ const: red }",
        ),
        ("^[a-z]+$", "^[a-c]{3}$"),
        (
            "sensitivity: write",
            "sensitivity: write\n    idempotency: key",
        ),
    ] {
        let result = check(&changed(CATALOG, from, to), SPECIFICATION, &[]);

        assert_eq!(result.code, 0, "{to}\n{}{}", result.stdout, result.stderr);
        assert_has(
            &result.stdout,
            "checked 2 operations against api: 0 findings",
        );
    }
}

#[test]
fn what_the_catalog_does_not_use_may_change() {
    for (from, to) in [
        (
            "archived, in: query, schema: { type: boolean }",
            "deleted, in: query, schema: { type: integer }",
        ),
        (
            "paths:",
            "paths:\n  /other: { get: { parameters: [{ $ref: missing.yaml }] } }",
        ),
        ("maxLength: 80", "maxLength: 200"),
        ("red, green", "red, green, blue"),
        ("required: [title]", "required: []"),
        (
            "          application/json:",
            "          application/xml: {}\n          application/json:",
        ),
    ] {
        let result = check(CATALOG, &changed(SPECIFICATION, from, to), &[]);

        assert_eq!(
            result.stdout,
            "checked 2 operations against api: 0 findings, 0 unchecked\n"
        );
        assert_eq!(result.code, 0);
    }
}

#[test]
fn a_fixed_value_is_judged_too() {
    let catalog = changed(
        CATALOG,
        "      limit:",
        "      archived: { fixed: never }\n      limit:",
    );

    assert_has(
        &check(&catalog, SPECIFICATION, &[]).stdout,
        "`archived`: no longer admits `\"never\"`",
    );
}

#[test]
fn what_cannot_be_judged_is_listed_and_does_not_fail() {
    for (catalog, specification, entry) in [
        (
            changed(CATALOG, "^[a-z]+$", "^[a-c]+$"),
            SPECIFICATION.to_owned(),
            "`code`: `pattern` changed",
        ),
        (
            CATALOG.to_owned(),
            changed(
                SPECIFICATION,
                "{ type: string, maxLength: 80 }",
                "{ $ref: gone.yaml }",
            ),
            "cannot be read",
        ),
        (
            changed(CATALOG, "      id: string\n", "").replace("{id}", "latest"),
            SPECIFICATION.to_owned(),
            "may be a case of `PATCH /notes/{note}`",
        ),
    ] {
        let result = check(&catalog, &specification, &[]);

        assert_has(
            result
                .stdout
                .split_once("Unchecked:\n")
                .expect(&result.stdout)
                .1,
            entry,
        );
        assert_eq!(result.code, 0, "{}", result.stdout);
    }
}

#[test]
fn json_has_the_findings_and_a_faulty_specification_fails() {
    let as_json = |specification: &str| {
        let result = check(CATALOG, specification, &["--format", "json"]);
        assert_eq!((result.code, result.stderr.as_str()), (1, ""));
        serde_json::from_str::<Value>(&result.stdout).unwrap()
    };

    assert_eq!(
        as_json(&changed(SPECIFICATION, "        colour:", "        color:"))["against"],
        json!({ "findings": [{ "subject": "change_note", "argument": "colour", "message": "was removed" }], "unchecked": [] })
    );
    assert_eq!(as_json("<html>")["diagnostics"][0]["file"], "api");
}

#[test]
fn the_tracker_agrees_with_what_utoipa_writes_until_a_field_is_renamed() {
    let read =
        |name| std::fs::read_to_string(workspace().join("guides/tracker").join(name)).unwrap();
    let included = read("long.yaml")
        .split_once("operations:\n")
        .unwrap()
        .1
        .to_owned();
    let catalog = read("catalog.yaml")
        .replace("include: [long.yaml]\n", "")
        .replace("\nceremonies:", &(included + "\nceremonies:"));
    let specification = tracker::openapi().to_json().unwrap();
    let except = ["--except", "get_invoice"];

    let agreeing = check(&catalog, &specification, &except);
    let renamed = check(
        &catalog,
        &changed(&specification, "\"priority\"", "\"urgency\""),
        &except,
    );
    let undocumented = check(&catalog, &specification, &[]);

    assert_eq!(
        agreeing.stdout,
        "Unchecked:\n  stream_issues, `output`: cannot be compared: the specification describes no 2xx answer's body\n\n\
         checked 14 operations against api: 0 findings, 1 unchecked\n"
    );
    assert_eq!([agreeing.code, renamed.code, undocumented.code], [0, 1, 1]);
    assert_has(&renamed.stdout, "update_issue, `priority`: was removed");
    assert_has(
        &renamed.stdout,
        "get_issue, `output.priority`: is not in the answer",
    );
    assert_has(
        &undocumented.stdout,
        "get_invoice: `GET /api/v1/billing/invoices/{number}` is not in",
    );
}

#[test]
fn an_exception_that_names_nothing_is_a_wrong_call() {
    let result = check(CATALOG, SPECIFICATION, &["--except", "list_note"]);

    assert_eq!(result.code, 2);
    assert_has(&result.stderr, "did you mean `list_notes`?");
}

fn check_post(input: &str, request_body: &str) -> Run {
    let catalog = format!(
        "version: 1\nname: a\noperations:\n  a: {{ description: A., sensitivity: write, rest: POST /a, input: {input} }}"
    );
    let operation = format!("{{ post: {{ requestBody: {request_body} }} }}");
    check(
        &catalog,
        &format!("openapi: 3.1.0\npaths: {{ /a: {operation} }}"),
        &[],
    )
}

#[test]
fn a_required_body_is_missed_even_if_each_of_its_fields_is_optional() {
    let content = "{ application/json: { schema: { properties: { a: { type: string } } } } }";
    let [required, optional] = [true, false].map(|is_required| {
        check_post(
            "{}",
            &format!("{{ required: {is_required}, content: {content} }}"),
        )
    });

    assert_has(&required.stdout, "a body is now required");
    assert_eq!((required.code, optional.code), (1, 0));
}

#[test]
fn one_object_may_serve_several_branches_of_a_tagged_union() {
    let branch = |tag, text| {
        format!(
            "{{ required: [kind], properties: {{ kind: {{ const: {tag} }}, text: {{ type: {text} }} }} }}"
        )
    };
    let [agreeing, drifted] = ["string", "integer"].map(|text| {
        let schema = format!(
            "{{ oneOf: [{}, {}] }}",
            branch("a", "string"),
            branch("b", text)
        );
        check_post(
            "{ kind: { enum: [a, b] }, text: string }",
            &format!("{{ content: {{ application/json: {{ schema: {schema} }} }} }}"),
        )
    });

    assert_eq!(agreeing.code, 0, "{agreeing:?}");
    assert_has(
        &drifted.stdout,
        "`text`: the type went from `string` to `integer`",
    );
}
