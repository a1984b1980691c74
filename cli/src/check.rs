//! `toolroute check`.

use std::path::PathBuf;

use serde_json::json;
use toolroute_codegen::__private::{Catalog, ContextCost, Level, Loaded, load};
use toolroute_model::words;

use crate::terminal::{self, Exit, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// The catalog to check
    #[arg(default_value = "catalog.yaml")]
    catalog: PathBuf,
    /// With `json`, the diagnostics are part of the one object on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Exit {
    let loaded = load(&arguments.catalog);
    let exit = if loaded.catalog.is_some() {
        Exit::Success
    } else {
        Exit::Failure
    };
    if arguments.format == Format::Json {
        return terminal::print(&as_json(&loaded), exit);
    }
    terminal::show(&loaded.report);
    terminal::print(
        &loaded.catalog.as_ref().map(summary).unwrap_or_default(),
        exit,
    )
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

fn as_json(Loaded { catalog, report }: &Loaded) -> String {
    let diagnostics = report.diagnostics.iter().map(|diagnostic| {
        let (line, column) = diagnostic.span.map(|span| report.position(span)).unzip();
        json!({
            "level": if diagnostic.level == Level::Error { "error" } else { "warning" },
            "message": diagnostic.rule,
            "file": report.path,
            "line": line,
            "column": column,
            "subject": diagnostic.subject,
            "help": diagnostic.help,
        })
    });
    let cost = catalog.as_ref().map(ContextCost::new);
    let mut object = json!({
        "valid": catalog.is_some(),
        "diagnostics": diagnostics.collect::<Vec<_>>(),
        "tools": cost.as_ref().map(|cost| &cost.tools),
        "scopes": cost.as_ref().map(|cost| &cost.scopes),
    });
    object.sort_all_objects();
    format!("{object:#}\n")
}
