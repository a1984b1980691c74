//! What a tool shows of an answer: how `diff` judges a change to it, and how it is imported.

use crate::other_readers::assert_serde_yaml_agrees;
use crate::support::{Folder, Run, assert_has};

const REVIEW: &str = "May break or widen, so review it";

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
            &[widens, REVIEW],
            &[breaks, REVIEW],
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
            "went from unset to `900`",
        ),
        (
            "id: integer",
            "id: { type: integer, description: Its number. }",
            &["Changes what a model reads"],
            &["Changes what a model reads"],
            "+ Its number.",
        ),
        (
            "id: integer",
            "id: { type: integer, nullable: true }",
            &[breaks],
            &[breaks],
            "may now be of type `null`",
        ),
        (
            "output: Issue",
            "output: { anyOf: [Issue] }",
            &[breaks],
            &[breaks],
            "is now under `result`",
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
        (
            [&short, &with_email],
            [&with_email, "string"],
            "may now be of type `string`",
        ),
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
        ([&short, &long], [&long, &short], REVIEW),
        ([&short, "string"], ["string", &short], "No change."),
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
fn branches_that_are_renamed_show_the_same_unless_they_are_swapped() {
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
    let folder = Folder::with(&[
        ("old", &catalog(["A", "B"], ["A", "B"])),
        ("renamed", &catalog(["C", "D"], ["C", "D"])),
        ("swapped", &catalog(["C", "D"], ["D", "C"])),
    ]);

    let [renamed, swapped] =
        ["renamed", "swapped"].map(|new| folder.run(&["diff", "old", new]).stdout);

    assert_eq!(renamed, "No change.\n");
    // The shaper looks one level deep, so it always takes the first of these two.
    assert_has(&swapped, "`output.data.n`: is now shown");
}

/// What `diff` says of an output whose items change, with a gate for `widening` alone.
fn diff_of_items(old: &str, new: &str) -> Run {
    let [old, new] = [old, new].map(|items| {
        CATALOG.replace(
            "output: Issue",
            &format!("output: {{ type: array, items: {items} }}"),
        )
    });
    Folder::with(&[("old", &old), ("new", &new)]).run(&[
        "diff",
        "old",
        "new",
        "--fail-on",
        "widening",
    ])
}

#[test]
fn a_change_to_which_branch_an_answer_takes_fails_as_widening() {
    let object = |members: &str| format!("{{ type: object, properties: {{ {members} }} }}");
    let union = |branches: &[&str]| format!("{{ oneOf: [{}] }}", branches.join(", "));
    let public = object("kind: { const: public }, body: string");
    let (name, ssn) = (
        object("id: string, name: string"),
        object("id: string, ssn: string"),
    );
    for (old, new) in [
        (union(&[&public]), public.clone()),
        (
            union(&[&public]),
            union(&[&public.replace("const: public", "enum: [public, open]")]),
        ),
        (union(&[&name, &ssn]), union(&[&ssn, &name])),
        (
            union(&[&name, &ssn]),
            union(&[
                &name.replace("name: string", "name: { type: string, optional: true }"),
                &ssn,
            ]),
        ),
        (
            "{ enum: [{ id: 1 }] }".to_owned(),
            "{ enum: [{ id: 1 }, { ssn: 1 }] }".to_owned(),
        ),
    ] {
        let result = diff_of_items(&old, &new);

        assert_eq!(result.code, 1, "{new}");
        assert_has(&result.stdout, "`output[]`: the alternatives changed");
    }
}

#[test]
fn merging_branches_shows_no_new_member_though_one_answer_may_now_show_both() {
    let object = |members: &str| format!("{{ type: object, properties: {{ {members} }} }}");
    let (cat, dog, both) = (
        object("cat: string"),
        object("dog: string"),
        object("cat: string, dog: string"),
    );
    let inside = |pet: &str, more: &str| object(&format!("pet: {pet}, {more}"));
    for (one, other, merged) in [
        (cat.clone(), dog.clone(), both.clone()),
        (
            inside(&cat, "a: string"),
            inside(&dog, "b: string"),
            inside(&both, "a: string, b: string"),
        ),
    ] {
        let result = diff_of_items(&format!("{{ anyOf: [{one}, {other}] }}"), &merged);

        assert_eq!(
            result.stdout,
            format!(
                "{REVIEW}:\n  get_issue, `output[]`: the alternatives changed, so an answer may be shown through another\n"
            )
        );
    }
}

/// Ranking each branch against every other would pass the limit, and leave later ones unreported.
#[test]
fn each_branch_of_a_large_union_is_compared_with_the_one_that_has_its_tag() {
    let union = |more: &dyn Fn(usize) -> String| {
        let branch = |tag| {
            format!(
                "{{ type: object, properties: {{ by: {{ const: t{tag} }}, {} }} }}",
                more(tag)
            )
        };
        format!(
            "{{ oneOf: [{}] }}",
            Vec::from_iter((0..1000).map(branch)).join(", ")
        )
    };

    let result = diff_of_items(
        &union(&|_| String::new()),
        &union(&|tag| format!("m{tag}: string")),
    );

    assert_eq!(result.stdout.matches("is now shown").count(), 1000);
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
