//! Measures what toolroute costs to build, beside rmcp's macros. Run it through `bench/run`.

mod projects;

use std::collections::BTreeSet;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use projects::{Edit, Project};

/// The projects as they are first built. `BUILDS_OPERATIONS` makes them smaller, for a quick trial.
static START: LazyLock<Edit> = LazyLock::new(|| Edit {
    operations: std::env::var("BUILDS_OPERATIONS")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(500),
    check_handlers: true,
    extra_field: false,
    greeting: "",
});

/// How long the command took, and all that it printed.
fn timed(command: &mut Command) -> Result<(f64, String)> {
    let started = Instant::now();
    let output = command.output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        Ok((started.elapsed().as_secs_f64(), text))
    } else {
        Err(Error::other(text))
    }
}

fn cargo(project: Project, arguments: &[&str]) -> Result<(f64, String)> {
    timed(
        Command::new("cargo")
            .args(arguments)
            .current_dir(project.folder())
            .env("CARGO_TARGET_DIR", "../target"),
    )
}

fn build(project: Project, edit: Edit) -> Result<(f64, String)> {
    project.write(edit)?;
    cargo(project, &["build", "--verbose"])
}

/// The project's own build, with its dependencies built.
fn first_build(project: Project, edit: Edit) -> Result<f64> {
    build(
        project,
        Edit {
            operations: 1,
            ..edit
        },
    )?;
    cargo(project, &["clean", "--package", project.name()])?;
    Ok(build(project, edit)?.0)
}

/// The first build, and the build after adding a field.
fn build_times(project: Project) -> Result<[f64; 2]> {
    let edited = Edit {
        extra_field: true,
        ..*START
    };
    Ok([first_build(project, *START)?, build(project, edited)?.0])
}

/// The first build, and the least of three debug start-ups.
fn check_times(project: Project, check_handlers: bool) -> Result<[f64; 2]> {
    let built = first_build(
        project,
        Edit {
            check_handlers,
            ..*START
        },
    )?;
    let mut server = Command::new(
        project
            .folder()
            .join("../target/debug")
            .join(project.name()),
    );
    server.arg("--start-only");
    let mut least = f64::MAX;
    for _ in 0..3 {
        least = least.min(timed(&mut server)?.1.parse().map_err(Error::other)?);
    }
    Ok([built, least])
}

/// The build script that Cargo ran, if it ran one.
fn build_script(log: &str) -> Option<PathBuf> {
    log.lines()
        .find_map(|line| {
            line.trim()
                .strip_prefix("Running `")?
                .strip_suffix('`')
                .filter(|path| path.ends_with("build-script-build"))
        })
        .map(Into::into)
}

/// The least of three runs of the unoptimised build script.
fn generator_seconds(script: &Path, operations: usize) -> Result<f64> {
    let project = Project::Toolroute;
    project.write(Edit {
        operations,
        ..*START
    })?;
    let mut command = Command::new(script);
    command
        .current_dir(project.folder())
        .env("OUT_DIR", "../scratch");
    (0..3).try_fold(f64::MAX, |least, _| Ok(least.min(timed(&mut command)?.0)))
}

fn crates(edges: &str) -> Result<usize> {
    let (_, tree) = cargo(
        Project::Toolroute,
        &["tree", "--quiet", "--prefix", "none", "--edges", edges],
    )?;
    Ok(tree
        .lines()
        .skip(1)
        .map(|line| line.split(' ').take(2).collect::<Vec<_>>())
        .collect::<BTreeSet<_>>()
        .len())
}

fn main() -> Result<()> {
    let count = START.operations;
    let toolroute = build_times(Project::Toolroute)?;
    let rmcp = build_times(Project::Rmcp)?;
    println!(
        "| {count} operations, debug, with `check_handlers` | toolroute | rmcp | ratio |\n|---|--:|--:|--:|"
    );
    for (index, title) in ["first build", "after adding a field"].iter().enumerate() {
        println!(
            "| {title} | {:.1} s | {:.1} s | {:.2} |",
            toolroute[index],
            rmcp[index],
            toolroute[index] / rmcp[index]
        );
    }
    let (seconds, log) = build(
        Project::Toolroute,
        Edit {
            extra_field: true,
            greeting: "Hello",
            ..*START
        },
    )?;
    println!(
        "\nAfter editing a handler: {seconds:.1} s; the generator ran: {}",
        build_script(&log).is_some()
    );

    let script = build_script(&build(Project::Toolroute, *START)?.1).ok_or(Error::other(
        "the generator did not run for a changed catalog",
    ))?;
    let (few, many) = (
        generator_seconds(&script, count)?,
        generator_seconds(&script, 10 * count)?,
    );
    println!(
        "The generator: {few:.2} s for {count} operations, {:.2} of the first build; {:.1} times that for ten times as many",
        few / toolroute[0],
        many / few
    );
    println!(
        "Crates with axum and tokio: {} linked, {} with procedural macros",
        crates("normal,no-proc-macro")?,
        crates("normal")?
    );

    println!(
        "\n| The handler check of {count} operations | first build without it | with it | start-up without it | it adds |\n|---|--:|--:|--:|--:|"
    );
    for (project, title) in [
        (Project::Toolroute, "`Input<T>`"),
        (Project::OwnStructs, "`Json<T>`"),
    ] {
        let (without, with) = (check_times(project, false)?, check_times(project, true)?);
        println!(
            "| handlers take {title} | {:.1} s | {:.1} s | {:.3} s | {:.3} s |",
            without[0],
            with[0],
            without[1],
            with[1] - without[1]
        );
    }
    Ok(())
}
