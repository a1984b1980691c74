//! Users' own scripts read catalogs too, so each must mean the same to another YAML reader.

use std::path::{Path, PathBuf};

use toolroute_codegen::__private::load_text;

use crate::support::workspace;

/// Everything that a checked catalog holds, or its errors.
fn meaning(text: &str) -> Result<String, String> {
    let loaded = load_text("catalog.yaml", text);
    let catalog = loaded.catalog.ok_or_else(|| loaded.report.render(false))?;
    let mut meaning = serde_json::to_string(&catalog.definition).unwrap();
    for operation in &catalog.operations {
        meaning += &serde_json::to_string(&operation.definition).unwrap();
        meaning += &format!(
            "{:?}",
            (
                &operation.targets,
                &operation.input_type,
                &operation.reviewed
            )
        );
    }
    Ok(meaning)
}

/// The catalog as JSON, in which nothing is left to a reader's choice.
fn as_serde_yaml_reads_it(text: &str) -> String {
    let mut value: serde_yaml::Value = serde_yaml::from_str(text).expect(text);
    // A script asks for this where a file merges, since it takes a quoted `"<<"` for a merge key too.
    if text.contains("<<: ") {
        value.apply_merge().unwrap();
    }
    serde_json::to_string(&value).unwrap()
}

#[track_caller]
pub fn assert_serde_yaml_agrees(text: &str) {
    let json = as_serde_yaml_reads_it(text);
    assert!(
        meaning(&json) == meaning(text),
        "serde_yaml reads\n{text}\nas\n{json}"
    );
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_shipped = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        !name.starts_with('.') && !["target", "node_modules", "tests"].contains(&&*name)
    };
    let shipped = entries.filter(is_shipped);
    shipped
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn every_catalog_in_the_repository_and_its_pages_means_the_same_to_serde_yaml() {
    let mut texts = Vec::new();
    for path in files(workspace()) {
        let read = || std::fs::read_to_string(&path).unwrap();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("yaml") => texts.push(read()),
            Some("md") => {
                for block in read().split("```yaml\n").skip(1) {
                    let block = block.split("```").next().unwrap();
                    texts.extend([
                        block.to_owned(),
                        format!("version: 1\nname: excerpt\n{block}"),
                    ]);
                }
            }
            _ => {}
        }
    }
    texts.retain(|text| load_text("catalog.yaml", text).catalog.is_some());

    assert!(texts.len() >= 5, "only {} catalogs were found", texts.len());
    texts.iter().for_each(|text| assert_serde_yaml_agrees(text));
}

#[test]
fn a_catalog_that_the_two_read_differently_is_noticed() {
    let text = "version: 1\nname: a\noperations:\n  a: { description: A, sensitivity: read, rest: GET /a, \
                input: { v: { type: string, enum: [1.10] } } }";

    assert_ne!(meaning(&as_serde_yaml_reads_it(text)), meaning(text));
}
