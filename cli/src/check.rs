//! `toolroute check`.

use std::path::PathBuf;

use serde_json::{Value, json};
use toolroute_codegen::__private::{Catalog, ContextCost, Level, Loaded, Report, load};
use toolroute_model::{visible, words};

use crate::against::{self, Verdict};
use crate::diff::Finding;
use crate::import::source;
use crate::search;
use crate::terminal::{self, Exit, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// The catalog to check
    #[arg(default_value = "catalog.yaml")]
    catalog: PathBuf,
    /// Also check that this OpenAPI file admits every request that the tools can send, and answers each `output`
    #[arg(long, value_name = "OPENAPI")]
    against: Option<PathBuf>,
    /// Leave this operation out of `--against`, as the file does not describe it; repeat it for more
    #[arg(long, value_name = "OPERATION", requires = "against")]
    except: Vec<String>,
    /// Show the tools that `search_tools` finds for QUERY, in place of the sizes
    #[arg(long, value_name = "QUERY", value_parser = search::parse_query, conflicts_with = "against")]
    search: Option<String>,
    /// With `json`, the diagnostics are part of the one object on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Exit {
    let Loaded {
        catalog,
        mut report,
    } = load(&arguments.catalog);
    if let Some(message) =
        (catalog.as_ref()).and_then(|own| unknown_exception(own, &arguments.except))
    {
        terminal::fail(&visible::inline(&message));
        return Exit::Usage;
    }
    let specification = arguments.against.as_deref().map(source::read);
    let document = specification.as_ref().and_then(source::Source::document);
    let verdict = (catalog.as_ref().zip(document))
        .map(|(catalog, document)| against::compare(catalog, &document, &arguments.except));
    let agrees =
        specification.is_none() || verdict.as_ref().is_some_and(|own| own.findings.is_empty());
    let exit = if catalog.is_some() && agrees {
        Exit::Success
    } else {
        Exit::Failure
    };
    let found = (catalog.as_ref().zip(arguments.search.as_ref()))
        .map(|(catalog, query)| search::find(catalog, query));
    if let (Some(catalog), None, None) = (&catalog, &found, &specification) {
        let warnings = ContextCost::new(catalog).passed_limits(&catalog.definition.name);
        report.diagnostics.extend(warnings);
    }
    let mut reports = vec![&report];
    reports.extend(specification.as_ref().map(|source| &source.report));
    if arguments.format == Format::Json {
        let mut object = as_json(catalog.as_ref(), &reports);
        if specification.is_some() {
            object["against"] = verdict.as_ref().map(verdict_as_json).into();
        }
        if let Some(found) = &found {
            object["found"] = found.iter().map(|tool| tool.name.as_str()).collect();
        }
        object.sort_all_objects();
        return terminal::print(&format!("{object:#}\n"), exit);
    }
    reports.into_iter().for_each(terminal::show);
    let output = match (&specification, found) {
        (Some(source), _) => verdict.map(|verdict| verdict_as_text(&verdict, &source.report.path)),
        (None, Some(found)) => Some(search::as_text(&found)),
        (None, None) => catalog.as_ref().map(summary),
    };
    terminal::print(&output.unwrap_or_default(), exit)
}

/// The message for a name after `--except` that is no operation of the catalog.
fn unknown_exception(catalog: &Catalog, except: &[String]) -> Option<String> {
    let names = || catalog.operations.iter().map(|own| &own.definition.name);
    let unknown = except
        .iter()
        .find(|name| !names().any(|own| own == *name))?;
    let advice = words::closest(unknown, names()).map(|near| format!("; did you mean `{near}`?"));
    Some(format!(
        "the catalog has no operation `{unknown}`{}",
        advice.unwrap_or_default()
    ))
}

fn verdict_as_text(verdict: &Verdict, specification: &str) -> String {
    let mut text = String::new();
    for (heading, findings) in [
        (
            format!("From the catalog to {specification}"),
            &verdict.findings,
        ),
        ("Unchecked".to_owned(), &verdict.unchecked),
    ] {
        if !findings.is_empty() {
            let lines = findings
                .iter()
                .map(|finding| format!("  {}\n", finding.line()));
            text += &format!("{heading}:\n{}\n", lines.collect::<String>());
        }
    }
    text + &format!(
        "checked {} against {specification}: {}, {} unchecked\n",
        words::count(verdict.operations, "operation", "operations"),
        words::count(verdict.findings.len(), "finding", "findings"),
        verdict.unchecked.len(),
    )
}

fn verdict_as_json(verdict: &Verdict) -> Value {
    let list = |findings: &[Finding]| findings.iter().map(Finding::json).collect::<Value>();
    json!({ "findings": list(&verdict.findings), "unchecked": list(&verdict.unchecked) })
}

fn summary(catalog: &Catalog) -> String {
    let cost = ContextCost::new(catalog);
    let heaviest = cost.heaviest();
    let width = cost
        .tools
        .iter()
        .map(|tool| tool.name.len())
        .chain(cost.scopes.iter().map(|scope| scope.name.len()));
    let width = width.max().unwrap_or(0).max("scope".len());
    let mut lines = vec![format!("{:width$}  {:>8}", "tool", "bytes")];
    lines.extend(
        cost.tools
            .iter()
            .map(|tool| format!("{:width$}  {:>8}", tool.name, tool.bytes)),
    );
    lines.push(format!("\n{:width$}  {:>8}  tools", "scope", "bytes"));
    lines.extend(cost.scopes.iter().map(|scope| {
        format!(
            "{:width$}  {:>8}  {:>5}",
            scope.name, scope.bytes, scope.tools
        )
    }));
    lines.push(String::new());
    if heaviest.len() > 1 {
        lines.push(format!(
            "heaviest: {}",
            words::list(heaviest.iter().map(|tool| &tool.name), "and")
        ));
    }
    lines.push(format!(
        "`{}` is valid: {} on {}, {}\n",
        catalog.definition.name,
        words::count(catalog.operations.len(), "operation", "operations"),
        words::count(catalog.mounts.len(), "route", "routes"),
        words::count(
            catalog.definition.ceremonies.len(),
            "ceremony",
            "ceremonies"
        ),
    ));
    lines.join("\n")
}

fn as_json(catalog: Option<&Catalog>, reports: &[&Report]) -> Value {
    let all =
        (reports.iter()).flat_map(|report| report.diagnostics.iter().map(move |own| (report, own)));
    let diagnostics = all.map(|(report, diagnostic)| {
        let (line, column) = diagnostic.span.map(|span| report.position(span)).unzip();
        json!({
            "level": if diagnostic.level == Level::Error { "error" } else { "warning" },
            "message": diagnostic.rule,
            "file": report.path_of(diagnostic),
            "line": line,
            "column": column,
            "subject": diagnostic.subject,
            "help": diagnostic.help,
        })
    });
    let cost = catalog.map(ContextCost::new);
    json!({
        "valid": catalog.is_some(),
        "diagnostics": diagnostics.collect::<Vec<_>>(),
        "tools": cost.as_ref().map(|cost| &cost.tools),
        "scopes": cost.as_ref().map(|cost| &cost.scopes),
    })
}
