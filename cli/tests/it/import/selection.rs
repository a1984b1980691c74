//! Which operations become tools, and under what names.

use super::{Imported, import, run_import};
use crate::support::assert_has;

const API: &str = "\
openapi: 3.0.3
info: { title: Corner Shop }
paths:
  /orders:
    get: { operationId: listOrders, tags: [orders] }
    head: { operationId: probeOrders, tags: [orders] }
  /users/{id}:
    parameters: [{ name: id, in: path, required: true }]
    get: { operationId: getUser, tags: [users] }
  /login:
    post: { operationId: logIn, tags: [users] }
";

#[test]
fn no_selection_lists_and_imports_nothing() {
    let result = run_import(API, &[]);
    assert_eq!(result.code, 0);
    assert_eq!(
        result.stdout,
        "\
operation     route            tags
list_orders   GET /orders      orders
probe_orders  HEAD /orders     orders
get_user      GET /users/{id}  users
log_in        POST /login      users   looks like sign-in
"
    );
    assert_has(&result.stderr, "4 operations, none imported");
}

#[test]
fn all_fences_off_ceremonies_and_skips_what_cannot_be_a_tool() {
    let imported = Imported::from(run_import(API, &["--all"]));
    assert_eq!(imported.catalog.definition.name, "corner_shop");
    assert_eq!(imported.names(), ["list_orders", "get_user"]);
    assert_eq!(imported.fences(), ["POST /login"]);
    assert_has(
        &imported.summary,
        "fenced off: log_in (POST /login) looks like sign-in",
    );
    assert_has(
        &imported.summary,
        "skipped: probe_orders: a tool's method is",
    );
    assert_has(
        &imported.summary,
        "imported 2 of 4 operations: 2 exact, 0 loosened; 1 fenced off, 1 skipped",
    );
}

#[test]
fn only_naming_a_ceremony_makes_it_a_tool() {
    let by_tag = Imported::from(run_import(API, &["--tag", "users"]));
    assert_eq!(
        (by_tag.names(), by_tag.fences()),
        (vec!["get_user"], vec!["POST /login"])
    );
    for name in ["logIn", "log_in", "POST /login"] {
        let named = Imported::from(run_import(API, &["--tag", "users", "--operation", name]));
        assert_eq!(
            (named.names(), named.fences()),
            (vec!["get_user", "log_in"], vec![])
        );
        assert_has(&named.text, "reviewed: Imported by name");
    }
}

#[test]
fn a_choice_that_selects_nothing_is_a_wrong_call() {
    let result = run_import(API, &["--operation", "getUsr", "--tag", "order"]);
    assert_eq!((result.code, result.stdout.as_str()), (2, ""));
    assert_has(&result.stderr, "did you mean `getUser`?");
    assert_has(&result.stderr, "did you mean `orders`?");
}

#[test]
fn skipping_a_named_operation_is_a_failure_that_prints_the_rest() {
    let result = run_import(
        API,
        &["--operation", "probeOrders", "--operation", "getUser"],
    );
    assert_eq!(result.code, 1);
    assert_has(&result.stdout, "get_user:");
}

#[test]
fn each_kind_of_ceremony_is_fenced_off_and_its_neighbours_are_not() {
    let fenced = [
        "/auth/refresh",
        "/account/forgot-password",
        "/v1/api-keys",
        "/runners/registration-token",
        "/teams/{id}/members",
        "/admin/flags",
        "/webhooks/stripe",
        "/stripe-webhook",
        "/pay/callback",
    ];
    let tools = [
        "/authors",
        "/keywords",
        "/webhooks",
        "/webhooks/{id}",
        "/tokenize",
    ];
    let paths: String = fenced
        .iter()
        .chain(&tools)
        .map(|path| format!("  {path}: {{ post: {{}} }}\n"))
        .collect();
    let imported = import(&format!("paths:\n{paths}"));
    assert_eq!(imported.fences(), fenced.map(|path| format!("POST {path}")));
    assert_eq!(imported.names().len(), tools.len());
}

#[test]
fn a_named_tool_wins_over_a_ceremony_that_would_cover_it() {
    let api = "openapi: 3.1.0\npaths:\n  /members/{id}: { get: {} }\n  /members/me: { get: { operationId: me } }";
    let imported = Imported::from(run_import(api, &["--all", "--operation", "me"]));
    assert_eq!((imported.names(), imported.fences()), (vec!["me"], vec![]));
    assert_has(&imported.summary, "as a ceremony it would cover `me`");
}

#[test]
fn accented_names_keep_their_letters() {
    let imported = import(
        "\
info: { title: Gäste Café }
components: { schemas: { Größe: { type: integer, minimum: 1 } } }
paths:
  /a: { get: { operationId: créerÉlève, parameters: [{ name: größe, in: query, schema: { $ref: '#/components/schemas/Größe' } }] } }
  /b: { get: { operationId: cre\u{301}erCours } }
",
    );
    assert_eq!(imported.names(), ["creer_eleve", "creer_cours"]);
    for expected in [
        "name: gaste_cafe\n",
        "  Grosse: ",
        "grosse: { type: Grosse",
        "größe",
    ] {
        assert_has(&imported.text, expected);
    }
}

#[test]
fn odd_long_and_colliding_names_become_valid_unique_and_stable() {
    let long = "Api.v2/Users_GetById".repeat(5);
    let mut paths = vec![
        "  /a: { get: { operationId: Api.v2/Users_GetById } }\n".to_owned(),
        format!("  /b: {{ get: {{ operationId: {long}1 }} }}\n"),
        format!("  /c: {{ get: {{ operationId: {long}2 }} }}\n"),
        "  /d: { get: { operationId: list, tags: [cats] } }\n".to_owned(),
        "  /e: { get: { operationId: list, tags: [dogs] } }\n".to_owned(),
        "  /f: { get: { operationId: getUser } }\n".to_owned(),
        "  /g: { get: { operationId: get_user } }\n".to_owned(),
        "  /h/{id}: { get: {} }\n".to_owned(),
        "  /i: { get: { operationId: 注文 } }\n".to_owned(),
        "  /j: { get: { operationId: 3dModels } }\n".to_owned(),
        "  /k-l: { get: {} }\n".to_owned(),
        "  /k/l: { get: {} }\n".to_owned(),
    ];
    let imported = import(&format!("paths:\n{}", paths.concat()));
    let mut names = imported.names();
    assert_eq!(names.len(), paths.len());
    assert_eq!(names[0], "api_v2_users_get_by_id");
    assert_eq!(
        names[3..10],
        [
            "cats_list",
            "dogs_list",
            "get_f",
            "get_user",
            "get_h_by_id",
            "get_i",
            "n3d_models"
        ]
    );

    let alone = run_import(
        &format!("openapi: 3.1.0\npaths:\n{}", paths.concat()),
        &["--tag", "dogs"],
    );
    assert_eq!(Imported::from(alone).names(), ["dogs_list"]);
    paths.reverse();
    names.reverse();
    assert_eq!(
        import(&format!("paths:\n{}", paths.concat())).names(),
        names
    );
}
