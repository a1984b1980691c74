//! `toolroute import`: a catalog from the chosen operations of an OpenAPI file.

mod body;
mod credentials;
mod document;
mod draft;
mod endpoints;
mod names;
mod node;
mod notes;
mod operation;
mod parameters;
mod path;
mod render;
mod schema;
mod summary;
mod yaml;

use std::collections::BTreeSet;
use std::path::PathBuf;

use toolroute_model::words;

use self::document::Document;
use self::draft::Draft;
use self::endpoints::Endpoint;
use self::schema::Converter;
use crate::terminal::{self, Exit};
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An OpenAPI 3.0 or 3.1 file, in JSON or YAML
    openapi: PathBuf,
    /// Import every operation; those that look like ceremonies are fenced off
    #[arg(long)]
    all: bool,
    /// Import the operations with this tag; repeat it for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Import this operation, even if it looks like a ceremony: its operationId,
    /// its listed name or "METHOD /path"; repeat it for more
    #[arg(long = "operation", value_name = "ID")]
    operations: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  toolroute import openapi.json                  List the operations, and import none
  toolroute import openapi.json --tag orders --operation getUser > catalog.yaml";

pub fn run(arguments: &Arguments) -> Exit {
    let source = document::read(&arguments.openapi);
    terminal::show(&source.report);
    let Some(root) = &source.root else {
        return Exit::Failure;
    };
    let document = Document::new(root);
    let endpoints::Listing {
        endpoints,
        unreadable,
    } = endpoints::list(&document);
    for (path, reason) in &unreadable {
        terminal::note(&printable(&format!("skipped: the path {path}: {reason}")));
    }
    if endpoints.is_empty() {
        return terminal::fail("the specification has no operation that can be read");
    }
    if !arguments.all && arguments.tags.is_empty() && arguments.operations.is_empty() {
        let exit = terminal::print(&summary::listing(&endpoints), Exit::Success);
        terminal::note(&format!(
            "{}, none imported: choose with `--operation ID`, `--tag TAG` or `--all`",
            words::count(endpoints.len(), "operation", "operations")
        ));
        return exit;
    }
    let unknown = unknown_choices(arguments, &endpoints);
    if !unknown.is_empty() {
        for message in unknown {
            terminal::fail(&printable(&message));
        }
        terminal::note("help: run it with no selection to list the operations and their tags");
        return Exit::Usage;
    }

    let mut draft = Draft::new(Converter::new(&document, source.bytes));
    let mut named = Vec::new();
    for endpoint in &endpoints {
        let is_tagged = || {
            endpoint
                .tags()
                .any(|tag| arguments.tags.iter().any(|own| own == tag))
        };
        if arguments
            .operations
            .iter()
            .any(|word| endpoint.answers_to(word))
        {
            named.push(&endpoint.name);
            draft.add_tool(endpoint);
        } else if arguments.all || is_tagged() {
            match endpoint.ceremony() {
                Some(purpose) => draft.add_ceremony(endpoint, purpose),
                None => draft.add_tool(endpoint),
            }
        }
    }
    let catalog = match draft.finish() {
        Ok(catalog) => catalog,
        Err(report) => {
            terminal::note(&report);
            return terminal::fail(
                "this selection gives no valid catalog; choose fewer operations",
            );
        }
    };
    let exit = match draft.tools.is_empty() && draft.fenced.is_empty() {
        true => Exit::Failure,
        false if draft.skipped.iter().any(|(name, _)| named.contains(&name)) => {
            terminal::print(&catalog, Exit::Failure)
        }
        false => terminal::print(&catalog, Exit::Success),
    };
    terminal::note(&summary::summary(&draft, endpoints.len()));
    exit
}

/// A message for each `--operation` and `--tag` that selects nothing.
fn unknown_choices(arguments: &Arguments, endpoints: &[Endpoint<'_>]) -> Vec<String> {
    let message = |rule: String, near: Option<&str>| match near {
        Some(near) => format!("{rule}; did you mean `{near}`?"),
        None => rule,
    };
    let names = || {
        endpoints
            .iter()
            .flat_map(|endpoint| endpoint.id().into_iter().chain([endpoint.name.as_str()]))
    };
    let operations = (arguments.operations.iter())
        .filter(|word| !endpoints.iter().any(|endpoint| endpoint.answers_to(word)))
        .map(|word| {
            message(
                format!("no operation is called `{word}`"),
                words::closest(word, names()),
            )
        });
    let known: BTreeSet<_> = endpoints.iter().flat_map(Endpoint::tags).collect();
    let tags = (arguments.tags.iter())
        .filter(|tag| !known.contains(tag.as_str()))
        .map(|tag| {
            message(
                format!("no operation has the tag `{tag}`"),
                words::closest(tag, known.iter().copied()),
            )
        });
    operations.chain(tags).collect()
}
