//! The arguments of `toolroute import`, and which operations they choose.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use toolroute_model::json_schema::{Converter, Document};
use toolroute_model::{visible, words};

use super::draft::Draft;
use super::endpoints::{self, Endpoint};
use super::existing::Existing;
use super::{source, summary};
use crate::terminal::{self, Exit};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("selection").args(["all", "tags", "operations"]).multiple(true))]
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
    /// Add the operations, and the types that they need, to this catalog; all else in it stays
    #[arg(long, value_name = "CATALOG", requires = "selection")]
    into: Option<PathBuf>,
    /// Write each tool's `output` from its 2xx responses
    #[arg(long)]
    outputs: bool,
}

impl Arguments {
    fn names(&self, endpoint: &Endpoint<'_>) -> bool {
        self.operations.iter().any(|word| endpoint.answers_to(word))
    }

    fn selects(&self, endpoint: &Endpoint<'_>) -> bool {
        let is_chosen = |tag| self.tags.iter().any(|own| own == tag);
        self.all || self.names(endpoint) || endpoint.tags().any(is_chosen)
    }
}

const EXAMPLES: &str = "\
Examples:
  toolroute import openapi.json                  List the operations, and import none
  toolroute import openapi.json --tag orders --operation getUser > catalog.yaml
  toolroute import openapi.json --operation refundOrder --into catalog.yaml";

pub fn run(arguments: &Arguments) -> Exit {
    let source = source::read(&arguments.openapi);
    terminal::show(&source.report);
    let Some(document) = source.document() else {
        return Exit::Failure;
    };
    let endpoints::Listing {
        endpoints,
        unreadable,
    } = endpoints::list(&document);
    for (path, reason) in &unreadable {
        terminal::note(&visible::inline(&format!(
            "skipped: the path {path}: {reason}"
        )));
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
            terminal::fail(&visible::inline(&message));
        }
        terminal::note("help: run it with no selection to list the operations and their tags");
        return Exit::Usage;
    }

    match arguments.into.as_deref().map(Existing::read) {
        None => print_catalog(arguments, &document, &endpoints),
        Some(Some(existing)) => add_to_catalog(arguments, &document, &endpoints, &existing),
        Some(None) => Exit::Failure,
    }
}

fn print_catalog<'d>(
    arguments: &Arguments,
    document: &Document<'d>,
    endpoints: &[Endpoint<'d>],
) -> Exit {
    let mut draft = Draft::new(
        Converter::new(document, &HashSet::new()),
        Default::default(),
        arguments.outputs,
    );
    for endpoint in endpoints
        .iter()
        .filter(|endpoint| arguments.selects(endpoint))
    {
        match endpoint.ceremony.filter(|_| !arguments.names(endpoint)) {
            Some(purpose) => draft.add_ceremony(endpoint, purpose),
            None => draft.add_tool(endpoint),
        }
    }
    let catalog = match draft.finish() {
        Ok(catalog) => catalog.text,
        Err(report) => return refuse_selection(&report),
    };
    let exit = if draft.tools.is_empty() {
        Exit::Failure
    } else if skipped_a_named_one(arguments, endpoints, &draft) {
        terminal::print(&catalog, Exit::Failure)
    } else {
        terminal::print(&catalog, Exit::Success)
    };
    for warning in summary::library_defaults(document) {
        terminal::note(&warning);
    }
    terminal::note(&summary::summary(&draft, endpoints.len()));
    exit
}

fn add_to_catalog<'d>(
    arguments: &Arguments,
    document: &Document<'d>,
    endpoints: &[Endpoint<'d>],
    existing: &Existing,
) -> Exit {
    let definition = &existing.catalog.definition;
    let draft_with = |reserved: &HashSet<String>, own_types| {
        let mut converter = Converter::new(document, reserved);
        converter.own_types = own_types;
        let mut draft = Draft::new(converter, existing.spellings(), arguments.outputs);
        for endpoint in endpoints
            .iter()
            .filter(|endpoint| arguments.selects(endpoint))
        {
            let ceremony =
                (endpoint.ceremony.filter(|_| !arguments.names(endpoint))).map(|purpose| {
                    format!("it looks like {purpose}; to add it, name it with `--operation`")
                });
            match existing.obstacle(endpoint).or(ceremony) {
                Some(reason) => draft.skipped.push((endpoint.name.clone(), reason)),
                None => draft.add_tool(endpoint),
            }
        }
        draft
    };
    // A type whose name means something else in the catalog gets the next number, which may clash too.
    let mut reserved = HashSet::new();
    loop {
        match existing.clashing_types(&draft_with(&reserved, None).converter) {
            clashing if clashing.is_empty() => break,
            clashing => reserved.extend(clashing),
        }
    }
    let mut draft = draft_with(&reserved, Some(&definition.types));
    let imported = match draft.finish() {
        Ok(imported) => imported,
        Err(report) => return refuse_selection(&report),
    };
    if draft.tools.is_empty() || skipped_a_named_one(arguments, endpoints, &draft) {
        terminal::note(&summary::skipped(&draft).join("\n"));
        return terminal::fail("nothing was added, and the catalog is unchanged");
    }
    if let Err(message) = existing.add(&imported, &draft.used_types(&definition.types)) {
        return terminal::fail(&message);
    }
    for name in (definition.types.keys()).filter(|name| reserved.contains(*name)) {
        terminal::note(&format!(
            "warning: your type `{name}` is not the specification's, so the new tools do not use it; review what they admit and show"
        ));
    }
    if !definition.scopes.is_empty() {
        terminal::note("note: every scope may call the new tools; narrow that with `only`");
    }
    terminal::note(&summary::summary(&draft, endpoints.len()));
    let added = draft
        .tools
        .iter()
        .map(|tool| format!("added {}\n", tool.definition.name));
    terminal::print(&added.collect::<String>(), Exit::Success)
}

fn refuse_selection(report: &str) -> Exit {
    terminal::note(report);
    terminal::fail("this selection gives no valid catalog; choose fewer operations")
}

fn skipped_a_named_one(
    arguments: &Arguments,
    endpoints: &[Endpoint<'_>],
    draft: &Draft<'_, '_>,
) -> bool {
    let mut named = endpoints
        .iter()
        .filter(|endpoint| arguments.names(endpoint));
    named.any(|endpoint| draft.skipped.iter().any(|(name, _)| *name == endpoint.name))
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
