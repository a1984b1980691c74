//! A specification that is spread over several files.

use super::Imported;
use crate::support::{Folder, assert_has};

#[test]
fn references_lead_to_files_beside_and_below_the_specification() {
    let folder = Folder::with(&[
        (
            "api/openapi.yaml",
            "\
openapi: 3.0.3
paths:
  /kites/{id}:
    put: { $ref: resources/kites/update.yml }
components: { schemas: { Colour: { enum: [red] } } }
",
        ),
        (
            "api/resources/kites/update.yml",
            "\
operationId: kites_update
parameters: [{ $ref: '../../shared%20parts.json#/id' }]
requestBody: { content: { application/json: { schema: { $ref: ./models/kite.yml } } } }
",
        ),
        (
            "api/resources/kites/models/kite.yml",
            "\
properties:
  colour: { $ref: '../../../openapi.yaml#/components/schemas/Colour' }
  tows: { $ref: kite.yml }
  line: { $ref: '#/$defs/line' }
$defs: { line: { type: number } }
",
        ),
        (
            "api/shared parts.json",
            r#"{ "id": { "name": "id", "in": "path", "schema": { "type": "integer" } } }"#,
        ),
    ]);

    let imported = Imported::from(folder.run(&["import", "api/openapi.yaml", "--all"]));

    assert!(imported.is_exact(), "{}", imported.summary);
    assert_has(
        &imported.text,
        "\
  kites_update:
    description: Kites update.
    sensitivity: write
    input:
      id: integer
      colour: { type: Colour, optional: true }
      tows: { type: kite, optional: true }
      line: { type: line, optional: true }
"
        .trim_start(),
    );
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let folder = Folder::with(&[
        ("outside.yaml", "summary: Private."),
        ("api/broken.yaml", "a: 1\nb: ["),
    ]);
    let absolute = folder.path("outside.yaml").display().to_string();
    let mut cases = vec![
        ("../outside.yaml", "outside the specification's folder"),
        (
            "below/../../outside.yaml",
            "outside the specification's folder",
        ),
        ("%2E%2E/outside.yaml", "outside the specification's folder"),
        (&absolute, "bundle the files"),
        ("https://api.invalid/a.yaml", "the import fetches nothing"),
        ("broken.yaml", "cannot be read at line"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, folder.path("api/link.yaml")).unwrap();
        cases.push(("link.yaml", "outside the specification's folder"));
    }
    for (reference, reason) in cases {
        let specification =
            format!("openapi: 3.1.0\npaths: {{ /a: {{ get: {{ $ref: '{reference}' }} }} }}");
        std::fs::write(folder.path("api/openapi.yaml"), specification).unwrap();

        let result = folder.run(&["import", "api/openapi.yaml", "--all"]);

        assert_eq!((result.code, result.stdout.as_str()), (1, ""));
        assert_has(&result.stderr, reason);
    }
}

#[test]
fn a_child_in_a_file_of_its_own_is_among_its_parents_forms() {
    for (parent, mapping) in [
        ("kite.yml", ""),
        (
            "api.yaml#/components/schemas/Kite",
            ", mapping: { BoxKite: BoxKite }",
        ),
    ] {
        let api = "\
openapi: 3.0.3
paths: { /kites: { post: { requestBody: { content: { application/json: { schema: { $ref: kite.yml } } } } } } }
components: { schemas: { Kite: { $ref: kite.yml }, BoxKite: { $ref: box.yml } } }
";
        let kite = format!(
            "{{ required: [kind], properties: {{ kind: {{ type: string }} }}, discriminator: {{ propertyName: kind{mapping} }} }}"
        );
        let child = format!(
            "allOf: [{{ $ref: '{parent}' }}, {{ properties: {{ cells: {{ type: integer }} }} }}]"
        );
        let folder = Folder::with(&[("api.yaml", api), ("kite.yml", &kite), ("box.yml", &child)]);

        let imported = Imported::from(folder.run(&["import", "api.yaml", "--all"]));

        let box_kite = serde_json::json!({ "kind": "BoxKite", "cells": 2 });
        assert!(imported.admits(&box_kite), "{}", imported.text);
    }
}
