//! `toolroute check --search`: what a model would find.

use toolroute_codegen::__private::Catalog;
use toolroute_model::definition::OperationDefinition;
use toolroute_model::search::{DEFAULT_LIMIT, Index, MAX_QUERY_CHARS};
use toolroute_model::words;

use toolroute_model::visible;

pub fn parse_query(query: &str) -> Result<String, String> {
    match query.chars().count() {
        1..=MAX_QUERY_CHARS => Ok(query.to_owned()),
        _ => Err(format!("a query has 1 to {MAX_QUERY_CHARS} characters")),
    }
}

/// The best matches among all of the catalog's tools, best first.
pub fn find<'c>(catalog: &'c Catalog, query: &str) -> Vec<&'c OperationDefinition> {
    let tools = Vec::from_iter(catalog.operations.iter().map(|tool| &tool.definition));
    let index = Index::new(&catalog.definition.types, tools.iter().copied());
    let hits = index.search(query, DEFAULT_LIMIT, |_| true);
    hits.iter().map(|hit| tools[hit.position]).collect()
}

pub fn as_text(found: &[&OperationDefinition]) -> String {
    let Some(width) = found.iter().map(|tool| tool.name.len()).max() else {
        return "no tool matches; add the query's words to a tool's `keywords`\n".to_owned();
    };
    let lines = found.iter().zip(1..).map(|(tool, rank)| {
        let one_line = Vec::from_iter(tool.description.split_whitespace()).join(" ");
        let description = visible::inline(&words::clip(&one_line));
        format!("{rank}. {:width$}  {description}\n", tool.name)
    });
    lines.collect()
}
