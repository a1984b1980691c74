//! `include`: several files make one catalog.

use std::process::Command;

use crate::support::{Folder, assert_has, run};

const CATALOG: &str = "\
version: 1
name: shop
include: [teams/billing.yaml]
types:
  Money: { type: integer, minimum: 0 }
operations:
  get_key:
    description: Show a key.
    sensitivity: read
    input: { id: Id }
    rest: GET /things/{id}
";

const BILLING: &str = "\u{feff}# The billing team's.\r
types:\r
  Id: &text { type: string, maxLength: 9 }\r
operations:\r
  refund:\r
    description: Refund.\r
    sensitivity: write\r
    input: { cents: Money, reason: *text }\r
    rest: POST /refunds\r
ceremonies:\r
  payouts: { reason: Moves money., routes: [ANY /payouts/**] }\r
";

fn folder(catalog: &str, billing: &str) -> Folder {
    Folder::with(&[
        ("api/catalog.yaml", catalog),
        ("api/teams/billing.yaml", billing),
    ])
}

fn errors(catalog: &str, billing: &str) -> String {
    let checked = folder(catalog, billing).run(&["check", "api/catalog.yaml"]);
    assert_eq!(checked.code, 1, "{}", checked.stdout);
    checked.stderr.replace('\\', "/")
}

#[test]
fn each_file_can_use_the_others_types_and_each_ceremony_fences_every_route() {
    let checked = folder(CATALOG, BILLING).run(&["check", "api/catalog.yaml"]);

    assert_eq!((checked.code, &*checked.stderr), (0, ""));
    assert_has(&checked.stdout, "2 operations");
    assert_has(
        &errors(&CATALOG.replace("/things/", "/payouts/"), BILLING),
        "payouts",
    );
}

#[test]
fn an_error_names_its_own_file_and_line() {
    let misspelt = BILLING.replace("cents: Money", "cents: Mony");
    for (catalog, billing, rule, place) in [
        (CATALOG, &*misspelt, "Mony", "api/teams/billing.yaml:8:21"),
        (CATALOG, "types: [\n", "error", "api/teams/billing.yaml:"),
        (
            CATALOG,
            &BILLING.replace("refund:", "get_key:"),
            "`get_key` is already in api/catalog.yaml",
            "api/teams/billing.yaml:5:3",
        ),
        (
            CATALOG,
            &format!("{BILLING}include: [more.yaml]"),
            "`include` is not a key of an included file",
            "api/teams/billing.yaml:12:1",
        ),
        (
            &CATALOG.replace("teams/", "team/"),
            BILLING,
            "cannot read api/team/billing.yaml",
            "api/catalog.yaml:3:11",
        ),
        (
            &CATALOG.replace(
                "[teams/billing.yaml",
                "[teams/billing.yaml, teams/billing.yaml",
            ),
            BILLING,
            "included twice",
            "api/catalog.yaml:3:31",
        ),
        (
            &CATALOG.replace("teams/billing", "catalog"),
            BILLING,
            "`version` is not a key of an included file",
            "api/catalog.yaml:1:1",
        ),
    ] {
        let errors = errors(catalog, billing);

        assert_has(&errors, rule);
        assert_has(&errors, place);
    }
    let as_json =
        folder(CATALOG, &misspelt).run(&["check", "api/catalog.yaml", "--format", "json"]);
    let first = as_json.stdout.parse::<serde_json::Value>().unwrap()["diagnostics"][0].take();
    assert!(first["file"].as_str().unwrap().ends_with("billing.yaml") && first["line"] == 8);
}

#[test]
fn a_base_is_read_with_the_files_of_its_own_commit() {
    let folder = folder(CATALOG, BILLING);
    for arguments in [
        "init --quiet",
        "add --all",
        "commit --quiet --no-gpg-sign --message first",
    ] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(arguments.split(' '));
        assert_eq!(run(git.current_dir(folder.path(""))).code, 0);
    }
    let diff = || folder.run(&["diff", "api/catalog.yaml", "--base", "HEAD"]);
    let replace = |name: &str, text: &str| std::fs::write(folder.path(name), text).unwrap();

    std::fs::remove_dir_all(folder.path("api/teams")).unwrap();
    replace("api/catalog.yaml", &CATALOG.replace("teams/", ""));
    replace("api/billing.yaml", BILLING);
    let moved = diff();
    replace(
        "api/billing.yaml",
        &BILLING.replace("ANY /payouts/**", "POST /payouts"),
    );
    let changed = diff();

    assert_eq!((moved.code, changed.code), (0, 1), "{}", moved.stderr);
    assert_has(&changed.stdout, "payouts");
}
