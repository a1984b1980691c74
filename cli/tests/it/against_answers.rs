//! `check --against`: where an `output` disagrees with the specification's 2xx responses.

use serde_json::Value;

use crate::support::Folder;

const COMPONENTS: &str = "\
components:
  schemas:
    Book:
      type: object
      required: [id, title, shelf, price, dueDate]
      properties:
        id: { type: integer, format: int64, minimum: 0 }
        title: { type: string, maxLength: 200 }
        subtitle: { type: [string, 'null'] }
        shelf: { type: string, nullable: true }
        price: { type: number }
        dueDate: { type: string, format: date }
        tags: { type: array, items: { type: string } }
        condition: { enum: [new, used] }
        password: { type: string }
        cost: { type: integer, writeOnly: true }
    Stock:
      allOf: [{ $ref: '#/components/schemas/Book' }, { required: [copies], properties: { copies: { type: integer } } }]
    Deal:
      oneOf:
        - { required: [kind, days], properties: { kind: { enum: [loan] }, days: { type: integer } } }
        - { required: [kind, cents], properties: { kind: { enum: [sale] }, cents: { type: integer } } }
    Tree:
      required: [name, below]
      properties: { name: { type: string }, below: { type: array, items: { $ref: '#/components/schemas/Tree' } } }
";

const TYPES: &str = "\
types:
  Titled: { type: object, properties: { id: integer, title: string } }
  Loan: { type: object, properties: { kind: { const: loan }, days: integer } }
  Tree: { type: object, properties: { name: string, below: { type: array, items: Tree } } }
  Counted: { type: object, properties: { below: { type: array, items: { type: object, properties: { name: integer } } } } }
";

const BOOK: &str = "{ $ref: '#/components/schemas/Book' }";
const STOCK: &str = "{ $ref: '#/components/schemas/Stock' }";
const DEAL: &str = "{ $ref: '#/components/schemas/Deal' }";
const TREE: &str = "{ $ref: '#/components/schemas/Tree' }";
const ENVELOPE: &str =
    "{ required: [data], properties: { data: { $ref: '#/components/schemas/Book' } } }";
const PAGE: &str =
    "{ properties: { items: { type: array, items: { $ref: '#/components/schemas/Book' } } } }";
const BOOKS: &str = "{ type: array, items: { $ref: '#/components/schemas/Book' } }";
const COUNTS: &str = "{ type: object, additionalProperties: { type: integer } }";

fn json(schema: &str) -> String {
    format!("{{ content: {{ application/json: {{ schema: {schema} }} }} }}")
}

/// The findings and the unchecked parts, each as `member: message`. An `output` with a colon first is a list of members.
fn compare(output: &str, responses: &str) -> [Vec<String>; 2] {
    let output = match output.starts_with('{') || !output.contains(':') {
        true => output.to_owned(),
        false => format!("{{ type: object, properties: {{ {output} }} }}"),
    };
    let catalog = format!(
        "version: 1\nname: a\n{TYPES}operations:\n  a: {{ description: A., sensitivity: read, rest: GET /a, output: {output} }}"
    );
    let specification = format!(
        "openapi: 3.1.0\n{COMPONENTS}paths: {{ /a: {{ get: {{ responses: {{ {responses} }} }} }} }}"
    );
    let folder = Folder::with(&[("catalog.yaml", &catalog), ("api", &specification)]);
    let run = folder.run(&["check", "--against", "api", "--format", "json"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let lists = ["findings", "unchecked"].map(|list| {
        let entries = report["against"][list]
            .as_array()
            .expect(&run.stdout)
            .iter();
        Vec::from_iter(entries.map(|own| {
            format!(
                "{}: {}",
                own["argument"].as_str().unwrap(),
                own["message"].as_str().unwrap()
            )
        }))
    });
    assert_eq!(run.code, i32::from(!lists[0].is_empty()));
    lists
}

#[test]
#[rustfmt::skip]
fn each_drift_of_an_answer_is_found_by_name() {
    for (output, schema, expected) in [
        ("titel: string", BOOK, "output.titel: is not in the answer, whose nearest member is `title`"),
        ("due_date: string", BOOK, "output.due_date: is not in the answer, whose nearest member is `dueDate`"),
        ("pages: integer", BOOK, "output.pages: is not in the answer"),
        ("pages: { type: integer, optional: true }", BOOK, "output.pages: is not in the answer"),
        ("cost: { type: integer, optional: true }", BOOK, "output.cost: is not in the answer"),
        ("author: string", STOCK, "output.author: is not in the answer"),
        ("id: string", BOOK, "output.id: is a string, and the answer has an integer there"),
        ("price: integer", BOOK, "output.price: is an integer, and the answer has a number there"),
        ("shelf: string", BOOK, "output.shelf: may be null in the answer"),
        ("condition: string", BOOK, "output.condition: may be absent from the answer"),
        ("condition: { enum: [NEW], optional: true }", BOOK, "output.condition: lists no value of the answer, which has `\"new\"` or `\"used\"` there"),
        ("tags: { type: array, items: integer, optional: true }", BOOK, "output.tags[]: is an integer, and the answer has a string there"),
        ("id: integer", ENVELOPE, "output.id: is not in the answer, which has it inside `data`"),
        ("data: Titled", BOOK, "output.data: is not in the answer, which has its members one level up"),
        ("{ type: array, items: Titled }", PAGE, "output: is an array, and the answer has an object there, with an array in `items`"),
        ("Titled", BOOKS, "output: is an object, and the answer has an array there"),
        ("{ oneOf: [Loan, { type: object, properties: { kind: { const: gift } } }] }", DEAL, "output: has a branch whose `kind` is `\"gift\"`, and the answer has none"),
        ("kind: { const: sale }, cents: string", DEAL, "output.cents: is a string, and the answer has an integer there"),
        ("days: integer", DEAL, "output.days: may be absent from the answer"),
        ("{ type: object, additionalProperties: string }", COUNTS, "output.*: is a string, and the answer has an integer there"),
        ("Counted", TREE, "output.below[].name: is an integer, and the answer has a string there"),
    ] {
        assert_eq!(compare(output, &format!("200: {}", json(schema))), [vec![expected], vec![]]);
    }
}

#[test]
#[rustfmt::skip]
fn an_answer_that_agrees_has_no_finding() {
    for (output, schema) in [
        ("Titled", BOOK),
        ("id: number", BOOK),
        ("dueDate: string", BOOK),
        ("subtitle: { type: string, optional: true }", BOOK),
        ("shelf: { type: string, nullable: true }", BOOK),
        ("title: { type: string, optional: true, nullable: true }", BOOK),
        ("condition: { enum: [new], optional: true }", BOOK),
        ("password: { type: string, optional: true }", BOOK),
        ("id: integer, copies: integer", STOCK),
        ("data: Titled", ENVELOPE),
        ("data: any", ENVELOPE),
        ("items: { type: array, items: Titled }", PAGE),
        ("{ type: array, items: Titled }", BOOKS),
        ("Loan", DEAL),
        ("{ oneOf: [Loan, { type: object, properties: { kind: { const: sale }, cents: integer } }] }", DEAL),
        ("kind: string, days: { type: integer, optional: true }, cents: { type: integer, optional: true }", DEAL),
        ("{ type: object, additionalProperties: number }", COUNTS),
        ("Tree", TREE),
        ("{ anyOf: [{ type: object, properties: { sold: integer } }, { type: object, properties: { lent: integer } }] }",
            "{ anyOf: [{ required: [sold], properties: { sold: { type: integer } }, additionalProperties: true }, { required: [lent], properties: { lent: { type: integer } }, additionalProperties: true }] }"),
        ("{ anyOf: [string, Titled] }", "{ oneOf: [{ enum: [missing] }, { $ref: '#/components/schemas/Book' }] }"),
    ] {
        assert_eq!(compare(output, &format!("200: {}", json(schema))), [[""; 0]; 2], "{output}");
    }
}

#[test]
fn every_2xx_response_counts_and_no_other() {
    let job = json("{ required: [job_id], properties: { job_id: { type: string } } }");
    let book = json(BOOK);
    let findings = |output, responses: String| compare(output, &responses)[0].join("\n");

    assert_eq!(
        findings("id: integer", format!("200: {book}, 202: {job}")),
        "output.id: may be absent from the answer"
    );
    assert_eq!(
        findings("id: integer", format!("200: {book}, 204: {{}}, 404: {job}")),
        ""
    );
    assert_eq!(
        findings(
            "{ anyOf: [Titled, { type: object, properties: { job_id: string } }] }",
            format!("200: {book}, 2XX: {job}")
        ),
        ""
    );
    assert!(
        findings("Titled", "200: { content: { text/csv: {} } }".to_owned()).contains("`text/csv`")
    );
    assert!(findings("Titled", "204: {}".to_owned()).contains("has no body"));
}

#[test]
fn an_answer_of_which_too_little_is_said_is_unchecked() {
    for (responses, expected) in [
        (
            "200: {}".to_owned(),
            "output: cannot be compared: the specification describes no 2xx answer's body",
        ),
        (
            format!("200: {}", json("{}")),
            "output: may be any value in the answer",
        ),
        (
            format!("200: {}", json(COUNTS)),
            "output.id: is not named by the answer, which may have any member",
        ),
        (
            format!("200: {}", json("{ $ref: '#/gone' }")),
            "output: cannot be compared: `#/gone` is not in the file",
        ),
    ] {
        assert_eq!(compare("id: integer", &responses), [vec![], vec![expected]]);
    }
}
