//! Generated files that are checked in are fresh, and the docs' catalogs are valid.

use std::path::{Path, PathBuf};

use toolroute_codegen::__private::{
    editor_schema, is_current, load, load_text, openapi, review, rust, tools_json, yaml,
};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[track_caller]
fn assert_fresh(path: &str, text: &str) {
    assert!(
        is_current(&root().join(path), text),
        "{path} is stale; run scripts/generate.sh"
    );
}

#[test]
fn the_reference_catalogs_output_is_fresh() {
    let loaded = load(&root().join("catalog.yaml"));
    assert_eq!(loaded.report.render(false), "");
    let catalog = loaded.catalog.unwrap();

    assert_fresh("generated/catalog.rs", &rust(&catalog));
    assert_fresh("generated/tools.json", &tools_json(&catalog));
    assert_fresh("generated/openapi.json", &openapi(&catalog));
    assert_fresh("generated/REVIEW.md", &review(&catalog));
}

#[test]
fn the_code_of_examples_and_fixtures_is_fresh() {
    let script = include_str!("../../../scripts/generate.sh");
    let folders = script
        .lines()
        .filter_map(|line| line.strip_prefix("rust_only "));
    assert_eq!(folders.clone().count(), 5);
    for folder in folders {
        let catalog = load(&root().join(folder).join("catalog.yaml")).catalog;
        assert_fresh(&format!("{folder}/catalog.rs"), &rust(&catalog.unwrap()));
    }
}

#[test]
fn the_editor_schema_is_fresh() {
    assert_fresh("docs/catalog.schema.json", &editor_schema());
}

fn to_json(node: &yaml::Node) -> serde_json::Value {
    match (&node.value, node.scalar()) {
        (yaml::Value::Sequence(items), _) => items.iter().map(to_json).collect(),
        (yaml::Value::Mapping(entries), _) => entries
            .iter()
            .map(|(key, value)| (key.text().unwrap(), to_json(value)))
            .collect(),
        (_, Some(yaml::Scalar::Text(text))) => text.into(),
        _ => node.text().unwrap().parse().unwrap_or_default(),
    }
}

#[test]
fn the_editor_schema_accepts_catalogs_and_marks_mistakes() {
    let validator = jsonschema::validator_for(&editor_schema().parse().unwrap()).unwrap();
    let accepts = |path: &str| {
        validator.is_valid(&to_json(
            &yaml::parse(
                &std::fs::read_to_string(root().join(path)).unwrap(),
                1 << 20,
            )
            .root
            .unwrap(),
        ))
    };

    for path in [
        "catalog.yaml",
        "tests/catalogs/wire.yaml",
        "tests/catalogs/language.yaml",
        "tests/catalogs/endpoint.yaml",
        "tests/catalogs/results.yaml",
    ] {
        assert!(accepts(path), "{path}");
    }
    for name in [
        "key_misspelt",
        "key_value_misspelt",
        "key_wrong_shape",
        "schema_required",
        "schema_format",
    ] {
        assert!(
            !accepts(&format!("codegen/tests/diagnostics/{name}.yaml")),
            "{name}"
        );
    }
}

/// A YAML block that starts with a catalog's key is checked; one without a heading gets one.
#[test]
fn each_catalog_in_the_docs_passes_without_a_warning() {
    let pages = root()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root().join("README.md")]);
    let mut checked = 0;
    for page in pages.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = std::fs::read_to_string(&page)
            .unwrap()
            .replace("\r\n", "\n");
        for block in text
            .split("```yaml\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
        {
            let catalog = match block
                .lines()
                .find(|line| !line.starts_with('#'))
                .unwrap_or_default()
            {
                "version: 1" => block.to_owned(),
                "scopes:" | "types:" | "operations:" => {
                    format!("version: 1\nname: example\n{block}")
                }
                _ => continue,
            };

            assert_eq!(
                load_text(&page.display().to_string(), &catalog)
                    .report
                    .render(false),
                ""
            );
            checked += 1;
        }
    }
    assert!(checked >= 5, "{checked}");
}
