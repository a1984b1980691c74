//! Specifications as people really have them.

use super::{Imported, import, run_import};
use crate::support::{Folder, assert_has};

const YAML: &str = "\
openapi: 3.0.3
paths:
  /notes:
    post:
      description: |
        Add a note.
        😀
      requestBody:
        $ref: '#/components/requestBodies/Note'
      responses:
        200: { $ref: '#/components/responses/Done' }
components:
  responses:
    Done: { description: Done. }
  requestBodies:
    Note:
      content:
        application/json:
          schema:
            properties:
              size: { type: integer, minimum: 0, maximum: 18446744073709551615 }
";

const JSON: &str = r#"{
	"openapi":"3.0.3",
	"paths":{"\/notes":{"post":{"description":"Add a note.\r\n\ud83d\ude00","requestBody":{"content":{"application/json":{
		"schema":{"properties":{"size":{"type":"integer","minimum":0,"maximum":18446744073709551615}}}}}}}}}
}"#;

fn refusal(specification: &str) -> String {
    let result = run_import(specification, &["--all"]);
    assert_eq!(
        (result.code, result.stdout.as_str()),
        (1, ""),
        "{}",
        result.stderr
    );
    result.stderr
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    let text = |specification: &str| Imported::from(run_import(specification, &["--all"])).text;
    let clean = text(YAML);
    assert_has(&clean, "format: uint64, maximum: 18446744073709551615");
    for variant in [
        format!("\u{feff}{}", YAML.replace('\n', "\r\n")),
        YAML.replace("3.0.3", "3.0"),
        JSON.to_owned(),
        JSON.replace(['\n', '\t'], ""),
        format!("\u{feff}{}", JSON.replace('\n', "\r\n")),
    ] {
        assert_eq!(text(&variant), clean);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for end in (1..JSON.len()).step_by(7) {
        assert_has(&refusal(&JSON[..end]), "cut short");
    }
    assert_has(
        &refusal(YAML.split("components:").next().unwrap()),
        "cut short",
    );
    assert_has(&refusal("openapi: 3.1.0\ninfo:\n  title: A\n"), "cut short");
    assert_has(&refusal(""), "the file is empty");
}

#[test]
fn a_file_of_another_kind_gets_advice() {
    assert_has(&refusal("swagger: '2.0'\npaths: {}"), "convert it first");
    assert_has(&refusal("<html>Sign in</html>"), "not an OpenAPI file");
    assert_has(
        &Folder::with(&[])
            .run(&["import", "https://api.invalid/openapi.json"])
            .stderr,
        "download the file first",
    );
}

#[test]
fn a_reference_to_a_missing_file_skips_only_what_needs_it() {
    let imported = import(
        "\
paths:
  /a: { get: {} }
  /b: { $ref: b.yaml }
  /c: { get: { parameters: [{ name: c, in: query, schema: { $ref: '#/components/schemas/C' } }] } }
components: { schemas: { C: { items: { $ref: 'common.yaml#/C' } } } }
",
    );
    assert_eq!(imported.names(), ["get_a"]);
    assert_has(
        &imported.summary,
        "skipped: the path /b: `b.yaml` is in another file",
    );
    assert_has(
        &imported.summary,
        "skipped: get_c: `common.yaml#/C` is in another file, which cannot be read",
    );
}

#[test]
fn a_repeated_key_is_a_warning() {
    assert_has(
        &import("paths:\n  /a: { get: { summary: A, summary: B } }").summary,
        "warning: `summary` is a duplicate key",
    );
}

#[test]
fn past_a_limit_a_file_is_refused() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("huge"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    assert_has(
        &folder.run(&["import", "huge"]).stderr,
        "larger than the limit of 64 MiB",
    );
    assert_has(
        &refusal(&"[".repeat(100_000)),
        "nests deeper than the limit",
    );
    let aliases: String = (0..40)
        .map(|level| format!("a{}: &a{0} [*a{level}, *a{level}]\n", level + 1))
        .collect();
    assert_has(
        &refusal(&format!("a0: &a0 x\n{aliases}")),
        "the aliases expand past the limit",
    );
}

#[test]
fn no_damage_makes_it_crash() {
    let mut rng = fastrand::Rng::with_seed(8);
    let odd = [
        "[]",
        "{}",
        "null",
        "-1",
        "''",
        "{ $ref: '#' }",
        "{ $ref: '#/paths' }",
        "[[1]]",
        "1e999",
        "é",
    ];
    for _ in 0..if crate::support::is_soak() { 2000 } else { 100 } {
        let mut lines: Vec<_> = YAML.lines().map(str::to_owned).collect();
        let line = rng.usize(1..lines.len());
        let indent = |line: &str| line.len() - line.trim_start().len();
        let below = lines[line + 1..]
            .iter()
            .take_while(|inner| indent(inner) > indent(&lines[line]))
            .count();
        lines[line] = format!(
            "{}: {}",
            lines[line].split(':').next().unwrap(),
            odd[rng.usize(..odd.len())]
        );
        lines.drain(line + 1..=line + below);
        let result = run_import(&lines.join("\n"), &["--all"]);
        assert!(result.code < 2, "{}\n{}", lines.join("\n"), result.stderr);
    }
}

#[test]
fn references_cannot_multiply_text_without_end() {
    let text = "a".repeat(1 << 20);
    let paths: String = (0..5000)
        .map(|index| format!("  /p{index}: {{ $ref: '#/x-item' }}\n"))
        .collect();
    let specification =
        format!("openapi: 3.1.0\nx-item: {{ get: {{ summary: {text} }} }}\npaths:\n{paths}");
    assert_has(&refusal(&specification), "larger than the limit of 16 MiB");
}

#[test]
fn a_file_of_very_many_small_values_is_refused() {
    let flat = format!(
        "[{}1]",
        "1,".repeat(toolroute_codegen::__private::yaml::MAX_NODES)
    );

    assert_has(
        &refusal(&flat),
        "more than the limit of 5000000 keys and values",
    );
}
