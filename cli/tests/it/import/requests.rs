//! Paths, parameters and bodies.

use serde_json::json;

use super::import;
use crate::support::assert_has;

#[test]
fn the_catalog_is_short_and_has_only_the_types_in_use() {
    let imported = import(
        "\
info: { title: Notes, description: Keeps notes. }
servers: [{ url: 'https://{region}.example.com/{base}/', variables: { base: { default: v2 } } }]
paths:
  /notes:
    get:
      operationId: listNotes
      summary: List notes.
      parameters:
        - { name: limit, in: query, description: How many, schema: { type: integer, default: 20 } }
    post:
      operationId: addNote
      description: Add a note.
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/Note' } } } }
components:
  schemas:
    Unused: { type: string }
    Tag: { type: string, format: slug }
    Note:
      required: [id, text]
      properties:
        id: { type: string, readOnly: true }
        text: { type: string }
        tags: { type: array, items: { $ref: '#/components/schemas/Tag' } }
",
    );
    assert_eq!(
        imported.text.split_once("version: 1\n").unwrap().1,
        "\
name: notes
description: Keeps notes.

types:
  Note:
    type: object
    properties:
      text: string
      tags: { type: array, optional: true, items: Tag }

  # Loosened: the format `slug` is not enforced.
  Tag: { type: string, description: \"Format: slug.\" }

operations:
  list_notes:
    description: List notes.
    sensitivity: read
    input:
      limit: { type: integer, optional: true, description: \"How many. Default: 20.\" }
    rest: GET /v2/notes

  add_note:
    description: Add a note.
    sensitivity: write
    input: Note
    rest: POST /v2/notes
"
    );
    assert_has(
        &imported.summary,
        "loosened: the format `slug` is not enforced, in add_note",
    );
}

#[test]
fn one_name_in_several_places_is_several_arguments() {
    let imported = import(
        "\
paths:
  /a/{id}:
    put:
      parameters: [{ name: id, in: query, required: true }, { name: 'page[size]', in: query, required: true }]
      requestBody: { content: { application/json: { schema: { required: [id, operation_key], properties: { id: { type: integer } } } } } }
",
    );
    assert_has(
        &imported.text,
        "\
      id: string
      query_id: { type: string, in: query, wire: id }
      page_size: { type: string, in: query, wire: \"page[size]\" }
      body_id: { type: integer, wire: id }
      body_operation_key: { type: any, wire: operation_key }
",
    );
}

#[test]
fn paths_become_routes_that_a_router_takes() {
    for (path, expected) in [
        ("/a#copy", "rest: GET /a\n"),
        (
            "/a?beta=true&acl",
            "beta: { fixed: \"true\" }\n      acl: { fixed: \"\" }\n    rest: GET /a\n",
        ),
        ("/a/:id", "rest: GET /a/{id}\n"),
        ("/a/{key.id}", "rest: GET /a/{key_id}\n"),
        ("/a/{user id}.json", "rest: GET /a/{user_id}.json\n"),
        ("/a/{base}...{head}", "Written as `{base}...{head}`."),
        ("/caf\u{e9}/", "rest: GET /caf%C3%A9/\n"),
    ] {
        assert_has(
            &import(&format!("paths: {{ '{path}': {{ get: {{}} }} }}")).text,
            expected,
        );
    }
}

#[test]
fn two_spellings_of_one_path_share_a_mount() {
    let imported = import(
        "paths:\n  /a/{id}: { get: {} }\n  /a/{name}: { delete: {} }\n  /b/{*rest}/c: { get: {} }",
    );
    assert_has(&imported.text, "name: { type: string, wire: id }");
    assert_has(
        &imported.summary,
        "skipped: get_b_by_rest_c: a wildcard takes the rest of a path",
    );
}

#[test]
fn a_credential_never_becomes_an_argument() {
    let imported = import(
        "\
components: { securitySchemes: { plain: { type: apiKey, in: query, name: k } } }
paths:
  /a?api_key=hunter2:
    get:
      parameters:
        - { name: k, in: query }
        - { name: access_token, in: query }
        - { name: Authorization, in: header, required: true }
        - { name: X-Api-Key, in: header }
        - { name: X-Vault-Token, in: header }
        - { name: X-Forwarded-For, in: header }
        - { name: session, in: cookie }
        - { name: page_token, in: query }
        - { name: If-Match, in: header }
",
    );
    let input = &imported.catalog.operations[0].definition.input;
    assert_eq!(
        input.properties.keys().collect::<Vec<_>>(),
        ["page_token", "If-Match"]
    );
    assert!(!imported.text.contains("hunter2") && !imported.summary.contains("hunter2"));
    assert_has(
        &imported.summary,
        "left out: the query parameter `k`, a credential",
    );
}

#[test]
fn query_styles_are_kept_and_a_required_list_is_not_empty() {
    let imported = import(
        "\
paths:
  /a:
    parameters: [{ name: ids, in: query, schema: { type: string } }]
    get:
      parameters:
        - { name: ids, in: query, required: true, explode: false, schema: { type: array, items: { type: integer } } }
        - { name: filter, in: query, style: deepObject, explode: true, schema: { type: object } }
",
    );
    assert_has(
        &imported.text,
        "ids: { type: array, minItems: 1, explode: false, items: integer }",
    );
    assert_has(
        &imported.text,
        "filter: { type: object, optional: true, style: deepObject, additionalProperties: true }",
    );
}

#[test]
fn each_kind_of_body_has_its_encoding() {
    let file = "{ type: string, format: binary }";
    for (content, expected) in [
        (
            "application/json: { schema: { type: array } }",
            "body: { type: array, in: payload, items: any }\n    rest",
        ),
        ("application/json: {}", "body: { type: any, in: payload }"),
        (
            "application/json: { schema: { type: object, properties: {} } }",
            "body: { type: object, in: payload, additionalProperties: true }",
        ),
        (
            "text/xml: {}, application/merge-patch+json: {}",
            "content_type: application/merge-patch+json",
        ),
        (
            "application/x-www-form-urlencoded: { schema: { required: [a], properties: { a: { type: string } } } }",
            "a: string\n    encoding: form",
        ),
        (
            &format!(
                "multipart/form-data: {{ schema: {{ required: [a], properties: {{ a: {file} }} }} }}"
            ),
            "a: bytes\n    encoding: multipart",
        ),
        (
            &format!("image/png: {{ schema: {file} }}"),
            "body: { type: bytes, in: payload }\n    encoding: raw\n    content_type: image/png",
        ),
        (
            "text/csv: {}",
            "body: { type: string, in: payload }\n    encoding: raw",
        ),
        (
            "text/xml: { schema: { properties: { a: {} } } }",
            "Loosened: a body of `text/xml` is sent as given",
        ),
    ] {
        let imported = import(&format!(
            "paths: {{ /a: {{ post: {{ requestBody: {{ required: true, content: {{ {content} }} }} }} }} }}"
        ));
        assert_has(&imported.text, expected);
    }
}

#[test]
fn a_body_that_is_stated_to_be_optional_may_be_left_out() {
    let imported = import(
        "paths: { /a: { post: { requestBody: { required: false, content: { application/json: { schema: { required: [a], properties: { a: {} } } } } } } } }",
    );
    assert!(imported.admits(&json!({})) && imported.admits(&json!({ "body": { "a": 1 } })));
    assert!(!imported.admits(&json!({ "body": {} })));
}

#[test]
fn a_delete_can_have_a_body() {
    let imported = import(
        "paths: { /a: { delete: { requestBody: { content: { application/json: { schema: { required: [a], properties: { a: { type: string } } } } } } } } }",
    );
    assert_has(
        &imported.text,
        "sensitivity: destructive\n    input:\n      a: { type: string, in: body }",
    );
}

#[test]
fn a_required_list_of_a_named_type_keeps_its_style() {
    let imported = import(
        "\
components: { schemas: { Ids: { type: array, items: { type: integer } } } }
paths: { /a: { get: { parameters: [{ name: ids, in: query, required: true, explode: false, schema: { $ref: '#/components/schemas/Ids' } }] } } }
",
    );
    assert_has(
        &imported.text,
        "ids: { type: array, minItems: 1, explode: false, items: integer }",
    );
}

#[test]
fn a_delete_sends_an_empty_body_only_if_one_is_required() {
    let with = |required: bool| {
        let content =
            "{ application/json: { schema: { properties: {}, additionalProperties: false } } }";
        import(&format!("paths: {{ /a: {{ delete: {{ requestBody: {{ required: {required}, content: {content} }} }} }} }}")).text
    };
    assert_has(
        &with(true),
        "body: { type: object, fixed: {}, in: payload }",
    );
    assert_has(&with(false), "sensitivity: destructive\n    rest");
}

#[test]
fn a_type_that_is_written_out_brings_its_losses() {
    let components = "components: { schemas: {
  B: { properties: { x: { type: string, format: odd } } },
  L: { type: array, items: { type: string, format: odd } } } }";
    let [body, list] =
        ["B", "L"].map(|name| format!("schema: {{ $ref: '#/components/schemas/{name}' }}"));
    for (operation, comment) in [
        (
            format!(
                "parameters: [{{ name: q, in: query }}], requestBody: {{ content: {{ application/json: {{ {body} }} }} }}"
            ),
            "# Loosened `x`: the format `odd`",
        ),
        (
            format!("parameters: [{{ name: q, in: query, required: true, {list} }}]"),
            "# Loosened `q[]`: the format `odd`",
        ),
    ] {
        let imported = import(&format!(
            "{components}\npaths: {{ /a: {{ post: {{ {operation} }} }} }}"
        ));

        assert_has(&imported.text, comment);
        assert_has(&imported.summary, "0 exact, 1 loosened");
    }
}

#[test]
fn what_a_specification_leaves_unsaid_is_pointed_out() {
    let imported = import(
        "paths:
  /a/{id}: { get: { operationId: bare } }
  /b: { get: { operationId: told, summary: Tell. } }
  /c: { post: { operationId: upload, requestBody: { content: { multipart/form-data: { schema: { type: array } } } } } }",
    );

    for line in [
        "loosened: a path parameter that is not declared is any string, in bare\n",
        "undescribed: bare;",
        "skipped: upload: its multipart body names no fields;",
    ] {
        assert_has(&imported.summary, line);
    }
}
