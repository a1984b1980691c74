//! `toolroute openapi`, and the document that `generate` writes.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use toolroute_codegen::__private::load_text;
use toolroute_corpus::{Values, awkward_catalog, count, random_catalog};
use toolroute_model::json::Json;
use toolroute_model::schema::{Kind, Schema};
use toolroute_model::validate::validate;

use crate::support::{Folder, assert_has, run, workspace};

const CATALOG: &str = "\
version: 1
name: shop
scopes: { staff: [], clerk: [shop_id] }
types:
  Note: { type: object, properties: { text: string, rank: { type: integer, default: 1 } } }
  Unused: string
operations:
  list_orders:
    description: List orders.
    sensitivity: read
    input:
      tags: { type: array, items: string, explode: false }
      before: { type: string, wire: Created<, optional: true }
      language: { type: string, in: header, wire: Accept-Language }
      view: { fixed: summary }
      pin: { fixed: s3cret, private: true }
    output: { type: array, items: Note }
    rest:
      staff: GET /orders
      clerk: GET /shops/{key.shop_id}/orders
  add_note:
    description: Add a note.
    sensitivity: write
    idempotency: key
    approval: required
    input: { id: string, note: { type: Note, wire: Note } }
    only: [staff]
    rest: POST /orders/{id}.json
  put_photo:
    description: Replace a photo.
    sensitivity: write
    encoding: multipart
    input:
      photo: bytes
      photo_type: { fixed: image/png, contentTypeOf: photo }
    rest: PUT /photo
  close:
    description: Close the shop.
    sensitivity: write
    input: { state: { fixed: closed }, quietly: { type: boolean, in: query } }
    rest: PUT /state
  open:
    description: Open the shop.
    sensitivity: write
    input: { state: { fixed: open } }
    rest: PUT /state
ceremonies:
  keys: { reason: Mints access., routes: [POST /keys] }
";

/// A folder with the catalog, and its document as `api.json`.
fn described(catalog: &str) -> Folder {
    let folder = Folder::with(&[("catalog.yaml", catalog)]);
    let result = folder.run(&["openapi"]);
    assert_eq!(result.code, 0, "{}", result.stderr);
    std::fs::write(folder.path("api.json"), result.stdout).unwrap();
    folder
}

fn document(catalog: &str) -> Value {
    serde_json::from_slice(&std::fs::read(described(catalog).path("api.json")).unwrap()).unwrap()
}

#[track_caller]
pub fn assert_agrees_with_its_document(catalog: &str) {
    let result = described(catalog).run(&["check", "--against", "api.json"]);
    assert!(
        result.stdout.ends_with(": 0 findings, 0 unchecked\n"),
        "{}{}",
        result.stdout,
        result.stderr
    );
}

#[track_caller]
pub fn assert_documents_are_valid(catalogs: &[String]) {
    let folders = Vec::from_iter(catalogs.iter().map(|catalog| described(catalog)));
    let python = std::env::var_os("TOOLROUTE_PYTHON_OPENAPI").expect("run scripts/test-outside.sh");
    let result = run(Command::new(python)
        .args(["-m", "openapi_spec_validator", "--schema", "3.1"])
        .args(folders.iter().map(|folder| folder.path("api.json"))));
    assert_eq!(
        result.stdout.matches(": OK").count(),
        catalogs.len(),
        "{result:?}"
    );
}

#[test]
fn each_value_has_its_wire_name_place_and_style() {
    let paths = &document(CATALOG)["paths"];
    let string = json!({ "type": "string" });

    assert_eq!(
        paths["/orders"]["get"]["parameters"],
        json!([
            // An empty list is sent as absent.
            { "name": "tags", "in": "query", "required": false, "style": "form", "explode": false,
              "schema": { "type": "array", "items": string } },
            { "name": "Created<", "in": "query", "required": false, "schema": string },
            { "name": "Accept-Language", "in": "header", "required": true, "schema": string },
            { "name": "view", "in": "query", "required": true, "schema": { "type": "string", "const": "summary" } },
            { "name": "pin", "in": "query", "required": true, "schema": string },
        ])
    );
    let add_note = &paths["/orders/{id}.json"]["post"];
    assert_eq!(add_note["parameters"][1]["name"], "Idempotency-Key");
    assert_eq!(
        add_note["requestBody"]["content"]["application/json"]["schema"]["properties"],
        json!({ "Note": { "$ref": "#/components/schemas/Note" } })
    );
    let photo = &paths["/photo"]["put"]["requestBody"]["content"]["multipart/form-data"];
    assert_eq!(
        photo["schema"]["properties"],
        json!({ "photo": { "type": "string", "format": "binary" } })
    );
    assert_eq!(
        photo["encoding"],
        json!({ "photo": { "contentType": "image/png" } })
    );
}

#[test]
fn a_private_fixed_value_is_nowhere_in_the_document() {
    let secret = "Secret: { type: string, private: true }";
    for pin in [
        "{ fixed: s3cret, private: true }",
        "{ type: Secret, fixed: s3cret }",
        "{ type: object, properties: { a: Secret }, fixed: { a: s3cret } }",
        "{ type: string, fixed: s3cret, enum: [s3cret], examples: [s3cret], private: true }",
    ] {
        let catalog = CATALOG.replace("{ fixed: s3cret, private: true }", pin);

        let text = document(&catalog.replace("Unused: string", secret)).to_string();

        assert!(
            text.contains(r#""pin""#) && !text.contains("s3cret"),
            "{pin}"
        );
    }
}

#[test]
fn each_scope_has_its_routes_and_a_ceremony_is_only_named() {
    let document = document(CATALOG);
    let clerks = &document["paths"]["/shops/{shop_id}/orders"]["get"];

    assert_eq!(clerks["operationId"], "list_orders_clerk");
    assert_eq!(clerks["security"], json!([{ "bearer": ["clerk"] }]));
    assert_eq!(clerks["parameters"][0]["name"], "shop_id");
    assert_eq!(
        document["paths"]["/orders"]["get"]["operationId"],
        "list_orders"
    );
    assert_eq!(document["paths"].get("/keys"), None);
    assert_has(
        document["info"]["description"].as_str().unwrap(),
        "`keys`, on `POST /keys`: Mints access.",
    );
}

#[test]
fn a_type_is_closed_in_a_request_and_open_in_an_answer() {
    let document = document(CATALOG);
    let (schemas, success) = (
        &document["components"]["schemas"],
        &document["paths"]["/orders"]["get"]["responses"]["2XX"],
    );

    assert_eq!(
        success["content"]["application/json"]["schema"]["items"]["$ref"],
        "#/components/schemas/NoteOutput"
    );
    assert_eq!(schemas["Note"]["additionalProperties"], false);
    assert_eq!(schemas["NoteOutput"]["additionalProperties"], true);
    assert_eq!(schemas["NoteOutput"]["required"], json!(["text"]));
    assert_eq!(schemas.get("Unused"), None);
}

#[test]
fn the_errors_are_those_that_an_operations_keys_can_cause() {
    let paths = &document(CATALOG)["paths"];
    let [plain, guarded] = [
        &paths["/orders"]["get"],
        &paths["/orders/{id}.json"]["post"],
    ]
    .map(|own| &own["responses"]);

    assert_eq!(
        Vec::from_iter(plain.as_object().unwrap().keys()),
        ["2XX", "400", "401", "default"]
    );
    for (status, code) in [
        ("400", "operation_key_required"),
        ("403", "staff_key_required"),
        ("403", "approval_required"),
        ("409", "operation_in_progress"),
        ("422", "operation_key_reused"),
        ("503", "ledger_unavailable"),
    ] {
        assert_has(guarded[status]["description"].as_str().unwrap(), code);
    }
}

#[test]
fn a_shared_route_admits_the_requests_of_each_operation() {
    let state = &document(CATALOG)["paths"]["/state"]["put"];
    let body =
        jsonschema::validator_for(&state["requestBody"]["content"]["application/json"]["schema"])
            .unwrap();

    assert_eq!(state["parameters"][0]["required"], false);
    assert_eq!(
        ["open", "closed", "sold"].map(|word| body.is_valid(&json!({ "state": word }))),
        [true, true, false]
    );
}

#[test]
fn a_json_body_fits_the_document_just_when_it_fits_the_catalog() {
    let catalog = random_catalog(7, count(40, 400));
    let (document, checked) = (
        document(&catalog.to_string()),
        load_text("random", &catalog.to_string()).catalog.unwrap(),
    );
    let (mut values, mut verdicts) = (Values::new(&catalog, 7), [0, 0]);
    for tool in checked.operations.iter().map(|own| &own.definition) {
        if tool.input.properties.contains_key("p") {
            continue;
        }
        let mut schema = document["paths"][format!("/{}", tool.name)]["post"]["requestBody"]["content"]["application/json"]["schema"].clone();
        schema["components"] = document["components"].clone();
        let judge = jsonschema::options()
            .should_validate_formats(true)
            .build(&schema)
            .unwrap();
        for _ in 0..50 {
            let body = values.arguments(&catalog["operations"][&tool.name]["input"]);
            let verdict = validate(
                &checked.definition.types,
                &tool.input,
                Json::assume(&body.to_string()),
            )
            .map(drop);
            verdicts[usize::from(verdict.is_ok())] += 1;
            // JSON Schema asserts neither base64 nor a format, so a `oneOf` around them is published as `anyOf`.
            let (refusal, types) = (format!("{verdict:?}"), &checked.definition.types);
            let is_unasserted = |own: &Schema| {
                own.kind == Kind::Bytes || own.kind == Kind::String && own.format.is_some()
            };
            let is_widened = (tool.input).reaches(types, |own| {
                !own.one_of.is_empty() && own.reaches(types, is_unasserted)
            });
            if !(refusal.contains("base64") || is_widened && refusal.contains("exactly one")) {
                assert_eq!(
                    judge.is_valid(&body),
                    verdict.is_ok(),
                    "{body}\n{}",
                    catalog["operations"][&tool.name]
                );
            }
        }
    }
    assert!(verdicts[0] > 100 && verdicts[1] > 100, "{verdicts:?}");
}

/// Each valid catalog under `folder`.
fn catalogs_in(folder: &Path, found: &mut Vec<String>) {
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && !name.starts_with('.') && !["target", "node_modules"].contains(&&*name)
        {
            catalogs_in(&path, found);
        } else if name.ends_with(".yaml") {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            found.extend(load_text(&name, &text).catalog.map(|_| text));
        }
    }
}

fn every_catalog() -> Vec<String> {
    let mut catalogs = vec![CATALOG.to_owned()];
    catalogs_in(workspace(), &mut catalogs);
    assert!(catalogs.len() > 25);
    catalogs
}

#[test]
fn every_catalog_in_the_repository_agrees_with_its_document() {
    for catalog in every_catalog() {
        assert_agrees_with_its_document(&catalog);
    }
}

#[test]
#[ignore = "needs openapi-spec-validator"]
fn every_catalogs_document_is_valid() {
    let mut catalogs = every_catalog();
    catalogs.extend([random_catalog(7, 20), awkward_catalog(0)].map(|own| own.to_string()));

    assert_documents_are_valid(&catalogs);
}

#[test]
fn generate_writes_the_document_and_never_over_the_users_own() {
    let (folder, own) = (described(CATALOG), r#"{ "openapi": "3.1.0" }"#);
    let path = folder.path("generated/openapi.json");
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();

    assert_eq!(folder.run(&["generate"]).code, 0);
    assert_eq!(read(&path), read(&folder.path("api.json")));

    std::fs::write(&path, read(&path).replace("List orders.", "List.")).unwrap();
    assert_has(
        &folder.run(&["generate", "--check"]).stderr,
        "openapi.json is stale",
    );
    assert_eq!(folder.run(&["generate"]).code, 0);

    std::fs::write(&path, own).unwrap();
    let refused = folder.run(&["generate"]);
    assert_has(&refused.stderr, "was not written by toolroute");
    assert_eq!((refused.code, read(&path).as_str()), (1, own));
}

#[test]
fn a_string_that_is_no_base64_still_fits_its_own_branch_beside_bytes() {
    let union = "state: { oneOf: [{ const: open-now }, bytes] }";
    let document = document(&CATALOG.replace("state: { fixed: open }", union));
    let body = &document["paths"]["/state"]["put"]["requestBody"]["content"]["application/json"];

    assert!(jsonschema::is_valid(
        &body["schema"],
        &json!({ "state": "open-now" })
    ));
}
