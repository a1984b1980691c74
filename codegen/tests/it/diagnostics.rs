//! One snapshot for each way that a catalog can be wrong. `SNAPSHOTS=overwrite` rewrites them.

use std::path::{Path, PathBuf};

use crate::process;

pub fn cases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnostics");
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "yaml"));
    paths.sort();
    paths
}

#[test]
fn each_fault_has_its_rule_place_and_fix() {
    for path in cases() {
        let (report, output) = process(&std::fs::read_to_string(&path).unwrap());

        let is_warning = path
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with("warning_");
        assert_eq!(output.is_some(), is_warning, "{}\n{report}", path.display());
        snapbox::assert_data_eq!(
            report + "\n",
            snapbox::Data::read_from(&path.with_extension("stderr"), None).raw()
        );
    }
}

#[test]
fn places_are_the_same_with_crlf_and_a_byte_order_mark() {
    for path in cases() {
        let text = std::fs::read_to_string(&path).unwrap();

        assert_eq!(
            process(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).0,
            process(&text).0
        );
    }
}

#[test]
fn columns_count_characters() {
    let (report, _) = process(
        "version: 1\nname: x\noperations: { a: { description: 日本語, sensitivity: raed, rest: GET / } }",
    );

    assert!(report.contains("catalog.yaml:3:51"), "{report}");
}

#[test]
fn a_stated_reason_or_privacy_silences_a_warning() {
    let text = "{ version: 1, name: x, operations: {
        a: { description: A, sensitivity: read, reviewed: Shows names only., rest: GET /members },
        b: { description: B, sensitivity: write, input: { password: { type: string, private: true } }, rest: POST /b } } }";

    let (report, output) = process(text);

    assert_eq!(report, "");
    assert!(output.unwrap().contains("**reviewed:** Shows names only."));
}
