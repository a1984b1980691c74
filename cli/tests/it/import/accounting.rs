//! Each parameter, media type and 2xx response is used, or gets a line.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Imported, import, run_import};
use crate::support::{Folder, assert_has, is_soak};

fn specification(method: &str, operation: &str) -> String {
    format!(
        "openapi: 3.1.0\npaths: {{ '/parts/{{key}}': {{ parameters: [{{ name: key, in: path }}], {method}: {{ {operation} }} }} }}"
    )
}

fn with_outputs(responses: &str) -> Imported {
    let specification = specification("get", &format!("responses: {{ {responses} }}"));
    Imported::from(run_import(&specification, &["--all", "--outputs"]))
}

fn posting(operation: &str) -> Imported {
    Imported::from(run_import(&specification("post", operation), &["--all"]))
}

fn content(media_type: &str, schema: &str) -> String {
    format!("{{ content: {{ '{media_type}': {{ schema: {schema} }} }} }}")
}

fn json(schema: &str) -> String {
    content("application/json", schema)
}

fn body(media_type: &str, schema: &str) -> String {
    format!("requestBody: {}", content(media_type, schema))
}

/// What a model is shown of `answer` by the first tool.
fn shown(imported: &Imported, answer: &Value) -> Value {
    let output = imported.catalog.operations[0]
        .definition
        .output
        .as_ref()
        .unwrap();
    let shaped = toolroute_model::output::shape(
        &imported.catalog.definition.types,
        output,
        &[],
        &answer.to_string(),
    );
    serde_json::from_str(&shaped.unwrap().json.unwrap()).unwrap()
}

#[test]
fn an_output_covers_each_2xx_answer() {
    let rows = json("{ properties: { rows: { type: array } } }");
    let job = json("{ properties: { job_id: { type: string } } }");

    let imported = with_outputs(&format!("200: {rows}, 202: {job}, 204: {{}}"));

    for answer in [json!({ "rows": [1] }), json!({ "job_id": "7" })] {
        assert_eq!(shown(&imported, &answer), answer);
    }
    assert!(imported.is_exact(), "{}", imported.summary);
}

#[test]
fn an_answer_that_an_output_would_withhold_gets_none_and_a_line() {
    let rows = json("{ properties: { rows: { type: array } } }");
    for (responses, line) in [
        (
            format!("200: {}", json("{ type: string, format: binary }")),
            "the 200 answer is a file",
        ),
        (
            format!("200: {rows}, 206: {{ content: {{ text/csv: {{}} }} }}"),
            "the 206 answer is `text/csv`",
        ),
        (
            format!("200: {rows}, 202: {}", json("{}")),
            "the 202 answer is any JSON",
        ),
        (
            "200: {}".to_owned(),
            "the 200 answer, whose body is not described",
        ),
        (format!("default: {rows}"), "no 2xx answer is described"),
    ] {
        let imported = with_outputs(&responses);

        assert_eq!(imported.catalog.operations[0].definition.output, None);
        assert_has(&imported.summary, line);
        assert_has(
            &imported.summary,
            "0 exact, 0 loosened, 1 with something left out",
        );
    }
}

#[test]
fn json_under_any_media_type_is_an_output() {
    let imported = with_outputs(&format!(
        "200: {}",
        content("*/*", "{ properties: { id: { type: integer } } }")
    ));

    assert_eq!(
        shown(&imported, &json!({ "id": 1, "other": 2 })),
        json!({ "id": 1 })
    );
}

#[test]
fn an_output_leaves_secrets_out_at_any_depth() {
    let user = "{ properties: { name: { type: string }, password: { type: string }, has_password: { type: boolean }, \
        pin: { type: string, format: password }, smtp: { properties: { host: {}, apiKey: {} } }, credentials: { type: object } } }";

    let imported = with_outputs(&format!(
        "200: {}",
        json(&format!("{{ type: array, items: {user} }}"))
    ));

    let answer = json!([{ "name": "a", "password": "b", "has_password": true, "pin": "c", "smtp": { "host": "d", "apiKey": "e" }, "credentials": {} }]);
    assert_eq!(
        shown(&imported, &answer),
        json!([{ "name": "a", "has_password": true, "smtp": { "host": "d" } }])
    );
    assert_has(
        &imported.summary,
        "left out: the answer's member `password`, which looks like a secret",
    );
}

#[test]
fn a_path_parameter_that_the_path_lacks_is_a_query_argument() {
    let imported = posting(
        "parameters: [{ name: filter, in: path, required: true, schema: { type: [string, 'null'] } }, \
         { name: page, in: path, required: true, schema: { type: integer } }]",
    );

    assert_has(
        &imported.text,
        "filter: { type: string, optional: true, in: query }",
    );
    assert_has(&imported.text, "page: { type: integer, in: query }");
    assert_has(
        &imported.summary,
        "the path has no parameter `filter`, so that is a query argument",
    );
}

#[test]
fn a_file_can_be_sent_however_its_schema_says_so() {
    for (media_type, schema, expected) in [
        (
            "application/json",
            "{ type: string, format: binary }",
            "encoding: raw\n    content_type: application/json",
        ),
        (
            "multipart/form-data",
            "{ properties: { file: {} } }",
            "file: { type: bytes",
        ),
        (
            "multipart/form-data",
            "{ properties: { file: { description: A file. } } }",
            "file: { type: bytes",
        ),
        (
            "multipart/form-data",
            "{ properties: { files: { type: array, items: {} } } }",
            "items: bytes",
        ),
        (
            "multipart/form-data",
            "{ properties: { file: {} }, minProperties: 1 }",
            "file: { type: bytes",
        ),
        (
            "multipart/form-data",
            "{ additionalProperties: { type: string, format: binary } }",
            "additionalProperties: bytes",
        ),
    ] {
        let imported = posting(&body(media_type, schema));

        assert_has(&imported.text, expected);
        assert_has(&imported.text, "bytes");
    }
}

#[test]
fn what_cannot_work_as_a_tool_is_skipped() {
    for (operation, reason) in [
        (body("multipart/form-data", "{}"), "names no fields"),
        (
            body("multipart/form-data", "{ type: object }"),
            "names no fields",
        ),
        (
            "requestBody: { content: { multipart/form-data: {} } }".to_owned(),
            "names no fields",
        ),
        (
            "responses: { 101: {}, 400: {} }".to_owned(),
            "another protocol",
        ),
    ] {
        let run = run_import(&specification("post", &operation), &["--all"]);

        assert_eq!(run.code, 1);
        assert_has(&run.stderr, reason);
    }
}

#[test]
fn an_object_in_a_form_is_json_text_unless_it_has_a_style() {
    let form = |encoding: &str| {
        format!(
            "requestBody: {{ content: {{ application/x-www-form-urlencoded: {{ encoding: {encoding}, \
            schema: {{ properties: {{ owner: {{ properties: {{ name: {{ type: string }} }} }} }} }} }} }} }}"
        )
    };
    let exploded = posting(&form("{ owner: { explode: true } }"));

    // Only `any` is sent as JSON text.
    for encoding in ["{}", "{ owner: { contentType: application/json } }"] {
        let imported = posting(&form(encoding));

        assert_has(
            &imported.text,
            "owner: { type: any, optional: true, description: An object with `name`. }",
        );
        assert_eq!(
            imported.summary.matches("loosened:").count(),
            1,
            "{}",
            imported.summary
        );
    }
    assert!(exploded.is_exact());
    let folder = Folder::with(&[
        ("catalog.yaml", &exploded.text),
        ("api", &specification("post", &form("{}"))),
    ]);
    assert_has(
        &folder.run(&["check", "--against", "api"]).stdout,
        "`owner`: is wanted as JSON text",
    );
}

#[test]
fn a_request_that_sets_a_password_or_makes_an_administrator_is_fenced_off() {
    for (members, is_fenced) in [
        (
            "name: {}, password: { type: string }, admin: { type: boolean }",
            true,
        ),
        ("newPassword: {}", true),
        ("is_admin: { type: [boolean, 'null'] }", true),
        (
            "users: { type: array, items: { properties: { password: {} } } }",
            true,
        ),
        (
            "has_password: { type: boolean }, pdf_password: {}, admin: { type: string }",
            false,
        ),
    ] {
        let operation = body(
            "application/json",
            &format!("{{ properties: {{ {members} }} }}"),
        );

        let imported = import(&format!(
            "paths: {{ /user: {{ get: {{}}, post: {{ {operation} }} }} }}"
        ));

        assert_eq!(imported.fences() == ["POST /user"], is_fenced, "{members}");
    }
}

#[test]
fn the_servers_base_path_fences_nothing_off() {
    let imported = import(
        "servers: [{ url: /admin/api }]\npaths: { /items: { get: {} }, /login: { post: {} } }",
    );

    assert_eq!(imported.names(), ["get_items"]);
    assert_eq!(imported.fences(), ["POST /admin/api/login"]);
}

#[test]
fn no_tool_at_all_is_a_failure() {
    let run = run_import(
        "openapi: 3.1.0\npaths: { /login: { post: {} } }",
        &["--all"],
    );

    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert_has(&run.stderr, "fenced off: post_login");
}

#[test]
fn what_has_no_place_in_a_call_gets_a_line() {
    for (operation, line) in [
        (
            "parameters: [{ name: a, in: query, schema: { type: string } }, { name: a, in: query, schema: { type: integer } }]",
            "the query parameter `a` is listed twice",
        ),
        (
            "parameters: [{ name: Accept, in: header }]",
            "left out: the header parameter `Accept`",
        ),
        (
            "parameters: [{ name: theme, in: cookie }]",
            "left out: the cookie parameter `theme`",
        ),
        (
            "parameters: [{ name: a, in: path }, { name: a, in: query }]",
            "left out: the path parameter `a`",
        ),
        (
            "requestBody: { content: { application/xml: {}, application/json: {} } }",
            "left out: the body's media type `application/xml`",
        ),
    ] {
        let imported = posting(operation);

        assert_has(&imported.summary, line);
        assert!(!imported.is_exact());
    }
}

#[test]
fn a_wildcard_is_a_route_in_each_of_its_spellings() {
    for (spelling, declared) in [
        ("{*path}", "path"),
        ("{*path}", "*path"),
        ("{path+}", "path"),
        ("{+path}", "path"),
        ("{path:.*}", "path"),
        ("*path", "path"),
    ] {
        let paths = format!(
            "paths: {{ '/browse/{spelling}': {{ get: {{ parameters: [{{ name: '{declared}', in: path }}] }} }}, \
             '/admin/{spelling}': {{ get: {{}} }} }}"
        );

        let imported = import(&paths);

        assert_has(&imported.text, "rest: GET /browse/{*path}");
        assert_eq!(imported.fences(), ["GET /admin/{*path}"]);
        assert!(imported.is_exact(), "{}", imported.summary);
        for catalog in [
            imported.text.clone(),
            imported.text.replace("browse/{*", "browse/{"),
        ] {
            let folder = Folder::with(&[
                ("catalog.yaml", &catalog),
                ("api", &format!("openapi: 3.1.0\n{paths}")),
            ]);
            assert_has(
                &folder.run(&["check", "--against", "api"]).stdout,
                "0 findings, 0 unchecked",
            );
        }
    }
}

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn random_schema(rng: &mut Rng) -> Value {
    let member = pick(rng, &["id", "name", "password"]);
    let object = json!({ "type": "object", "properties": { member: { "type": "string" }, "size": { "type": "integer" } } });
    let binary = json!({ "type": "string", "format": "binary" });
    pick(
        rng,
        &[
            object.clone(),
            object.clone(),
            json!({ "type": "array", "items": object }),
            binary,
            json!({}),
        ],
    )
}

fn random_content(rng: &mut Rng, media_types: &[&str]) -> Value {
    let count = pick(rng, &[0, 1, 1, 1, 1, 1, 2]);
    (0..count)
        .map(|_| {
            (
                pick(rng, media_types),
                json!({ "schema": random_schema(rng) }),
            )
        })
        .collect()
}

/// Most of its parts can be used, and some of each kind cannot.
fn random_operation(rng: &mut Rng) -> Value {
    let parameter = |rng: &mut Rng| {
        json!({
            "name": pick(rng, &["key", "page", "sort", "from", "until", "Accept", "api_key"]),
            "in": pick(rng, &["query", "query", "query", "header", "header", "path", "cookie"]),
            "required": rng.bool(),
            "schema": { "type": pick(rng, &["string", "integer", "boolean"]) },
        })
    };
    let key =
        json!({ "name": "key", "in": "path", "required": true, "schema": { "type": "string" } });
    let parameters: Value = [key]
        .into_iter()
        .chain((0..rng.usize(..3)).map(|_| parameter(rng)))
        .collect();
    let sent = [
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "text/csv",
    ];
    let answered = [
        "application/json",
        "application/json",
        "application/problem+json",
        "text/csv",
    ];
    let responses: Value = (0..rng.usize(1..3))
        .map(|_| match pick(rng, &["200", "200", "201", "202", "204"]) {
            "204" => ("204", json!({})),
            status => (status, json!({ "content": random_content(rng, &answered) })),
        })
        .collect();
    json!({ "summary": "Act.", "parameters": parameters, "requestBody": { "content": random_content(rng, &sent) }, "responses": responses })
}

/// The operation without each one of its parameters, media types and responses, and with each one changed.
fn changes(operation: &Value) -> Vec<Value> {
    let keys = |pointer: &str| {
        Vec::from_iter(
            operation
                .pointer(pointer)
                .and_then(Value::as_object)
                .into_iter()
                .flatten()
                .map(|(key, _)| key.clone()),
        )
    };
    let mut all = Vec::new();
    let mut change = |pointer: &str, edit: &dyn Fn(&mut Value)| {
        let mut changed = operation.clone();
        edit(changed.pointer_mut(pointer).unwrap());
        all.push(changed);
    };
    let remove = |map: &mut Value, key: &str| map.as_object_mut().unwrap().remove(key).unwrap();
    for index in 0..operation["parameters"].as_array().unwrap().len() {
        let at = format!("/parameters/{index}");
        change("/parameters", &|all| {
            drop(all.as_array_mut().unwrap().remove(index))
        });
        change(&at, &|own| own["name"] = "other".into());
        change(&at, &|own| own["schema"]["type"] = "number".into());
        change(&at, &|own| {
            own["in"] = if own["in"] == "query" {
                "header"
            } else {
                "query"
            }
            .into()
        });
        if operation["parameters"][index]["in"] != "path" {
            change(&at, &|own| {
                own["required"] = (own["required"] == false).into()
            });
        }
    }
    let mut contents = vec!["/requestBody/content".to_owned()];
    for status in keys("/responses") {
        change("/responses", &|all| drop(remove(all, &status)));
        change("/responses", &|all| all["206"] = remove(all, &status));
        contents.push(format!("/responses/{status}/content"));
    }
    for at in contents {
        for media_type in keys(&at) {
            let other =
                json!({ "type": "object", "properties": { "other": { "type": "boolean" } } });
            change(&at, &|all| drop(remove(all, &media_type)));
            change(&at, &|all| {
                all["application/xml"] = remove(all, &media_type)
            });
            change(&at, &|all| all[&media_type]["schema"] = other.clone());
        }
    }
    all
}

#[test]
fn any_change_to_an_exact_operation_changes_the_catalog_or_the_lines() {
    let import = |operation: &Value| {
        let specification =
            json!({ "openapi": "3.1.0", "paths": { "/parts/{key}": { "post": operation } } });
        let run = run_import(
            &specification.to_string(),
            &["--operation", "POST /parts/{key}", "--outputs"],
        );
        (run.stdout, run.stderr)
    };
    let (mut rng, mut exact) = (Rng::with_seed(25), 0);

    while exact < if is_soak() { 1_000 } else { 25 } {
        let operation = random_operation(&mut rng);
        let before = import(&operation);
        if !before.1.contains(": 1 exact") {
            continue;
        }
        exact += 1;
        assert_eq!(before.1.lines().count(), 1, "{}", before.1);

        for changed in changes(&operation) {
            assert_ne!(import(&changed), before, "\n{operation}\n{changed}");
        }
    }
}
