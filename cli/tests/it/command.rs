//! What all subcommands share, and `check`, `generate` and `schema` as commands.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, run};

const CATALOG: &str = "\
version: 1
name: notes
scopes: { reader: [], editor: [] }
operations:
  get_note:
    description: Read a note.
    sensitivity: read
    input: { id: string }
    rest: GET /notes/{id}
  add_note:
    description: Add a note, which takes rather more words to explain than reading one does.
    sensitivity: write
    input: { title: string, text: string }
    only: [editor]
    rest: POST /notes
";

fn valid() -> Folder {
    Folder::with(&[("catalog.yaml", CATALOG)])
}

fn faulty() -> Folder {
    Folder::with(&[("catalog.yaml", &CATALOG.replace("id: string", "id: strng"))])
}

#[test]
fn help_names_every_subcommand_and_each_explains_itself() {
    let help = valid().run(&["--help"]);
    assert_eq!(help.code, 0);
    assert_has(&help.stdout, "2 for a wrong call");
    for name in [
        "check", "generate", "openapi", "import", "diff", "schema", "call",
    ] {
        assert_has(&help.stdout, &format!("\n  {name} "));
        assert_has(
            &valid().run(&[name, "--help"]).stdout,
            &format!("Usage: toolroute {name}"),
        );
    }
}

#[test]
fn a_wrong_call_exits_2_and_prints_no_result() {
    for call in [
        &[][..],
        &["chek"],
        &["check", "--format", "xml"],
        &["import"],
        &["diff", "a"],
    ] {
        let result = valid().run(call);
        assert_eq!((result.code, result.stdout.as_str()), (2, ""), "{call:?}");
        assert_ne!(result.stderr, "");
    }
}

#[test]
fn a_faulty_or_missing_catalog_exits_1() {
    for call in ["check", "generate", "openapi"] {
        let result = faulty().run(&[call]);
        assert_eq!((result.code, result.stdout.as_str()), (1, ""));
        assert_has(&result.stderr, "catalog.yaml:8:18");
        let result = Folder::with(&[]).run(&[call]);
        assert_eq!(result.code, 1);
        assert_has(&result.stderr, "cannot read catalog.yaml");
    }
}

#[test]
fn a_warning_is_no_failure() {
    let result = Folder::with(&[(
        "catalog.yaml",
        &CATALOG.replace("POST /notes", "POST /login"),
    )])
    .run(&["check"]);
    assert_eq!(result.code, 0);
    assert_has(&result.stderr, "warning: this route looks like a ceremony");
}

#[test]
fn the_sizes_are_those_of_the_published_tools() {
    let folder = valid();
    folder.run(&["generate"]);
    let read = |name: &str| std::fs::read_to_string(folder.path(name)).unwrap();
    let tools: Value = serde_json::from_str(&read("generated/tools.json")).unwrap();
    let [get, add] = [0, 1].map(|index| tools["tools"][index].to_string().len());

    let report: Value =
        serde_json::from_str(&folder.run(&["check", "--format", "json"]).stdout).unwrap();

    assert_eq!(
        [&report["tools"][0]["bytes"], &report["tools"][1]["bytes"]],
        [get, add]
    );
    assert_eq!(
        report["scopes"][0],
        json!({ "name": "reader", "tools": 1, "bytes": get + "[]".len() })
    );
    assert_eq!(report["scopes"][1]["bytes"], get + add + "[,]".len());
    let text = folder.run(&["check"]).stdout;
    assert_has(&text, "heaviest: `add_note`");
    for shown in [text, read("generated/REVIEW.md").replace(',', "")] {
        for bytes in [get, add, get + add + 3] {
            assert_has(&shown, &bytes.to_string());
        }
    }
}

#[test]
fn json_holds_the_diagnostics() {
    let result = faulty().run(&["check", "--format", "json"]);
    let report: Value = serde_json::from_str(&result.stdout).unwrap();
    assert_eq!((result.code, result.stderr.as_str()), (1, ""));
    assert_eq!(report["valid"], false);
    assert_eq!(
        report["diagnostics"],
        json!([{
            "level": "error", "message": "`strng` is not a type", "help": "did you mean `string`?",
            "file": "catalog.yaml", "line": 8, "column": 18, "subject": "get_note",
        }])
    );
}

#[test]
fn generate_check_finds_stale_files_and_writes_nothing() {
    let folder = valid();
    assert_eq!(folder.run(&["generate", "--check"]).code, 1);
    assert!(!folder.path("generated").exists());
    assert_eq!(folder.run(&["generate"]).code, 0);
    assert_eq!(folder.run(&["generate", "--check"]).code, 0);

    std::fs::write(
        folder.path("catalog.yaml"),
        CATALOG.replace("Read a", "Fetch a"),
    )
    .unwrap();

    let result = folder.run(&["generate", "--check"]);
    assert_eq!(result.code, 1);
    assert_has(&result.stderr, "help: run `toolroute generate");
}

#[test]
fn schema_prints_a_json_schema_of_catalogs() {
    let schema = serde_json::from_str(&valid().run(&["schema"]).stdout).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(validator.is_valid(&json!({ "version": 1, "name": "a", "operations": {} })));
    assert!(!validator.is_valid(&json!({ "version": 1, "name": "a", "operation": {} })));
}

#[test]
fn a_pipe_gets_no_colour() {
    assert!(!faulty().run(&["check"]).stderr.contains('\x1b'));
    assert!(!valid().run(&["--help"]).stdout.contains('\x1b'));
}

#[test]
#[ignore = "needs Python, for a terminal"]
fn a_terminal_gets_colour_unless_it_declines() {
    let folder = faulty();
    let on_terminal = |no_colour: &str| {
        let mut python =
            std::process::Command::new(std::env::var("TOOLROUTE_PYTHON_OPENAPI").unwrap());
        python.args([
            "-c",
            "import pty, sys; pty.spawn(sys.argv[1:])",
            crate::support::TOOLROUTE,
            "check",
        ]);
        run(python
            .arg(folder.path("catalog.yaml"))
            .env("TERM", "xterm")
            .env("NO_COLOR", no_colour))
        .stdout
    };
    assert_has(&on_terminal(""), "\x1b[");
    let declined = on_terminal("1");
    assert!(declined.contains("error") && !declined.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let specification = "openapi: 3.1.0\npaths: { /a: { get: {} } }";
    let folder = Folder::with(&[("catalog.yaml", CATALOG), ("api.yaml", specification)]);
    for call in [
        &["check"][..],
        &["schema"],
        &["generate"],
        &["--help"],
        &["import", "api.yaml", "--all"],
        &["diff", "catalog.yaml", "catalog.yaml"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let result = run(folder.command(call).stdout(Stdio::from(writer)));
        assert_eq!(result.code, 0, "{call:?}");
        assert!(
            !result.stderr.contains("pipe"),
            "{call:?}: {}",
            result.stderr
        );
    }
}
