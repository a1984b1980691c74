//! Public specifications: each imports, compiles without a warning, and makes valid requests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use toolroute_model::plan::Plan;
use toolroute_model::schema::Kind;

use super::Imported;
use crate::openapi::{assert_agrees_with_its_document, assert_documents_are_valid};
use crate::support::{Folder, assert_has, cargo, is_soak, run, workspace};

const SPECIFICATIONS: [&str; 5] = [
    "petstore.yaml",
    "resend.yaml",
    "qdrant.json",
    "twilio.yaml",
    "discord.json",
];

/// What the judge does not check either, so that tools loosened by it are judged too.
const UNCHECKED: [&str; 5] = [
    "`snowflake` is not enforced.",
    "`phone-number` is not enforced.",
    "`iso-country-code` is not enforced.",
    "`nonce` is not enforced.",
    "`contentEncoding` is not enforced.",
];

const CALLS_OF_EACH_TOOL: &str = "4";

fn path_of(file: &str) -> PathBuf {
    let data = std::env::var_os("TOOLROUTE_DATA").expect("set TOOLROUTE_DATA");
    Path::new(&data).join("openapi").join(file)
}

/// Names every operation, so that none is fenced off. Also returns how many there are.
fn import_every_operation(file: &str) -> (Imported, usize) {
    let folder = Folder::with(&[]);
    let import = || {
        let mut command = folder.command(&["import"]);
        command.arg(path_of(file));
        command
    };
    let listing = run(&mut import()).stdout;
    let names: Vec<_> = listing
        .lines()
        .skip(1)
        .filter_map(|line| line.split(' ').next())
        .collect();
    let result = run(import().args(names.iter().flat_map(|name| ["--operation", name])));
    (Imported::from(result), names.len())
}

/// The tools that are not loosened, besides by a comment that ends in one of `excused`.
fn strict_tools<'i>(imported: &'i Imported, excused: &[&str]) -> Vec<&'i str> {
    tools_without(imported, |line| {
        line.starts_with("  # Loosened") && !excused.iter().any(|end| line.ends_with(end))
    })
}

/// The tools with no such comment, on themselves or on a type that they use.
fn tools_without(imported: &Imported, is_loss: impl Fn(&str) -> bool + Copy) -> Vec<&str> {
    let blocks = imported
        .text
        .split("\n\n")
        .filter(|block| block.lines().any(is_loss));
    let loosened: HashSet<_> = blocks
        .filter_map(|block| {
            block
                .lines()
                .find(|line| line.starts_with("  ") && !line.starts_with("  #"))?
                .trim()
                .split(':')
                .next()
        })
        .collect();
    let types = &imported.catalog.definition.types;
    let definitions = imported
        .catalog
        .operations
        .iter()
        .map(|operation| (&operation.definition, &operation.input_type));
    let exact = definitions.filter(|(definition, input_type)| {
        let mut used: HashSet<&str> = input_type
            .as_deref()
            .into_iter()
            .chain([definition.name.as_str()])
            .collect();
        let mut pending = vec![&definition.input];
        while let Some(root) = pending.pop() {
            root.walk(&mut |schema| {
                if let Kind::Named(name) = &schema.kind
                    && used.insert(name)
                {
                    pending.push(&types[name]);
                }
            });
        }
        used.is_disjoint(&loosened)
    });
    exact
        .map(|(definition, _)| definition.name.as_str())
        .collect()
}

#[test]
#[ignore = "needs the public specifications"]
fn the_documented_table_is_current() {
    let page = std::fs::read_to_string(workspace().join("docs/import.md")).unwrap();
    let mut missing = String::new();
    for file in SPECIFICATIONS {
        let (imported, operations) = import_every_operation(file);
        let (tools, strict) = (imported.names().len(), strict_tools(&imported, &[]).len());
        let is_noted =
            |line: &str| line.starts_with("  # Loosened") || line.starts_with("  # Left out");
        let exact = tools_without(&imported, is_noted).len();
        assert!(tools * 100 >= operations * 99, "{}", imported.summary);
        assert_has(
            &imported.summary,
            &format!(": {exact} exact, {} loosened", tools - strict),
        );
        let all = Imported::from(run(Folder::with(&[])
            .command(&["import", "--all"])
            .arg(path_of(file))));
        let row = format!(
            "| {operations} | {exact} | {} | {} | {} | {} |\n",
            tools - strict,
            strict - exact,
            operations - tools,
            all.fences().len()
        );
        if !page.contains(&row) {
            missing += &format!("{file} {row}");
        }
    }
    assert!(missing.is_empty(), "docs/import.md lacks:\n{missing}");
}

#[test]
#[ignore = "needs the public specifications"]
fn an_imported_catalog_agrees_with_its_specification_until_either_changes() {
    for file in SPECIFICATIONS {
        let (imported, operations) = import_every_operation(file);
        let check = |catalog: &str| {
            let folder = Folder::with(&[("catalog.yaml", catalog)]);
            run(folder.command(&["check", "--against"]).arg(path_of(file)))
        };
        let agreeing = check(&imported.text);
        // Each operation gets a header that no specification has, unless a type is its whole input.
        let drifted = check(&imported.text.replace(
            "    input:\n",
            "    input:\n      Drift: { type: string, in: header }\n",
        ));

        assert_eq!(agreeing.code, 0, "{}", agreeing.stdout);
        assert!(
            agreeing
                .stdout
                .starts_with(&format!("checked {operations} ")),
            "{}",
            agreeing.stdout
        );
        assert_eq!(drifted.code, 1);
        assert_eq!(
            drifted.stdout.matches("`Drift`: was removed").count(),
            imported.text.matches("    input:\n").count()
        );
    }
}

#[test]
#[ignore = "needs the public specifications"]
fn outputs_are_imported_for_the_same_tools_and_pass_check() {
    for file in SPECIFICATIONS {
        let folder = Folder::with(&[]);
        let import =
            |options: &[&str]| Imported::from(run(folder.command(options).arg(path_of(file))));
        let (plain, shaped) = (
            import(&["import", "--all"]),
            import(&["import", "--all", "--outputs"]),
        );
        let operations = shaped.catalog.operations.iter();
        let with_output = operations
            .filter(|own| own.definition.output.is_some())
            .count();
        std::fs::write(folder.path("shaped"), &shaped.text).unwrap();

        assert_eq!(shaped.names(), plain.names(), "{}", shaped.summary);
        assert!(
            with_output * 2 > plain.names().len(),
            "{file}: {with_output}"
        );
        assert_eq!(
            folder.run(&["diff", "shaped", "shaped"]).stdout,
            "No change.\n"
        );
        println!(
            "{file}: {with_output} outputs; {}",
            shaped.summary.lines().last().unwrap()
        );
    }
}

#[test]
#[ignore = "needs the public specifications and openapi-spec-validator"]
fn an_import_agrees_with_its_own_document_which_is_valid() {
    let catalogs = SPECIFICATIONS.map(|file| {
        assert_agrees_with_its_document(&import_every_operation(file).0.text);
        run(Folder::with(&[])
            .command(&["import", "--all", "--outputs"])
            .arg(path_of(file)))
        .stdout
    });

    catalogs
        .iter()
        .for_each(|own| assert_agrees_with_its_document(own));
    assert_documents_are_valid(&catalogs);
}

fn python(script: &str, file: &str, echo: &Path) -> Command {
    let python = std::env::var_os("TOOLROUTE_PYTHON_OPENAPI");
    let mut command = Command::new(python.expect("set TOOLROUTE_PYTHON_OPENAPI"));
    command
        .arg("-B")
        .arg(workspace().join("tests/interop").join(script));
    command.arg(path_of(file)).arg(echo);
    command
}

/// The route of each tool that is not loosened, and where each of its arguments goes.
fn describe_strict_tools(imported: &Imported) -> Value {
    let strict = strict_tools(imported, &[]);
    let operations = imported
        .catalog
        .operations
        .iter()
        .map(|own| &own.definition);
    let described = operations.filter(|own| strict.contains(&own.name.as_str())).map(|operation| {
        let places = Plan::new(operation, &operation.rest[0]).places;
        let arguments = (operation.input.properties.iter().zip(places))
            .map(|((name, schema), place)| json!({ "name": name, "wire": schema.wire_name(name), "place": place }));
        let tool = json!({
            "route": operation.rest[0].as_str(),
            "media_type": operation.body_content_type(),
            "arguments": arguments.collect::<Value>(),
        });
        (operation.name.clone(), tool)
    });
    described.collect()
}

/// Builds a program that serves the catalog, and answers each call with the request that it made.
fn build_echo(name: &str, imported: &Imported) -> PathBuf {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("specifications");
    let package = scratch.join(name);
    std::fs::create_dir_all(package.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n\
         [build-dependencies]\ntoolroute-codegen = {{ path = {:?} }}\n\
         [dependencies]\ntoolroute = {{ path = {:?} }}\nserde_json = '1'\n\
         axum = {{ version = '0.8', default-features = false }}\n\
         tokio = {{ version = '1', features = ['macros', 'rt'] }}\n\
         tower = {{ version = '0.5', default-features = false, features = ['util'] }}\n",
        workspace().join("codegen"),
        workspace().join("runtime"),
    );
    let operations: Vec<_> = imported
        .catalog
        .mounts
        .iter()
        .map(|mount| format!("r#{}", mount.users[0].0))
        .collect();
    let source = include_str!("echo.rs.in")
        .replace("OPERATIONS", &operations.join(", "))
        .replace("NAME", &imported.catalog.definition.name);
    for (file, text) in [
        ("Cargo.toml", manifest.as_str()),
        (
            "build.rs",
            "fn main() { toolroute_codegen::build(\"catalog.yaml\"); }",
        ),
        ("catalog.yaml", &imported.text),
        ("src/main.rs", &source),
    ] {
        std::fs::write(package.join(file), text).unwrap();
    }
    std::fs::copy(workspace().join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let built = run(cargo(&scratch.join("target"))
        .arg("build")
        .current_dir(&package));
    assert!(
        built.code == 0 && !built.stderr.contains("warning"),
        "{}",
        built.stderr
    );
    scratch.join("target/debug").join(name)
}

#[test]
#[ignore = "needs the public specifications, and Python with openapi-core"]
fn generated_code_makes_valid_requests_and_sends_each_example_unchanged() {
    let count = if is_soak() { SPECIFICATIONS.len() } else { 2 };
    let mut examples = 0;
    for file in &SPECIFICATIONS[..count] {
        let (imported, _) = import_every_operation(file);
        let echo = build_echo(file.split('.').next().unwrap(), &imported);
        let mut judge = python("openapi_requests.py", file, &echo);
        let verdict = run(judge
            .arg(CALLS_OF_EACH_TOOL)
            .args(strict_tools(&imported, &UNCHECKED)));
        assert_eq!(
            verdict.code, 0,
            "{file}\n{}{}",
            verdict.stdout, verdict.stderr
        );
        println!("{file}: {}", verdict.stdout.trim());

        let tools = Folder::with(&[("tools.json", &describe_strict_tools(&imported).to_string())]);
        let verdict = run(python("openapi_examples.py", file, &echo).arg(tools.path("tools.json")));
        assert_eq!(
            verdict.code, 0,
            "{file}\n{}{}",
            verdict.stdout, verdict.stderr
        );
        println!("{file}: {}", verdict.stdout.trim());
        examples += verdict
            .stdout
            .split(' ')
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap();
    }
    assert!(examples > 0, "no example was found");
}
