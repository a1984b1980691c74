//! Measures what toolroute costs to build, beside rmcp's macros. Run it through `bench/run`.

mod projects;

use std::collections::BTreeSet;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use projects::{Edit, Project};

const START: Edit = Edit {
    operations: 500,
    extra_field: false,
    greeting: "",
};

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

/// The first build and the build after adding a field, with dependencies built.
fn build_times(project: Project) -> Result<[f64; 2]> {
    build(
        project,
        Edit {
            operations: 1,
            ..START
        },
    )?;
    cargo(project, &["clean", "--package", project.name()])?;
    Ok([
        build(project, START)?.0,
        build(
            project,
            Edit {
                extra_field: true,
                ..START
            },
        )?
        .0,
    ])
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
        ..START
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
    let own = build_times(Project::Toolroute)?;
    let other = build_times(Project::Rmcp)?;
    println!("| 500 operations, debug | toolroute | rmcp | ratio |\n|---|--:|--:|--:|");
    for (index, title) in ["first build", "after adding a field"].iter().enumerate() {
        println!(
            "| {title} | {:.1} s | {:.1} s | {:.2} |",
            own[index],
            other[index],
            own[index] / other[index]
        );
    }
    let (seconds, log) = build(
        Project::Toolroute,
        Edit {
            extra_field: true,
            greeting: "Hello",
            ..START
        },
    )?;
    println!(
        "\nAfter editing a handler: {seconds:.1} s; the generator ran: {}",
        build_script(&log).is_some()
    );

    let script = build_script(&build(Project::Toolroute, START)?.1).ok_or(Error::other(
        "the generator did not run for a changed catalog",
    ))?;
    let (few, many) = (
        generator_seconds(&script, 500)?,
        generator_seconds(&script, 5000)?,
    );
    println!(
        "The generator: {few:.2} s for 500 operations, {:.2} of the first build; {:.1} times that for 5,000",
        few / own[0],
        many / few
    );
    println!(
        "Crates with axum and tokio: {} linked, {} with procedural macros",
        crates("normal,no-proc-macro")?,
        crates("normal")?
    );
    Ok(())
}
