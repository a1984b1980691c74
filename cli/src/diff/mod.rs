//! `toolroute diff`: what a change to a catalog does to callers, and to an agent's authority.

mod catalogs;
mod finding;
mod keywords;
mod schemas;
mod tools;
mod unions;

use std::path::{Path, PathBuf};

use serde_json::json;
use toolroute_codegen::__private::{Catalog, load};

use self::finding::{Effect, Findings};
use crate::terminal::{self, Exit, Format};
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Arguments {
    /// The catalog before the change
    old: PathBuf,
    /// The catalog after the change
    new: PathBuf,
    /// With `json`, one object with the lists `breaking`, `widening` and `harmless`
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

const EXAMPLE: &str = "\
Exits 1 if a change breaks callers or widens an agent's authority.

Example:
  toolroute diff <(git show main:catalog.yaml) catalog.yaml";

pub fn run(arguments: &Arguments) -> Exit {
    let [Some(old), Some(new)] = [&arguments.old, &arguments.new].map(|path| valid(path)) else {
        return Exit::Failure;
    };
    let findings = catalogs::compare(&old, &new);
    let is_harmless = findings
        .0
        .iter()
        .all(|finding| finding.effect == Effect::Harmless);
    let output = match arguments.format {
        Format::Text => as_text(&findings),
        Format::Json => as_json(&findings),
    };
    terminal::print(
        &output,
        if is_harmless {
            Exit::Success
        } else {
            Exit::Failure
        },
    )
}

/// Warnings are left to `check`.
fn valid(path: &Path) -> Option<Catalog> {
    let loaded = load(path);
    if loaded.catalog.is_none() {
        terminal::show(&loaded.report);
    }
    loaded.catalog
}

fn as_text(findings: &Findings) -> String {
    let sections = [
        (Effect::Breaking, "Breaks callers"),
        (Effect::Widening, "Widens an agent's authority"),
        (Effect::Harmless, "Harmless"),
    ];
    let sections = sections.into_iter().filter_map(|(effect, heading)| {
        let lines = findings
            .with(effect)
            .map(|finding| match finding.argument.as_str() {
                "" => format!("  {}: {}", finding.subject, finding.message),
                argument => format!("  {}, `{argument}`: {}", finding.subject, finding.message),
            });
        let lines: String = lines.map(|line| printable(&line) + "\n").collect();
        (!lines.is_empty()).then(|| format!("{heading}:\n{lines}"))
    });
    match sections.collect::<Vec<_>>().join("\n") {
        text if text.is_empty() => "No change.\n".to_owned(),
        text => text,
    }
}

fn as_json(findings: &Findings) -> String {
    let all = |effect| findings.with(effect).collect::<Vec<_>>();
    let mut object = json!({
        "breaking": all(Effect::Breaking),
        "widening": all(Effect::Widening),
        "harmless": all(Effect::Harmless),
    });
    object.sort_all_objects();
    format!("{object:#}\n")
}
