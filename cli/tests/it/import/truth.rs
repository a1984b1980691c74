//! A tool that is called exact takes what its operation takes, and nothing was passed over.

use serde_json::{Value, json};

use super::{Imported, import, import_value, run_import};
use crate::support::{Folder, assert_has};

fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

fn with_body(content: &str) -> Imported {
    import(&format!(
        "paths: {{ /a: {{ patch: {{ requestBody: {{ required: true, content: {{ {content} }} }} }} }} }}"
    ))
}

#[track_caller]
fn assert_exact(imported: &Imported, admitted: &[Value], refused: &[Value]) {
    assert!(imported.is_exact(), "{}{}", imported.summary, imported.text);
    for (values, verdict) in [(admitted, true), (refused, false)] {
        for value in values {
            assert_eq!(
                imported.admits(&json!({ "value": value })),
                verdict,
                "{value} in\n{}",
                imported.text
            );
        }
    }
}

fn kites(discriminator: Value) -> Value {
    let child = |parent: &str, field: &str| json!({ "allOf": [named(parent), { "required": [field], "properties": { field: { "type": "integer" } } }] });
    json!({
        "Kite": {
            "required": ["kind"],
            "properties": { "kind": { "type": "string" }, "tows": named("Kite") },
            "discriminator": discriminator,
        },
        "BoxKite": child("Kite", "cells"),
        "WingedKite": child("BoxKite", "wings"),
        "PlainKite": { "allOf": [named("Kite")] },
    })
}

#[test]
fn a_parent_with_a_discriminator_is_a_union_of_its_children() {
    let components = kites(json!({ "propertyName": "kind" }));

    assert_exact(
        &import_value(&named("Kite"), &components),
        &[
            json!({ "kind": "BoxKite", "cells": 2 }),
            json!({ "kind": "WingedKite", "cells": 2, "wings": 2 }),
            json!({ "kind": "PlainKite", "tows": { "kind": "BoxKite", "cells": 1 } }),
        ],
        &[
            json!({ "kind": "BoxKite" }),
            json!({ "kind": "PlainKite", "cells": 2 }),
            json!({ "kind": "Other" }),
        ],
    );
    assert_exact(
        &import_value(&named("PlainKite"), &components),
        &[json!({ "kind": "PlainKite" })],
        &[json!({ "kind": "BoxKite", "cells": 2 })],
    );
}

#[test]
fn a_mapping_gives_the_tags_and_may_name_the_parent() {
    let mapping =
        json!({ "box": "#/components/schemas/BoxKite", "cube": "BoxKite", "kite": "Kite" });

    assert_exact(
        &import_value(
            &named("Kite"),
            &kites(json!({ "propertyName": "kind", "mapping": mapping })),
        ),
        &[
            json!({ "kind": "box", "cells": 2 }),
            json!({ "kind": "cube", "cells": 2 }),
            json!({ "kind": "kite" }),
        ],
        &[json!({ "kind": "BoxKite", "cells": 2 })],
    );
}

#[test]
fn a_discriminators_tag_is_required_even_if_it_has_a_default() {
    let pet =
        |tag: &str| json!({ "properties": { "kind": { "const": tag, "default": tag }, tag: {} } });
    let union = json!({ "oneOf": [named("Cat"), named("Dog")], "discriminator": { "propertyName": "kind" } });
    let schema = json!({ "properties": { "pet": union, "cat": named("Cat") } });

    assert_exact(
        &import_value(&schema, &json!({ "Cat": pet("cat"), "Dog": pet("dog") })),
        &[
            json!({ "pet": { "kind": "cat", "cat": 1 } }),
            json!({ "cat": { "cat": 1 } }),
        ],
        &[json!({ "pet": { "cat": 1 } })],
    );
}

#[test]
fn a_patch_is_sent_as_the_type_that_its_schema_fits() {
    let both = |schema: &str| {
        with_body(&format!(
            "application/json-patch+json: {{ schema: {schema} }}, application/merge-patch+json: {{ schema: {schema} }}"
        ))
    };
    assert_has(
        &both("{ type: object }").text,
        "content_type: application/merge-patch+json",
    );
    assert_has(
        &both("{ type: array }").text,
        "content_type: application/json-patch+json",
    );

    let alone = with_body("application/json-patch+json: { schema: { type: object } }");

    assert!(
        alone.admits(&json!({ "body": [{ "op": "remove", "path": "/a" }] })) && !alone.is_exact()
    );
}

#[test]
fn an_object_without_properties_is_free_unless_it_is_closed() {
    let free = with_body("application/json: { schema: { type: object, properties: {} } }");
    let closed =
        with_body("application/json: { schema: { properties: {}, additionalProperties: false } }");

    assert!(free.admits(&json!({ "body": { "any": 1 } })));
    assert_has(&closed.text, "write\n    encoding: json\n");
}

#[test]
fn a_switch_is_an_argument_whatever_its_name() {
    let imported = import(
        "paths: { /a: { get: { parameters: [
           { name: hide_secret, in: query, schema: { type: boolean } },
           { name: with_password, in: query, schema: { anyOf: [{ type: boolean }, { type: 'null' }] } },
           { name: client_secret, in: query, schema: { type: string } }] } } }",
    );

    let input = &imported.catalog.operations[0].definition.input;
    assert_eq!(
        Vec::from_iter(input.properties.keys()),
        ["hide_secret", "with_password"]
    );
}

#[test]
fn a_required_accept_header_is_sent_if_it_has_one_value_and_is_otherwise_noted() {
    let with = |values: &str| {
        import(&format!(
            "paths: {{ /a: {{ get: {{ parameters: [{{ name: Accept, in: header, required: true, schema: {{ enum: {values} }} }}] }} }} }}"
        ))
    };
    let (one, two) = (with("[text/csv]"), with("[text/csv, text/html]"));

    assert_has(&one.text, "Accept: { fixed: text/csv, in: header }");
    assert_has(&two.summary, "left out: the header parameter `Accept`");
    assert!(one.is_exact() && !two.is_exact());
}

#[test]
fn every_operation_is_imported_or_counted_as_skipped() {
    let imported = import(
        "\
paths:
  /a/{id}: { $ref: '#/components/pathItems/A', delete: {} }
  /b: { additionalOperations: { COPY: { operationId: copy } } }
  /c: { post: { requestBody: { content: { application/json: { $ref: '#/components/mediaTypes/C' } } } } }
  /d: { $ref: gone.yaml, get: {} }
components:
  pathItems: { A: { parameters: [{ name: id, in: path, schema: { type: integer } }], get: {} } }
  mediaTypes: { C: { schema: { required: [size], properties: { size: { type: integer } } } } }
",
    );

    assert_eq!(
        imported.names(),
        ["delete_a_by_id", "get_a_by_id", "post_c"]
    );
    assert_eq!(imported.text.matches("id: integer").count(), 2);
    assert_has(&imported.text, "size: integer");
    assert_has(
        &imported.summary,
        "3 of 5 operations: 3 exact, 0 loosened; 0 fenced off, 2 skipped",
    );
}

#[test]
fn skipping_every_tool_is_a_failure_even_with_a_route_fenced_off() {
    let result = run_import(
        "openapi: 3.1.0\npaths: { /a: { head: {} }, /login: { post: {} } }",
        &["--all"],
    );

    assert_eq!((result.code, result.stdout.as_str()), (1, ""));
}

#[test]
fn names_are_as_a_person_would_write_them() {
    let specification = "\
openapi: 3.1.0
paths:
  /a: { get: { operationId: floatingIPs_get }, delete: { operationId: delete_issue_handler } }
  /b: { get: { operationId: listIPv6URLs }, put: { operationId: setOAuthDNSSettings } }
  /c/{base}...{head}: { get: { operationId: compare } }
";
    let tidy = Imported::from(run_import(specification, &["--all"]));

    assert_eq!(
        tidy.names(),
        [
            "floating_ips_get",
            "delete_issue",
            "list_ipv6_urls",
            "set_oauth_dns_settings",
            "compare"
        ]
    );
    assert_has(&tidy.text, "GET /c/{base_head}");
}

#[test]
fn any_keyword_that_is_passed_over_makes_a_note() {
    let json = |schema: &str| {
        format!("requestBody: {{ content: {{ application/json: {{ schema: {schema} }} }} }}")
    };
    let parts = |media_type: &str, entry: &str| {
        format!(
            "requestBody: {{ content: {{ {media_type}: {{ schema: {{ properties: {{ a: {{ type: array }} }} }}, encoding: {{ a: {entry} }} }} }} }}"
        )
    };
    for (operation, keyword) in [
        (json("{ type: string, maxlength: 3 }"), "maxlength"),
        (json("{ type: string, maxLength: short }"), "maxLength"),
        (json("{ type: text }"), "type"),
        (
            json("{ type: array, additionalItems: false }"),
            "additionalItems",
        ),
        (
            json("{ properties: { a: { required: true } } }"),
            "required",
        ),
        (
            json("{ $ref: '#/components/schemas/A', divisibleBy: 2 }"),
            "divisibleBy",
        ),
        (json("{ allOf: { type: string } }"), "allOf"),
        (
            json("{ type: string, enum: [a, admin], pattern: '^(?!admin)' }"),
            "pattern",
        ),
        (
            json("{ type: array, maxItems: 1, enum: [[a], [a, b]] }"),
            "maxItems",
        ),
        (
            "requestBody: { required: true, content: {} }".to_owned(),
            "required",
        ),
        (
            parts("multipart/form-data", "{}")
                .replace("array", "string, contentMediaType: image/png"),
            "contentMediaType",
        ),
        (
            parts("multipart/form-data", "{ contentType: application/json }"),
            "contentType",
        ),
        (
            parts(
                "multipart/form-data",
                "{ headers: { X-Part: { $ref: '#/a' } } }",
            ),
            "headers",
        ),
        ("consumes: [text/csv]".to_owned(), "consumes"),
        (
            "parameters: [{ name: a, in: query, type: integer }]".to_owned(),
            "type",
        ),
        (
            "parameters: [{ name: a, in: query, style: tabDelimited, schema: { type: array } }]"
                .to_owned(),
            "style",
        ),
        (
            "requestBody: { schema: { type: string } }".to_owned(),
            "schema",
        ),
        (
            "requestBody: { content: { application/jsonl: { itemSchema: {} } } }".to_owned(),
            "itemSchema",
        ),
        (
            parts("multipart/form-data", "{ contentType: 'image/*' }"),
            "contentType",
        ),
        (
            parts(
                "multipart/form-data",
                "{ headers: { X-Part: { required: true } } }",
            ),
            "headers",
        ),
        (
            parts(
                "application/x-www-form-urlencoded",
                "{ contentType: application/json }",
            ),
            "contentType",
        ),
    ] {
        let imported = import(&format!(
            "components: {{ schemas: {{ A: {{ type: integer }} }} }}\npaths: {{ /a: {{ post: {{ {operation} }} }} }}"
        ));

        assert_has(&imported.summary, "0 exact, 1 loosened");
        assert_has(&imported.summary, &format!("`{keyword}`"));
    }
}

#[test]
fn keywords_that_constrain_nothing_make_no_note() {
    let schema = json!({
        "type": "string", "title": "A", "x-internal": true, "xml": { "name": "a" }, "writeOnly": true,
        "$comment": "A.", "externalDocs": {}, "required": false, "maxLength": null,
    });

    assert_exact(
        &import_value(&schema, &json!({})),
        &[json!("a")],
        &[json!(1)],
    );
}

#[test]
fn a_librarys_default_title_and_description_are_warned_of() {
    let with =
        |info: &str| import(&format!("info: {info}\npaths: {{ /a: {{ get: {{}} }} }}")).summary;

    let summary = with(
        "{ title: utoipa-axum, description: Utoipa's axum bindings for seamless integration for the two }",
    );

    assert_has(
        &summary,
        "warning: the title `utoipa-axum` is a library's default",
    );
    assert_has(&summary, "warning: the description");
    assert!(!with("{ title: Shop, description: Sells kites. }").contains("warning"));
}

#[test]
fn a_files_media_type_is_fixed_or_chosen_as_its_encoding_says() {
    let specification = |types: &str| {
        let schema =
            "{ required: [photo], properties: { photo: { type: string, format: binary } } }";
        let media =
            format!("{{ schema: {schema}, encoding: {{ photo: {{ contentType: '{types}' }} }} }}");
        format!(
            "openapi: 3.1.0\npaths: {{ /a: {{ post: {{ requestBody: {{ content: {{ multipart/form-data: {media} }} }} }} }} }}"
        )
    };
    let with = |types| Imported::from(run_import(&specification(types), &["--all"]));
    let photo = |media_type| json!({ "photo": "AP8=", "photo_type": media_type });
    let (png, usual) = (with("image/png"), with("application/octet-stream"));

    assert_has(
        &png.text,
        "photo_type: { fixed: image/png, contentTypeOf: photo }",
    );
    assert!(png.is_exact() && usual.is_exact() && !usual.text.contains("photo_type"));
    for chosen in [with("image/png, image/svg+xml"), with("image/*")] {
        assert!(
            chosen.is_exact()
                && chosen.admits(&photo("image/svg+xml"))
                && !chosen.admits(&photo("text/html"))
        );
    }

    let folder = Folder::with(&[
        ("catalog.yaml", &png.text.replace("photo_type", "kind")),
        (
            "named.yaml",
            &png.text
                .replace("photo_type", "kind")
                .replace("image/png, contentTypeOf", "a.png, filenameOf"),
        ),
        ("png", &specification("image/png")),
        ("jpeg", &specification("image/jpeg")),
    ]);
    assert_eq!(
        ["png", "jpeg"].map(|file| folder.run(&["check", "--against", file]).code),
        [0, 1]
    );
    assert_has(
        &folder.run(&["diff", "catalog.yaml", "named.yaml"]).stdout,
        "went from the media type of `photo` to the file name of `photo`",
    );
}

#[test]
fn a_part_with_a_media_type_and_no_type_is_a_file() {
    let media = "{ schema: { properties: { one: {}, many: { type: array, items: {} } } }, \
        encoding: { one: { contentType: image/png }, many: { contentType: image/png } } }";

    let imported = super::import(&format!(
        "paths: {{ /a: {{ post: {{ requestBody: {{ content: {{ multipart/form-data: {media} }} }} }} }} }}"
    ));

    assert_has(&imported.text, "one: { type: bytes");
    assert_has(&imported.text, "items: bytes");
}

#[test]
fn a_range_of_media_types_is_exact_only_if_a_call_falls_within_it() {
    for (range, is_exact) in [("*/*", true), ("application/*", true), ("image/*", false)] {
        let content = format!("{{ '{range}': {{ schema: {{ type: string, format: binary }} }} }}");

        let imported = super::import(&format!(
            "paths: {{ /a: {{ put: {{ requestBody: {{ content: {content} }} }} }} }}"
        ));

        assert_eq!(imported.is_exact(), is_exact, "{}", imported.summary);
    }
}
