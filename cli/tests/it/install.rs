//! The command installs from a git URL, and from the packages that a registry would hold.

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use crate::support::{Folder, assert_has, cargo, run, workspace};

const CRATES: [&str; 6] = [
    "toolroute-model",
    "toolroute-codegen",
    "toolroute-macros",
    "toolroute",
    "toolroute-ledger",
    "toolroute-cli",
];

fn succeed(command: &mut Command) -> String {
    let result = run(command);
    assert_eq!(result.code, 0, "{command:?}\n{}", result.stderr);
    result.stdout
}

fn scratch_cargo() -> Command {
    let mut command = cargo(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}

fn install(folder: &Folder, arguments: &[String]) {
    // Both builds write one binary, and Cargo copies it after it has let go of its own lock.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    succeed(
        scratch_cargo()
            .args(["install", "--debug", "--root"])
            .arg(folder.path("root"))
            .args(arguments),
    );
    let mut installed = Command::new(folder.path("root/bin/toolroute"));
    assert_has(
        &succeed(installed.arg("check").current_dir(workspace())),
        "is valid",
    );
}

#[test]
#[ignore = "needs git and a registry, and builds the command again"]
fn it_installs_from_a_git_url() {
    let folder = Folder::with(&[]);
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", folder.path("repository"))
            .env("GIT_WORK_TREE", workspace());
        succeed(
            git.current_dir(workspace())
                .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(arguments),
        );
    };
    git(&["init", "--quiet"]);
    git(&["add", "--all"]);
    git(&[
        "commit",
        "--quiet",
        "--no-gpg-sign",
        "--message",
        "The working tree",
    ]);
    let url = format!("file://{}", folder.path("repository").display());
    install(
        &folder,
        &["--locked", "--git", &url, "toolroute-cli"].map(str::to_owned),
    );
}

#[test]
#[ignore = "needs tar and a registry, and builds the command again"]
fn it_installs_from_its_packages() {
    let folder = Folder::with(&[]);
    let mut package = cargo(&folder.path("target"));
    package.current_dir(workspace()).args([
        "package",
        "--no-verify",
        "--allow-dirty",
        "--exclude-lockfile",
    ]);
    succeed(package.args(CRATES.iter().flat_map(|name| ["--package", name])));
    let mut arguments = Vec::new();
    for name in CRATES {
        let stem = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = format!("target/package/{stem}.crate");
        succeed(
            Command::new("tar")
                .args(["-xzf", &archive])
                .current_dir(folder.path("")),
        );
        let path = folder.path(&stem);
        arguments.extend(match name {
            "toolroute-cli" => ["--path".to_owned(), path.display().to_string()],
            _ => [
                "--config".to_owned(),
                format!("patch.crates-io.{name}.path={path:?}"),
            ],
        });
    }
    install(&folder, &arguments);
}
