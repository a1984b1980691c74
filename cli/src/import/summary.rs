//! What the import tells its user: the operations on offer, and what became of those chosen.

use std::collections::BTreeSet;

use toolroute_model::json_schema::{Document, Lookup};
use toolroute_model::{visible, words};

use super::draft::Draft;
use super::endpoints::Endpoint;

/// How many operations are named for one reason; the catalog's comments have them all.
const NAMED: usize = 3;

/// What libraries write under `info` when the API's author has not.
const LIBRARY_DEFAULTS: [&str; 10] = [
    "utoipa",
    "utoipa-axum",
    "Utoipa's axum bindings for seamless integration for the two",
    "Compile time generated OpenAPI documentation for Rust",
    "FastAPI",
    "NinjaAPI",
    "OpenAPI definition",
    "Api Documentation",
    "Generated API",
    "@fastify/swagger",
];

/// A warning for a title or a description that a library wrote.
pub fn library_defaults(document: &Document<'_>) -> Vec<String> {
    let keys = [
        ("title", "`name`, which clients show as the server's"),
        (
            "description",
            "`description`, which a model reads as its instructions",
        ),
    ];
    let warnings = keys.into_iter().filter_map(|(key, catalog_key)| {
        let text = document.root.get("info")?.word(key)?;
        (LIBRARY_DEFAULTS.iter().any(|own| own.eq_ignore_ascii_case(text))).then(|| {
            format!("warning: the {key} `{text}` is a library's default; write the catalog's {catalog_key}")
        })
    });
    warnings.collect()
}

/// A table of every operation.
pub fn listing(endpoints: &[Endpoint<'_>]) -> String {
    let heading = ["operation", "route", "tags", ""].map(str::to_owned);
    let rows = endpoints.iter().map(|endpoint| {
        let ceremony = endpoint
            .ceremony
            .map(|purpose| format!("looks like {purpose}"));
        let tags: Vec<_> = endpoint.tags().collect();
        [
            endpoint.name.clone(),
            endpoint.route(),
            tags.join(", "),
            ceremony.unwrap_or_default(),
        ]
    });
    let rows: Vec<_> = std::iter::once(heading).chain(rows).collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].len())
            .max()
            .unwrap_or(0)
            .min(64)
    };
    let (names, routes, tags) = (width(0), width(1), width(2));
    let lines = rows.iter().map(|[name, route, tag, note]| {
        visible::inline(format!("{name:names$}  {route:routes$}  {tag:tags$}  {note}").trim_end())
            + "\n"
    });
    lines.collect()
}

/// A line for each operation that was skipped.
pub fn skipped(draft: &Draft<'_, '_>) -> Vec<String> {
    let skipped = draft.skipped.iter();
    skipped
        .map(|(name, reason)| visible::inline(&format!("skipped: {name}: {reason}")))
        .collect()
}

pub fn summary(draft: &Draft<'_, '_>, listed: usize) -> String {
    let losses = draft.tools_by_reason(|notes| notes.losses.iter().map(|loss| &loss.reason));
    let omissions = draft.tools_by_reason(|notes| &notes.omissions);
    let loosened = losses.values().flatten().collect::<BTreeSet<_>>().len();
    let noted = (losses.values().chain(omissions.values())).flatten();
    let inexact = noted.collect::<BTreeSet<_>>().len();
    let partial = match inexact - loosened {
        0 => String::new(),
        count => format!(", {count} with something left out"),
    };
    let mut lines = Vec::new();
    for (name, purpose, fence) in &draft.fenced {
        lines.push(format!("fenced off: {name} ({fence}) looks like {purpose}"));
    }
    let names = |tools: BTreeSet<usize>| {
        let named =
            (tools.iter().take(NAMED)).map(|&tool| draft.tools[tool].definition.name.clone());
        let more = (tools.len() > NAMED).then(|| format!("{} more", tools.len() - NAMED));
        words::join(named.chain(more).collect(), "and")
    };
    for (label, reasons) in [("left out", omissions), ("loosened", losses)] {
        for (reason, tools) in reasons {
            lines.push(format!("{label}: {reason}, in {}", names(tools)));
        }
    }
    let undescribed = (0..draft.tools.len()).filter(|&tool| draft.tools[tool].is_undescribed);
    let undescribed = names(undescribed.collect());
    if !undescribed.is_empty() {
        lines.push(format!(
            "undescribed: {undescribed}; write the `description` that a model will read"
        ));
    }
    lines.extend(skipped(draft));
    if !draft.fenced.is_empty() {
        lines.push(
            "help: to make a tool of a route that was fenced off, name it with `--operation`, and take it out of the catalog's `ceremonies` if it is there"
                .to_owned(),
        );
    }
    lines.push(format!(
        "imported {} of {}: {} exact, {loosened} loosened{partial}; {} fenced off, {} skipped",
        draft.tools.len(),
        words::count(listed, "operation", "operations"),
        draft.tools.len() - inexact,
        draft.fenced.len(),
        draft.skipped.len(),
    ));
    lines
        .iter()
        .map(|line| visible::inline(line))
        .collect::<Vec<_>>()
        .join("\n")
}
