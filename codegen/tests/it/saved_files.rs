//! A catalog gives the same output however it was saved.

use toolroute_codegen::__private::load;

use crate::process;

const CLEAN: &str = r#"version: 1
name: shop
operations:
  get_order:
    description: "Zeigt 注文 🙂.\nSecond line."
    sensitivity: read
    input:
      id: { type: string, maxLength: 8 }
    rest: GET /orders/{id}
  get_bill:
    description: Show a bill.
    sensitivity: read
    input:
      id: { type: string, maxLength: 8 }
    rest: GET /bills/{id}
"#;

const WITH_ANCHORS: &str = "%YAML 1.2
---
# A comment.
version: 1
name: 'shop'

operations:
    get_order: &reading
        description: |-
            Zeigt 注文 🙂.
            Second line.
        sensitivity: read   # Another.
        input:
            id: &id
                type: string
                maxLength: 8
        rest: GET   /orders/{id}
    get_bill:
        <<: *reading
        description: >-
            Show a
            bill.
        input: { id: *id }
        rest: \"GET /bills/{id}\"
...
";

const AS_JSON: &str = "{\n\t\"version\":1,\n\t\"name\": \"shop\",\n\t\"operations\": {
\t\t\"get_order\": {\"description\":\"Zeigt \\u6ce8\\u6587 \\ud83d\\ude42.\\nSecond line.\",\"sensitivity\":\"read\",
\t\t\t\"input\":{\"id\":{\"type\":\"string\",\"maxLength\":8.0}},\"rest\":\"GET \\/orders\\/{id}\"},
\t\t\"get_bill\": {\"rest\":\"GET /bills/{id}\",\"description\":\"Show a bill.\",\"sensitivity\":\"read\",
\t\t\t\"input\":{\"id\":{\"maxLength\":8,\"type\":\"string\"}}}\n\t}\n}";

#[test]
fn every_way_of_saving_gives_the_same_output() {
    let expected = process(CLEAN);
    assert!(expected.1.as_ref().unwrap().contains("Zeigt 注文 🙂."));
    for text in [CLEAN, WITH_ANCHORS, AS_JSON, &format!("---\n{CLEAN}---\n")] {
        for saved in [
            text.to_owned(),
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.trim_end().to_owned(),
            format!("{text}\n\n  \n"),
        ] {
            assert_eq!(process(&saved), expected, "{saved}");
        }
    }
}

#[test]
fn an_enum_of_strings_is_what_was_typed() {
    let text = CLEAN
        .replace(
            "maxLength: 8",
            "enum: [yes, 1.10, 007, 'null', true, +1, 0x1F], default: 1.10",
        )
        .replace("/{id}", "");

    let output = process(&text).1.unwrap();

    assert!(
        output.contains(r#""enum": ["yes","1.10","007","null","true","+1","0x1F"]"#),
        "{output}"
    );
    assert!(output.contains(r#""default": "1.10""#));
}

#[test]
fn a_file_that_is_not_utf8_or_is_missing_gets_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("catalog.yaml");
    assert!(
        load(&path)
            .report
            .render(false)
            .starts_with("error: cannot read")
    );
    let utf16: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        [&[0xff, 0xfe], &utf16[..]].concat(),
        b"v\0e\0r\0".into(),
        b"name: caf\xe9".into(),
    ] {
        std::fs::write(&path, bytes).unwrap();

        let report = load(&path).report.render(false);

        assert!(
            report.contains("help: save it") && report.contains("UTF-8"),
            "{report}"
        );
    }
}

#[test]
fn text_copied_from_a_page_gets_the_cause() {
    assert!(
        process(&format!("```yaml\n{CLEAN}```\n"))
            .0
            .contains("Markdown code fence")
    );
    assert!(
        process(&CLEAN.replace("version: ", "version:\u{a0}"))
            .0
            .contains("no-break space")
    );
}
