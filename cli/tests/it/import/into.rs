//! `--into`: a catalog grows, and loses nothing.

use toolroute_codegen::__private::load_text;

use crate::other_readers::assert_serde_yaml_agrees;
use crate::support::{Folder, Run, assert_has};

const SPECIFICATION: &str = "\
openapi: 3.1.0
paths:
  /notes/{note}:
    get: { operationId: getNote }
    put:
      operationId: setNote
      description: \"Set a note.\\nAll of it.\"
      parameters: [{ name: note, in: path, schema: { type: string } }]
      requestBody: { content: { application/json: { schema: { properties: { colour: { $ref: '#/components/schemas/Colour' } } } } } }
  /login: { post: { operationId: logIn } }
components: { schemas: { Colour: { enum: [red, green] } } }
";

const CATALOG: &str = "\
# Ours.
version: 1
name: notes

# What agents may do.
operations:
  read_note:   # renamed
    description: Read a note.
    sensitivity: read
    input: { id: string }
    rest: GET /notes/{id}

# What they may not.
ceremonies:
  keys: { reason: Mints access., routes: [POST /keys] }
";

fn add(catalog: &str, selection: &[&str]) -> (Run, String) {
    let folder = Folder::with(&[("api", SPECIFICATION), ("catalog.yaml", catalog)]);
    let result = folder.run(&[&["import", "api", "--into", "catalog.yaml"], selection].concat());
    (
        result,
        std::fs::read_to_string(folder.path("catalog.yaml")).unwrap(),
    )
}

#[track_caller]
fn with_set_note(catalog: &str) -> String {
    let (result, grown) = add(catalog, &["--operation", "setNote"]);
    assert_eq!(
        (result.code, result.stdout.as_str()),
        (0, "added set_note\n"),
        "{catalog}\n{}",
        result.stderr
    );
    let mut bytes = grown.bytes();
    assert!(
        catalog.bytes().all(|old| bytes.any(|new| new == old)),
        "{grown}"
    );
    let operations = load_text("catalog.yaml", &grown)
        .catalog
        .unwrap()
        .operations;
    assert!(
        operations
            .iter()
            .any(|own| own.definition.description == "Set a note.\nAll of it.")
    );
    assert_serde_yaml_agrees(&grown);
    grown
}

#[test]
fn operations_and_their_types_go_at_the_end_of_their_sections() {
    let types = "\ntypes:\n  Colour: { enum: [red, green] }\n\n# What agents";
    let operation = "
  set_note:
    description: |-
      Set a note.
      All of it.
    sensitivity: write
    input:
      note: { type: string, wire: id }
      colour: { type: Colour, optional: true }
    rest: PUT /notes/{note}

# What they";

    assert_eq!(
        with_set_note(CATALOG),
        CATALOG
            .replace("\n# What agents", types)
            .replace("\n# What they", operation)
    );
}

#[test]
fn every_byte_stays_however_the_catalog_is_laid_out() {
    let without_ceremonies = CATALOG.split("\n# What they").next().unwrap();
    let json = serde_yaml::from_str::<serde_json::Value>(CATALOG).unwrap();
    for catalog in [
        CATALOG.replace("\n  ", "\n      "),
        format!("---\n{without_ceremonies}...\n"),
        without_ceremonies.trim_end().to_owned(),
        format!("{without_ceremonies}types:\n  Unused: string\n"),
        "version: 1\nname: notes\noperations: {}\n".to_owned(),
        "operations: {}\ntypes: {}\nversion: 1\nname: notes".to_owned(),
        format!("{json:#}"),
    ] {
        with_set_note(&catalog);
    }
    let from_windows = with_set_note(&format!("\u{feff}{}", CATALOG.replace('\n', "\r\n")));
    assert!(!from_windows.replace("\r\n", "").contains('\n'));
}

#[test]
fn a_narrowed_type_is_used_and_another_of_the_same_name_is_left_alone() {
    let narrowed = with_set_note(&format!("{CATALOG}types:\n  Colour: {{ const: red }}\n"));
    let unrelated = with_set_note(&format!("{CATALOG}types:\n  Colour: integer\n"));

    assert!(narrowed.contains("type: Colour,") && !narrowed.contains("green"));
    assert_has(&unrelated, "type: Colour_2,");
    assert_has(&unrelated, "Colour_2: { enum: [red, green] }");
    let (result, _) = add(&format!("{CATALOG}types:\n  Colour: integer\n"), &["--all"]);
    assert_has(&result.stderr, "warning: your type `Colour` is not");
}

#[test]
fn what_the_author_took_out_of_a_type_stays_out() {
    let specification = "\
openapi: 3.1.0
paths:
  /users/{id}:
    put:
      parameters: [{ name: id, in: path, schema: { type: string } }]
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/User' } } } }
      responses: { 200: { content: { application/json: { schema: { $ref: '#/components/schemas/User' } } } } }
components:
  schemas:
    User:
      required: [role, ssn]
      properties: { role: { enum: [guest, admin] }, is_staff: { type: boolean }, ssn: { type: string, readOnly: true } }
";
    let types = "\
types:
  Role: { const: guest }
  User: { type: object, properties: { role: Role } }
  UserOutput: { type: object, properties: { role: string } }
";
    let folder = Folder::with(&[
        ("api", specification),
        ("own", &format!("{CATALOG}{types}")),
    ]);

    let result = folder.run(&["import", "api", "--all", "--outputs", "--into", "own"]);

    assert_eq!(result.code, 0, "{}", result.stderr);
    let grown = std::fs::read_to_string(folder.path("own")).unwrap();
    assert_has(
        &grown,
        "      id: string\n      role: Role\n    output: UserOutput\n",
    );
    assert!(grown.ends_with(types), "{grown}");
}

#[test]
fn a_wide_selection_adds_only_what_is_new_and_no_ceremony() {
    let (result, _) = add(CATALOG, &["--all"]);

    assert_eq!(
        (result.code, result.stdout.as_str()),
        (0, "added set_note\n")
    );
    assert_has(
        &result.stderr,
        "skipped: get_note: the catalog already has its route, as `read_note`",
    );
    assert_has(&result.stderr, "skipped: log_in: it looks like sign-in");
}

#[test]
fn nothing_is_written_unless_all_of_it_can_be() {
    let set_note = ["--operation", "setNote"];
    for (catalog, selection, reason) in [
        (
            CATALOG.replace("POST /keys", "'PUT /notes/{id}'"),
            &set_note[..],
            "would not pass `check`",
        ),
        (
            CATALOG.replace("read_note", "set_note"),
            &set_note,
            "another operation of this name",
        ),
        (
            CATALOG.replace("id: string", "id: strng"),
            &set_note,
            "`strng` is not a type",
        ),
        (
            CATALOG.replace(
                "name: notes\n\n",
                "name: notes\ndescription: |+\n  Notes.\n",
            ),
            &set_note,
            "cannot be placed",
        ),
        (
            CATALOG.to_owned(),
            &["--operation", "setNote", "--operation", "getNote"],
            "already has its route",
        ),
        (CATALOG.to_owned(), &[], "--operation"),
    ] {
        let (result, after) = add(&catalog, selection);

        assert_has(&result.stderr, reason);
        assert_ne!(result.code, 0);
        assert_eq!(after, catalog);
    }
}

#[test]
fn an_answers_type_is_used_unless_it_describes_something_else() {
    let specification = "\
openapi: 3.1.0
paths: { /item: { get: { responses: { 200: { content: { application/json: { schema: { $ref: '#/components/schemas/Item' } } } } } } } }
components:
  schemas:
    Item: { properties: { id: { type: string }, state: { $ref: '#/components/schemas/State' } } }
    State: { type: string, enum: [new, old] }
";
    for (members, is_used) in [
        ("id: string, state: StateOutput", true),
        ("id: string, renamed: string", true),
        ("id: integer, sku: string", false),
    ] {
        let types = format!(
            "types:\n  StateOutput: {{ enum: [new, old] }}\n  ItemOutput: {{ type: object, properties: {{ {members} }} }}\n"
        );
        let folder = Folder::with(&[
            ("api", specification),
            ("own", &format!("{CATALOG}{types}")),
        ]);

        let result = folder.run(&["import", "api", "--all", "--outputs", "--into", "own"]);

        let grown = std::fs::read_to_string(folder.path("own")).unwrap();
        assert_eq!(grown.contains("output: ItemOutput\n"), is_used, "{grown}");
        assert_eq!(
            result.stderr.matches("warning: your type").count(),
            usize::from(!is_used)
        );
    }
}
