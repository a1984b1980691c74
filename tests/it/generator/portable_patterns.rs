//! A published `pattern` compiles in every client, and the catalog's own is what calls must meet.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{outside, reference_validator};

echo_api!("patterns"; take Take,);

/// An argument, a value that fits, and one that does not.
const CASES: [(&str, &str, &str); 7] = [
    ("plain", r"]./\p", "a./p"),
    ("escapes", "ftp://a_b-&", "ftp://A-&"),
    ("angles", "<a>", "a"),
    ("named", "2026", "26"),
    ("codes", ".😀\n", "x😀\n"),
    ("letters", "Grüße", "R2"),
    ("either", "42", "R2"),
];

async fn published() -> Value {
    api().await.published().await["take"]["inputSchema"].clone()
}

#[tokio::test]
async fn a_pattern_is_published_in_the_shared_syntax_or_else_in_words() {
    let schema = published().await;

    let pattern = |name: &str| schema["properties"][name]["pattern"].as_str();
    assert_eq!(pattern("plain"), Some(r"^(?:\d{2}|[a-z\-\]])\.\/\\p$"));
    assert_eq!(
        pattern("escapes"),
        Some(r"^ftp:\/\/[a-z_]+-[\u0026\u0026]$")
    );
    assert_eq!(pattern("named"), Some(r"^(\d{4})$"));
    assert_eq!(pattern("codes"), Some(r"^\u002e😀\u000a$"));
    assert_eq!(
        schema["properties"]["letters"],
        json!({ "type": "string", "description": r"A word. Must match the regular expression `^\p{L}+$`." })
    );
}

#[tokio::test]
async fn the_whole_pattern_is_enforced_and_the_published_schema_admits_what_it_admits() {
    let (api, validator) = (api().await, reference_validator(&published().await));
    for (name, fitting, other) in CASES {
        let arguments = json!({ name: fitting });

        assert!(validator.is_valid(&arguments), "{name}");
        let (answer, seen) = api.call("take", &arguments.to_string()).await;
        assert!(seen.is_some(), "{}", answer.text);
        assert!(
            !api.refusal("take", &json!({ name: other }).to_string())
                .await
                .is_empty()
        );
    }
}

#[tokio::test]
#[ignore = "needs Node and Python"]
async fn javascript_and_python_read_each_published_pattern_as_the_server_does() {
    let schema = published().await;
    let cases: Vec<_> = (CASES.iter())
        .filter_map(|(name, fitting, other)| {
            Some([
                schema["properties"][name]["pattern"].as_str()?,
                fitting,
                other,
            ])
        })
        .collect();
    assert_eq!(cases.len(), 5);
    let javascript = "for (const [p, yes, no] of JSON.parse(process.argv[1])) \
        { const r = new RegExp(p, 'u'); if (!r.test(yes) || r.test(no)) throw p }";
    let python = "import json, re, sys\n\
        for p, yes, no in json.loads(sys.argv[1]): assert re.search(p, yes) and not re.search(p, no), p";

    for (program, options) in [
        (outside("TOOLROUTE_NODE"), ["-e", javascript]),
        ("python3".into(), ["-c", python]),
    ] {
        let output = Command::new(program)
            .args(options)
            .arg(json!(cases).to_string())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
