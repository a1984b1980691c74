//! The arguments of `toolroute diff`, and where it finds the two catalogs.

use std::path::{Path, PathBuf};

use toolroute_codegen::__private::{Catalog, Diagnostic, Loaded, load, load_with};

use super::finding::Effect;
use super::{catalogs, git, report};
use crate::terminal::{self, Exit};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
pub struct Arguments {
    /// The catalog before the change; with `--base`, the only catalog [default: catalog.yaml]
    #[arg(required_unless_present = "base")]
    old: Option<PathBuf>,
    /// The catalog after the change
    #[arg(required_unless_present = "base", conflicts_with = "base")]
    new: Option<PathBuf>,
    /// Read the old catalog from this git commit. If the commit has none, every tool is new
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The kinds of finding that make the exit code 1, separated by commas
    #[arg(
        long,
        value_enum,
        value_name = "KINDS",
        value_delimiter = ',',
        default_value = "breaking,widening,extending"
    )]
    fail_on: Vec<Effect>,
    /// `markdown` suits a pull request's comment; `json` is one object with a list for each kind
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

const USAGE: &str = "\
toolroute diff [OPTIONS] <OLD> <NEW>
       toolroute diff [OPTIONS] --base <REF> [CATALOG]";

const EXAMPLES: &str = "\
Examples:
  toolroute diff --base main
  toolroute diff old.yaml catalog.yaml --fail-on breaking,wording --format markdown";

const NO_OLD_CATALOG: &str = "\nThe base has no catalog at this path, so every tool counts as new. \
If the file was moved, nothing that it lost is shown here.\n";

pub fn run(arguments: &Arguments) -> Exit {
    let Some((old, new)) = both_catalogs(arguments) else {
        return Exit::Failure;
    };
    // A pull request's reviewer sees only the Markdown, and no note beside it.
    let ending = if old.is_none() { NO_OLD_CATALOG } else { "" };
    let findings = catalogs::compare(&old.unwrap_or_else(|| without_routes(&new)), &new);
    let output = match arguments.format {
        Format::Text => report::text(&findings),
        Format::Json => report::json(&findings),
        Format::Markdown => report::markdown(&findings) + ending,
    };
    let fails = (arguments.fail_on.iter()).any(|&effect| findings.count(|own| own.is(effect)) > 0);
    terminal::print(&output, if fails { Exit::Failure } else { Exit::Success })
}

/// The old catalog, if the base has one, and the new. `None` once the reason has been shown.
fn both_catalogs(arguments: &Arguments) -> Option<(Option<Catalog>, Catalog)> {
    let first = (arguments.old.as_deref()).unwrap_or(Path::new("catalog.yaml"));
    let Some(reference) = &arguments.base else {
        return valid(load(first))
            .map(Some)
            .zip(valid(load(arguments.new.as_ref()?)));
    };
    let new = valid(load(first))?;
    let name = format!("{reference}:{}", first.display());
    let folder = first.parent().unwrap_or(Path::new(""));
    let included = &mut |file: &str| {
        let name = format!("{reference}:{}", folder.join(file).display());
        let text = git::read(reference, folder, Path::new(file))
            .and_then(|text| text.ok_or(format!("{name} does not exist")));
        let text = text.map_err(|rule| {
            Diagnostic::unplaced(rule, "a base needs each file that its catalog includes")
        })?;
        Ok((name, text.trim_start_matches('\u{feff}').to_owned()))
    };
    let old = match git::read(
        reference,
        folder,
        Path::new(first.file_name().unwrap_or_default()),
    ) {
        Ok(Some(text)) => valid(load_with(&name, &text, included))?,
        Ok(None) => {
            terminal::note(&format!(
                "note: {name} does not exist, so every tool is new"
            ));
            return Some((None, new));
        }
        Err(message) => {
            terminal::fail(&message);
            return None;
        }
    };
    Some((Some(old), new))
}

/// Shows the errors of a catalog that is not valid. Warnings are left to `check`.
fn valid(loaded: Loaded) -> Option<Catalog> {
    if loaded.catalog.is_none() {
        terminal::show(&loaded.report);
    }
    loaded.catalog
}

/// An empty catalog with the same name and scopes, so that nothing seems renamed or removed.
fn without_routes(catalog: &Catalog) -> Catalog {
    let mut definition = catalog.definition.clone();
    definition.description = None;
    definition.ceremonies.clear();
    Catalog {
        definition,
        operations: Vec::new(),
        mounts: Vec::new(),
        rust_types: Default::default(),
    }
}
