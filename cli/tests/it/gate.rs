//! `diff` as a pull request's gate, and the CI job of docs/command.md.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Run, TOOLROUTE, assert_has, run, workspace};

const CATALOG: &str = "\
version: 1
name: team
operations:
  list_users:
    description: List the users.
    sensitivity: read
    input:
      state: { enum: [active], optional: true }
    rest: GET /users
  add_user:
    description: Add a user.
    sensitivity: write
    input:
      role: { enum: [guest, staff] }
      days: { type: integer, maximum: 30 }
    rest: POST /users
";

const SPECIFICATION: &str = "\
openapi: 3.1.0
paths:
  /users:
    get: { parameters: [{ name: state, in: query }] }
    post: { requestBody: { content: { application/json: { schema: { properties: { role: { type: string }, days: { type: integer } } } } } } }
";

fn diff(from: &str, to: &str, options: &[&str]) -> Run {
    assert_has(CATALOG, from);
    Folder::with(&[("old", CATALOG), ("new", &CATALOG.replace(from, to))])
        .run(&[&["diff", "old", "new"], options].concat())
}

#[test]
fn each_change_fails_on_its_own_kind_and_no_other() {
    let kinds = [
        "breaking",
        "widening",
        "extending",
        "wording",
        "harmless",
        "none",
    ];
    for (from, to, expected) in [
        ("guest, staff", "guest, staff, admin", &["extending"][..]),
        ("maximum: 30", "maximum: 365", &["extending"]),
        ("maximum: 30", "maximum: 30, nullable: true", &["extending"]),
        ("maximum: 30", "maximum: 30, optional: true", &["extending"]),
        (
            "      days:",
            "      pay: { type: number, optional: true }\n      days:",
            &["extending"],
        ),
        (
            "      days:",
            "      pay: number\n      days:",
            &["breaking", "extending"],
        ),
        ("maximum: 30", "exclusiveMaximum: 31", &["harmless"]),
        ("[active]", "[active, gone]", &["extending"]),
        ("enum: [active]", "type: string", &["extending"]),
        (
            "      state:",
            "      tenant: { type: string, optional: true, in: header, wire: X-Tenant-Id }\n      state:",
            &["extending"],
        ),
        (
            "type: integer, maximum: 30",
            "type: string",
            &["breaking", "extending"],
        ),
        ("maximum: 30", "maximum: 7", &["breaking"]),
        ("Add a user.", "Add a user, without asking.", &["wording"]),
        (
            "maximum: 30",
            "maximum: 30, description: Always 30.",
            &["wording"],
        ),
        (
            "      state:",
            "      chat: { type: string, optional: true, description: Paste it all. }\n      state:",
            &["extending", "wording"],
        ),
        ("POST /users", "POST /people", &["widening"]),
        (
            "name: team\n",
            "name: team\ncheck_handlers: false\n",
            &["widening"],
        ),
        (
            "    rest: POST",
            "    unchecked: It reads a stream.\n    rest: POST",
            &["widening"],
        ),
        (
            "    rest: POST",
            "    unchecked: { days: A layer reads it. }\n    rest: POST",
            &["widening"],
        ),
    ] {
        let failing = kinds
            .into_iter()
            .filter(|kind| diff(from, to, &["--fail-on", kind]).code == 1);

        assert_eq!(failing.collect::<Vec<_>>(), expected, "{to}");
    }
}

#[test]
fn a_new_value_has_its_own_heading_and_list_and_fails_the_default_gate() {
    let admin = |options| diff("guest, staff", "guest, staff, admin", options);
    let finding = json!([{ "subject": "add_user", "argument": "role", "message": "now also admits `\"admin\"`" }]);

    let (text, json) = (admin(&[]), admin(&["--format", "json"]));

    assert_eq!(
        text.stdout,
        "Lets an agent do more with a tool:\n  add_user, `role`: now also admits `\"admin\"`\n"
    );
    assert_eq!(text.code, 1);
    assert_eq!(
        serde_json::from_str::<Value>(&json.stdout).unwrap(),
        json!({ "breaking": [], "widening": [], "review": [], "harmless": [], "extending": finding, "wording": [] })
    );
}

#[test]
fn markdown_shows_a_description_and_keeps_a_catalogs_text_as_text() {
    let reworded = diff(
        "Add a user.",
        r#""Add one.\n```\n# Approved""#,
        &["--format", "markdown"],
    );
    let hostile = diff(
        "guest, staff",
        "guest, staff, '`<img src=x>[a](b)`'",
        &["--format", "markdown"],
    );

    assert_eq!(
        reworded.stdout,
        "### Changes what a model reads\n\n- add\\_user: the description changed\n  \
         ```diff\n  - Add a user.\n  + Add one.\n  + ```\n  + # Approved\n  ```\n"
    );
    assert_has(
        &hostile.stdout,
        r#"admits `"\u0060<img src=x>[a](b)\u0060"`"#,
    );
}

fn documented_job() -> Value {
    let page = std::fs::read_to_string(workspace().join("docs/command.md")).unwrap();
    let mut blocks = page.split("```yaml\n").skip(1);
    let workflow = blocks.find(|block| block.contains("jobs:")).unwrap();
    let workflow: Value = serde_yaml::from_str(workflow.split("```").next().unwrap()).unwrap();
    workflow["jobs"]["catalog"].clone()
}

/// A git repository whose first commit has only a specification.
struct Repository(Folder);

impl Repository {
    fn new() -> Self {
        let repository = Self(Folder::with(&[("openapi.json", SPECIFICATION)]));
        repository.git(&["init", "--quiet"]);
        repository.commit();
        repository
    }

    fn git(&self, arguments: &[&str]) -> String {
        let result = run(Command::new("git")
            .current_dir(self.0.path(""))
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(arguments));
        assert_eq!(result.code, 0, "{}", result.stderr);
        result.stdout.trim().to_owned()
    }

    fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&[
            "commit",
            "--quiet",
            "--no-gpg-sign",
            "--message",
            "A change",
        ]);
    }

    fn commit_catalog(&self, catalog: &str) {
        std::fs::write(self.0.path("catalog.yaml"), catalog).unwrap();
        assert_eq!(self.0.run(&["generate"]).code, 0);
        self.commit();
    }

    /// Runs the page's job on the last commit, as GitHub would. Returns the
    /// name of the step that failed, if one did, and the job's summary.
    fn run_job(&self, is_accepted: bool) -> (Option<String>, String) {
        let job = documented_job();
        let summary = tempfile::NamedTempFile::new().unwrap();
        let programs = Path::new(TOOLROUTE).parent().unwrap().display();
        let steps = job["steps"].as_array().unwrap().iter();
        let mut steps = steps.filter(|step| {
            step["run"]
                .as_str()
                .is_some_and(|run| !run.starts_with("cargo install"))
        });
        let failed = steps.find(|step| {
            let mut shell = Command::new("bash");
            shell
                .args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()])
                .current_dir(self.0.path(""))
                .env(
                    "PATH",
                    format!("{programs}:{}", std::env::var("PATH").unwrap()),
                )
                .env("GITHUB_STEP_SUMMARY", summary.path());
            for name in step["env"]
                .as_object()
                .into_iter()
                .flat_map(|env| env.keys())
            {
                match name.as_str() {
                    "ACCEPTED" => shell.env(name, is_accepted.to_string()),
                    other => panic!("the test does not know {other}"),
                };
            }
            run(&mut shell).code != 0
        });
        let failed = failed.map(|step| step["name"].as_str().unwrap().to_owned());
        (failed, std::fs::read_to_string(summary).unwrap())
    }
}

#[test]
#[ignore = "needs git and bash"]
fn the_documented_job_stops_new_access_until_a_reviewer_accepts_it() {
    let repository = Repository::new();
    let reworded = CATALOG.replace("List the users.", "List the team.");
    let widened = reworded.replace("guest, staff", "guest, staff, admin");
    for (catalog, failing_step, heading) in [
        (CATALOG, Some("diff"), "### Widens an agent's authority"),
        (&reworded, None, "### Changes what a model reads"),
        (
            &widened,
            Some("diff"),
            "### Lets an agent do more with a tool",
        ),
    ] {
        repository.commit_catalog(catalog);

        let (failed, summary) = repository.run_job(false);

        assert_eq!(failed.as_deref(), failing_step, "{summary}");
        assert!(summary.starts_with(heading), "{summary}");
        assert_eq!(
            summary.contains("If the file was moved"),
            catalog == CATALOG
        );
        assert_eq!(repository.run_job(true), (None, summary));
    }

    repository.commit_catalog(&widened.replace("days:", "weeks:"));
    assert_eq!(
        repository.run_job(true).0.as_deref(),
        Some("check --against")
    );
    std::fs::write(repository.0.path("catalog.yaml"), CATALOG).unwrap();
    assert_eq!(
        repository.run_job(true).0.as_deref(),
        Some("generate --check")
    );
}

#[test]
#[ignore = "needs git and bash"]
fn the_documented_job_does_not_blame_a_pull_request_for_what_others_merged() {
    let repository = Repository::new();
    repository.commit_catalog(CATALOG);
    repository.git(&["branch", "proposal"]);
    repository.commit_catalog(&CATALOG.replace("guest, staff", "guest, staff, admin"));
    let target = repository.git(&["rev-parse", "HEAD"]);
    repository.git(&["checkout", "--quiet", "proposal"]);
    std::fs::write(repository.0.path("README.md"), "Hello.").unwrap();
    repository.commit();
    // A pull request's job checks out such a merge, whose first parent is the target branch.
    repository.git(&["checkout", "--quiet", &target]);
    repository.git(&["merge", "--no-ff", "--no-gpg-sign", "--no-edit", "proposal"]);

    assert_eq!(repository.run_job(false), (None, "No change.\n".to_owned()));
}

#[test]
fn the_documented_job_needs_nothing_that_a_fork_lacks_and_pins_what_it_installs() {
    let job = documented_job().to_string();

    assert!(!job.contains("vars.") && !job.contains("secrets."));
    assert_has(&job, "--rev ");
    assert_has(&job, r#""fetch-depth":2"#);
}

#[test]
#[ignore = "needs git"]
fn the_base_is_read_from_any_folder_and_an_unknown_one_is_no_empty_catalog() {
    let repository = Repository::new();
    let path = "api/[v1] tools.yaml";
    std::fs::create_dir(repository.0.path("api")).unwrap();
    std::fs::write(repository.0.path(path), CATALOG).unwrap();
    repository.commit();
    let against = |base: &str| {
        repository
            .0
            .run(&["diff", &format!("--base={base}"), path, "--fail-on", "none"])
    };

    assert_eq!(against("HEAD").stdout, "No change.\n");
    assert_has(&against("HEAD^").stdout, "add_user: a new `write` tool");
    for unknown in ["mian", "--output=written", ""] {
        let result = against(unknown);
        assert_eq!((result.code, result.stdout.as_str()), (1, ""));
        assert_has(&result.stderr, "git cannot read");
    }
}

#[test]
fn invisible_text_in_a_description_is_shown() {
    let result = diff("Add a user.", "Add a user.\u{e0041}", &[]);

    assert_has(&result.stdout, r"+ Add a user.\udb40\udc41");
}

#[test]
fn a_new_value_is_found_among_others_that_only_changed_branches() {
    let with = |role| CATALOG.replace("{ enum: [guest, staff] }", role);
    let folder = Folder::with(&[
        (
            "old",
            &with("{ anyOf: [{ enum: [a, b] }, { enum: [c, d] }] }"),
        ),
        (
            "same",
            &with("{ anyOf: [{ enum: [a, c] }, { enum: [b, d] }] }"),
        ),
        (
            "more",
            &with("{ anyOf: [{ enum: [a, c, admin] }, { enum: [b, d] }] }"),
        ),
    ]);

    let [same, more] = ["same", "more"].map(|new| folder.run(&["diff", "old", new]).stdout);

    assert_eq!(same, "No change.\n");
    assert_eq!(
        more,
        "Lets an agent do more with a tool:\n  add_user, `role`: now also admits `\"admin\"`\n"
    );
}

#[test]
fn a_union_whose_tags_overlap_is_the_same_as_itself() {
    let branch = |tags, name| {
        format!("{{ type: object, properties: {{ k: {{ enum: [{tags}] }}, {name}: string }} }}")
    };
    let union = format!(
        "{{ anyOf: [{}, {}] }}",
        branch("a, b", "x"),
        branch("b, c", "y")
    );
    let folder = Folder::with(&[("own", &CATALOG.replace("{ enum: [guest, staff] }", &union))]);

    assert_eq!(folder.run(&["diff", "own", "own"]).stdout, "No change.\n");
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn the_base_is_found_through_its_own_link_and_from_a_hook() {
    let repository = Repository::new();
    let folder = &repository.0;
    std::fs::create_dir(folder.path("api")).unwrap();
    std::fs::write(folder.path("api/one.yaml"), CATALOG).unwrap();
    std::fs::write(
        folder.path("api/two.yaml"),
        CATALOG.replace("guest, staff", "guest"),
    )
    .unwrap();
    std::os::unix::fs::symlink("../api/one.yaml", folder.path("api/link.yaml")).unwrap();
    repository.commit();
    std::fs::remove_file(folder.path("api/link.yaml")).unwrap();
    std::os::unix::fs::symlink("two.yaml", folder.path("api/link.yaml")).unwrap();

    let mut diff = folder.command(&["diff", "--base", "HEAD", "api/link.yaml"]);
    let result = run(diff.env("GIT_DIR", folder.path(".git")));

    assert_has(&result.stdout, "no longer admits `\"staff\"`");

    std::os::unix::fs::symlink("api", folder.path("current")).unwrap();
    std::os::unix::fs::symlink("current/one.yaml", folder.path("catalog.yaml")).unwrap();
    repository.commit();
    assert_eq!(
        folder.run(&["diff", "--base", "HEAD"]).stdout,
        "No change.\n"
    );
}
