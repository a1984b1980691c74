//! A newcomer's crate, outside the workspace, made of a page's own code blocks.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::json;
use tempfile::TempDir;
use toolroute::Outcome;
use toolroute::client::Client;

const PAGE: &str = include_str!("../../docs/getting-started.md");
const NEW_API_PAGE: &str = include_str!("../../docs/from-the-catalog.md");
const GIT_DEPENDENCY: &str = r#"git = "TOOLROUTE_REPOSITORY_URL""#;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .canonicalize()
        .unwrap()
}

fn this_repository() -> String {
    format!("git = 'file://{}'", root().display())
}

/// The code block of `page` whose first line is a comment that names `file`.
fn block_of(page: &'static str, file: &str) -> Option<&'static str> {
    let blocks = page.split("\n```").skip(1).step_by(2);
    let mut blocks = blocks.map(|block| block.split_once('\n').unwrap().1);
    blocks.find(|block| block.lines().next().unwrap().ends_with(&format!(" {file}")))
}

fn block(file: &str) -> String {
    format!("{}\n", block_of(PAGE, file).unwrap())
}

/// The lowest version of a dependency that the workspace admits.
fn minimum(dependency: &str) -> &'static str {
    let mut lines = include_str!("../../Cargo.toml").lines();
    let line = lines.find(|line| line.starts_with(&format!("{dependency} = ")));
    line.unwrap().split('"').nth(1).unwrap()
}

struct Project(TempDir);

impl Project {
    /// `source` says where the two dependencies come from.
    fn new(name: &str, source: &str, more_manifest: &str) -> Self {
        Self::of_page(PAGE, name, source, more_manifest)
    }

    fn of_page(page: &'static str, name: &str, source: &str, more_manifest: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        let dependencies = (block_of(page, "Cargo.toml").unwrap()).replace(GIT_DEPENDENCY, source);
        std::fs::create_dir(project.0.path().join("src")).unwrap();
        project.write("Cargo.toml", &format!("[package]\nname = '{name}'\nedition = '2024'\n{dependencies}\n[profile.dev]\ndebug = false\n{more_manifest}"));
        for file in ["catalog.yaml", "build.rs", "src/lib.rs", "src/main.rs"] {
            if let Some(text) = block_of(page, file) {
                project.write(file, &text.replace("127.0.0.1:3000", "127.0.0.1:0"));
            }
        }
        project
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.0.path().join(file), text).unwrap();
    }

    fn replace(&self, file: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.0.path().join(file)).unwrap();
        assert!(text.contains(old), "{old} is not in {text}");
        self.write(file, &text.replacen(old, new, 1));
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command
            .args(arguments)
            .current_dir(&self.0)
            .env("CARGO_TARGET_DIR", root().join("target/newcomer"))
            .env("RUST_BACKTRACE", "1");
        command.env("CARGO_TERM_COLOR", "never");
        command
    }

    /// Whether the build succeeds, and what it prints.
    fn build(&self) -> (bool, String) {
        let Output { status, stderr, .. } = self.cargo(&["build", "--verbose"]).output().unwrap();
        (status.success(), String::from_utf8(stderr).unwrap())
    }

    /// The running server, and the address of its MCP endpoint.
    fn serve(&self, name: &str) -> (Child, String) {
        let (succeeded, log) = self.build();
        assert!(succeeded && !log.contains("warning:"), "{log}");
        let mut server = Command::new(root().join("target/newcomer/debug").join(name))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        (server, line.rsplit(' ').next().unwrap().to_owned())
    }

    async fn serves_its_tool(&self, name: &str) {
        let (mut server, url) = self.serve(name);
        let call = async |token: &str| {
            let client = Client::builder(&url).bearer(token).build().unwrap();
            client.call("get_order", json!({ "id": 7 })).await.unwrap()
        };

        let (known, unknown) = (call("demo").await, call("wrong").await);

        server.kill().unwrap();
        server.wait().unwrap();
        assert_eq!(known.into_output().unwrap().text(), Some("Order 7 of acme"));
        assert_eq!(unknown.outcome(), Outcome::Rejected);
    }
}

#[tokio::test]
#[ignore = "needs git, and builds another crate"]
async fn the_page_works_from_a_git_url_and_cargo_reruns_only_for_the_catalog() {
    let project = Project::new("from-git", &this_repository(), "");
    project.serves_its_tool("from-git").await;
    let runs_generator = |log: &str| {
        log.lines()
            .any(|line| line.contains("Running") && line.ends_with("build-script-build`"))
    };

    project.write(
        "src/main.rs",
        &block("src/main.rs").replace("Order", "The order"),
    );
    let (succeeded, log) = project.build();
    assert!(succeeded && !runs_generator(&log), "{log}");

    project.write(
        "catalog.yaml",
        &format!("{}types:\n  Spare: string\n", block("catalog.yaml")),
    );
    let (succeeded, log) = project.build();
    assert!(
        succeeded && runs_generator(&log) && log.contains("no operation uses the type `Spare`"),
        "{log}"
    );

    project.write(
        "catalog.yaml",
        &block("catalog.yaml")
            .replace("{id}", "{order}")
            .replace("read", "raed"),
    );
    let (succeeded, log) = project.build();
    assert!(
        !succeeded && !log.contains("panicked") && !log.contains("backtrace:"),
        "{log}"
    );
    for text in [
        "did you mean `read`?",
        "`{order}` has none",
        "--> catalog.yaml:",
        "catalog.yaml has 2 errors",
    ] {
        assert!(log.contains(text), "{text} is not in {log}");
    }
}

#[tokio::test]
#[ignore = "needs tar, and builds another crate"]
async fn the_page_works_from_the_packages_with_the_oldest_axum_and_tokio() {
    let folder = TempDir::new().unwrap();
    let names = [
        "toolroute",
        "toolroute-codegen",
        "toolroute-macros",
        "toolroute-model",
    ];
    let mut package = Command::new(env!("CARGO"));
    package
        .args(["package", "--no-verify", "--allow-dirty", "--target-dir"])
        .arg(folder.path())
        .current_dir(root());
    let output = package
        .args(names.iter().flat_map(|name| ["--package", name]))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let mut patches = "[patch.crates-io]\n".to_owned();
    for name in names {
        let versioned = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        assert!(
            Command::new("tar")
                .args(["xzf", &format!("package/{versioned}.crate")])
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
        patches += &format!(
            "{name} = {{ path = '{}' }}\n",
            folder.path().join(versioned).display()
        );
    }

    let project = Project::new(
        "from-packages",
        &format!("version = '{}'", env!("CARGO_PKG_VERSION")),
        &patches,
    );
    for (dependency, on_the_page) in [("axum", r#""0.8""#), ("tokio", r#""1""#)] {
        let oldest = format!("'={}'", minimum(dependency));
        project.replace("Cargo.toml", on_the_page, &oldest);
    }

    let tracing = format!("[dependencies]\ntracing = '={}'", minimum("tracing"));
    project.replace("Cargo.toml", "[dependencies]", &tracing);

    project.serves_its_tool("from-packages").await;
}

#[test]
#[ignore = "needs git and curl, and builds another crate"]
fn a_new_api_works_as_its_page_says() {
    let project = Project::of_page(NEW_API_PAGE, "notes", &this_repository(), "");
    let (mut server, url) = project.serve("notes");
    let commands = NEW_API_PAGE
        .split("\n$ ")
        .filter(|line| line.starts_with("curl"));
    let commands = Vec::from_iter(commands.map(|line| line.split("\n```").next().unwrap()));
    let run = |command: &str| {
        let command = command.replace("http://127.0.0.1:3000", url.trim_end_matches("/mcp"));
        let output = Command::new("sh").args(["-c", &command]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };

    let answers = Vec::from_iter(commands.iter().map(|command| run(command)));
    let by_another_scope = run(&commands[0].replace("owner-key", "book-key"));
    let without_text = run(&commands[0].replace("Hello", ""));

    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(answers[0], r#"{"id":1,"book_id":1,"text":"Hello"}"#);
    assert!(answers[1].contains("Hello") && answers[2].contains("/books/{book_id}/notes"));
    assert!(
        by_another_scope.contains("owner_key_required"),
        "{by_another_scope}"
    );
    assert!(without_text.contains("invalid_arguments"), "{without_text}");
    let tested = project.cargo(&["test", "--doc"]).output().unwrap();
    assert!(
        String::from_utf8(tested.stdout)
            .unwrap()
            .contains("ok. 1 passed")
    );
}

#[test]
#[ignore = "needs git, and builds another crate"]
fn generated_answers_need_no_feature_and_the_advice_to_turn_one_on_works() {
    let catalog = "
version: 1
name: shop
types:
  Order: { type: object, properties: { id: integer } }
operations:
  generated:
    description: Answers in a generated type.
    sensitivity: read
    input: { like: { type: Order, optional: true, in: body } }
    output: Order
    rest: POST /generated
  own:
    description: Answers in a type of its own.
    sensitivity: read
    input: { tag: string }
    output: Order
    rest: GET /own
";
    let source = r#"
        use axum::Json;
        toolroute::catalog!(pub mod catalog = "shop", state = (), authenticate = "GET /me");

        #[derive(serde::Deserialize, serde::Serialize)]
        struct Tagged { tag: String, #[serde(default)] id: i64 }

        #[toolroute::handler(generated)]
        async fn generated(_: toolroute::Input<catalog::Generated>) -> Json<Vec<catalog::types::Order>> { Json(Vec::new()) }

        #[toolroute::handler(own)]
        async fn own(query: axum_extra::extract::Query<Tagged>) -> Json<Tagged> { Json(query.0) }

        fn main() {
            match catalog::check_handlers() {
                Ok(checked) => print!("{} unchecked: {checked}", checked.unchecked().len() + checked.unchecked_answers().len()),
                Err(mismatches) => print!("{mismatches}"),
            }
        }
    "#;
    let project = Project::new("advised", &this_repository(), "");
    let more = "[dependencies]
axum-extra = { version = '0.12', default-features = false, features = ['query'] }
schemars = '1'
serde = '1'";
    project.replace("Cargo.toml", "[dependencies]", more);
    project.write("catalog.yaml", catalog);
    project.write("src/main.rs", source);
    let prints = |texts: &[&str]| {
        let Output { stdout, stderr, .. } = project.cargo(&["run"]).output().unwrap();
        let log = String::from_utf8([stderr, stdout].concat()).unwrap();
        assert!(texts.iter().all(|text| log.contains(text)), "{log}");
    };

    prints(&["`generated`: `output` is an object"]);

    project.replace(
        "src/main.rs",
        "Json<Vec<catalog::types::Order>> { Json(Vec::new()) }",
        "Json<catalog::types::Order> { Json(catalog::types::Order { id: 7 }) }",
    );
    prints(&[
        "2 unchecked",
        "turn on toolroute's feature `axum-extra`",
        "turn on toolroute's feature `schemars`",
        "#[derive(schemars::JsonSchema)]",
    ]);

    project.replace(
        "Cargo.toml",
        "toolroute = {",
        "toolroute = { features = ['axum-extra', 'schemars'],",
    );
    project.replace(
        "src/main.rs",
        "struct Tagged",
        "#[derive(schemars::JsonSchema)] struct Tagged",
    );
    prints(&["0 unchecked"]);
}
