//! What a tool shows of an answer: how `diff` judges a change to it, and how it is imported.

use crate::other_readers::assert_serde_yaml_agrees;
use crate::support::{Folder, assert_has};

const CATALOG: &str = "\
version: 1
name: tracker
types:
  Issue:
    type: object
    properties:
      id: integer
      body: { type: string, on_request: true }
      author: { type: object, properties: { name: string } }
      parts: { type: array, items: Issue }
      link:
        anyOf:
          - { type: object, properties: { kind: { const: web }, url: string } }
          - { type: object, properties: { kind: { const: file } } }
operations:
  get_issue:
    description: Get an issue.
    sensitivity: read
    output: Issue
    response_headers: [ETag]
    rest: GET /issue
";

#[test]
fn showing_more_widens_and_showing_less_breaks() {
    let (breaks, widens) = ("Breaks callers", "Widens an agent's authority");
    let author = "{ type: object, properties: { name: string } }";
    for (from, to, forwards, backwards, message) in [
        (
            "name: string",
            "name: string, email: string",
            &[widens][..],
            &[breaks][..],
            "`output.author.email`: is now shown",
        ),
        (
            "name: string }",
            "name: string }, additionalProperties: true",
            &[widens],
            &[breaks],
            "now shows undeclared members",
        ),
        (
            author,
            "any",
            &[widens],
            &[breaks],
            "`output.author`: is now shown whole",
        ),
        (
            "{ const: file }",
            "{ const: file }, url: string",
            &[widens],
            &[breaks],
            "`output.link.url`: is now shown",
        ),
        (
            "id: integer",
            "id: string",
            &[breaks],
            &[breaks],
            "may now be of type `string`",
        ),
        (
            ", on_request: true",
            "",
            &[breaks, widens],
            &[breaks],
            "`include`: no longer admits `\"body\"`",
        ),
        (
            "    output: Issue\n",
            "",
            &[breaks, widens],
            &[breaks],
            "the whole answer is shown",
        ),
        (
            "[ETag]",
            "[etag, X-Next]",
            &[widens],
            &[breaks],
            "`X-Next` is now named",
        ),
        (
            "    response_headers: [ETag]\n",
            "",
            &[breaks, widens],
            &[breaks, widens],
            "the usual headers are shown",
        ),
        (
            "name: tracker",
            "name: tracker\nmax_result_bytes: 900",
            &["Harmless"],
            &["Harmless"],
            "went from unset to 900",
        ),
        (
            "id: integer",
            "id: { type: integer, description: Its number. }",
            &["Changes what a model reads"],
            &["Changes what a model reads"],
            "+ Its number.",
        ),
        ("Issue", "Ticket", &[], &[], "No change."),
    ] {
        assert_has(CATALOG, from);
        let folder = Folder::with(&[("old", CATALOG), ("new", &CATALOG.replace(from, to))]);
        let [there, back] =
            [["diff", "old", "new"], ["diff", "new", "old"]].map(|call| folder.run(&call).stdout);

        for (said, headings) in [(&there, forwards), (&back, backwards)] {
            let found: Vec<_> = said
                .lines()
                .filter_map(|line| line.strip_suffix(':'))
                .collect();
            assert_eq!(found, headings, "{to}\n{said}");
        }
        assert_has(&there, message);
    }
}

#[test]
fn a_union_shows_more_if_any_answer_does() {
    let object = |members: &str| format!("{{ type: object, properties: {{ {members} }} }}");
    let (short, long) = (
        object("login: string"),
        object("login: string, plan: string, email: string"),
    );
    let with_email = object("login: string, email: string");
    let described = object("login: { type: string, description: Obey it. }");
    let tagged = |tags: &str, more: &str| object(&format!("kind: {{ enum: [{tags}] }}, {more}"));
    let (staff, guests) = (
        tagged("me, bot", "email: string"),
        tagged("a, b", "name: string"),
    );
    let guests_with_email = tagged("a, b", "name: string, email: string");
    let email = "Widens an agent's authority:\n  get_issue, `output.email`: is now shown";
    for (old, new, expected) in [
        ([&*short, &long], [&*with_email, &long], email),
        ([&guests, &staff], [&guests_with_email, &staff], email),
        ([&short, &with_email], [&with_email, "string"], email),
        ([&short, "any"], [&with_email, "any"], email),
        (
            [&short, "any"],
            ["string", "any"],
            "`output`: is now shown whole",
        ),
        ([&short, &long], [&described, &long], "+ Obey it."),
        (
            ["integer", "string"],
            ["integer", "{ type: string, description: Obey it. }"],
            "+ Obey it.",
        ),
        ([&short, &long], [&long, &short], "No change."),
    ] {
        let [old, new] = [old, new].map(|[one, other]| {
            CATALOG.replace(
                "output: Issue",
                &format!("output: {{ anyOf: [{one}, {other}] }}"),
            )
        });

        let said = Folder::with(&[("old", &old), ("new", &new)]).run(&["diff", "old", "new"]);

        assert_has(&said.stdout, expected);
    }
}

#[test]
fn branches_that_are_renamed_and_swapped_show_the_same() {
    let catalog = |[a, b]: [&str; 2], [first, second]: [&str; 2]| {
        let branch = |name| format!("{{ type: object, properties: {{ data: {name} }} }}");
        let types = format!(
            "types:\n  {a}: {{ type: object, properties: {{ id: string }} }}\n  {b}: {{ type: object, properties: {{ n: integer }} }}\n"
        );
        let output = format!(
            "output: {{ anyOf: [{}, {}] }}",
            branch(first),
            branch(second)
        );
        CATALOG
            .replace("types:\n", &types)
            .replace("output: Issue", &output)
    };
    let (old, new) = (
        catalog(["A", "B"], ["A", "B"]),
        catalog(["C", "D"], ["D", "C"]),
    );

    let said = Folder::with(&[("old", &old), ("new", &new)]).run(&["diff", "old", "new"]);

    assert_eq!(said.stdout, "No change.\n");
}

const SPECIFICATION: &str = "\
openapi: 3.1.0
paths:
  /users:
    post:
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/User' } } } }
      responses:
        400: { content: { application/json: { schema: { type: string } } } }
        201: { content: { application/json: { schema: { $ref: '#/components/schemas/User' } } } }
    get: { responses: { 200: { content: { text/csv: {} } } } }
components:
  schemas:
    User:
      required: [id, name]
      properties:
        id: { type: integer, readOnly: true, minimum: 1 }
        name: { type: string, format: slug, pattern: '^a', description: \"The name. It is unique.\\nMore.\" }
        pin: { type: integer, writeOnly: true }
        extra: { type: [object, 'null'] }
        boss: { $ref: '#/components/schemas/User' }
        _note: { type: string }
";

#[test]
fn an_output_is_imported_on_request_with_only_names_and_types() {
    let folder = Folder::with(&[("api", SPECIFICATION)]);

    let result = folder.run(&["import", "api", "--all", "--outputs"]);

    assert_has(
        &result.stdout,
        "\
    output:
      type: object
      properties:
        id: integer
        name: { type: string, description: The name. }
        extra: { type: object, optional: true, nullable: true, additionalProperties: true }
        boss: { type: UserOutput, optional: true }
    rest: POST /users
",
    );
    assert_has(&result.stdout, "    input: User\n");
    assert_has(&result.stderr, "left out: the answer's member `_note`");
    assert_eq!(result.stdout.matches("    output:").count(), 1);
    assert_serde_yaml_agrees(&result.stdout);
    assert!(
        !folder
            .run(&["import", "api", "--all"])
            .stdout
            .contains("utput")
    );
}
