//! Adds entries to a catalog's text. It only inserts, so every byte that was there stays.

use toolroute_codegen::__private::MAX_CATALOG_BYTES;
use toolroute_codegen::__private::yaml::{self, Node, Value};
use toolroute_model::json;
use toolroute_model::json_schema::Lookup;
use toolroute_model::yaml::escape_unprintable;

/// Adds `entries` to the top-level mapping `section` of a valid catalog, which has
/// `operations` at least. Each entry is block YAML, indented by two spaces.
pub fn add_entries(catalog: &str, section: &str, entries: &[&str]) -> Option<String> {
    if entries.is_empty() {
        return Some(catalog.to_owned());
    }
    let text = catalog.trim_start_matches('\u{feff}');
    let root = yaml::parse(text, MAX_CATALOG_BYTES).root?;
    let keys = keys_of(&root);
    let position = |name| keys.iter().position(|key| key.text() == Some(name));
    let margin = column(text, keys.first()?.span.start);
    let (offset, added) = match (position(section), root.get(section)) {
        (Some(_), Some(mapping)) if is_flow(text, mapping) => {
            let comma = if keys_of(mapping).is_empty() { "" } else { "," };
            (
                mapping.span.start + 1,
                format!("{}{comma}", as_flow(entries)?),
            )
        }
        (Some(index), Some(mapping)) => {
            let first = keys_of(mapping).first().map(|key| key.span.start);
            let indent = first.map_or(margin + 2, |start| column(text, start));
            let next = keys
                .get(index + 1)
                .map_or(text.len(), |key| key.span.start - margin);
            let end = end_of_section(&text[..next], margin);
            let line_end = if text[..end].ends_with('\n') {
                ""
            } else {
                "\n"
            };
            (end, format!("{line_end}\n{}", as_block(entries, indent)))
        }
        _ if is_flow(text, &root) => {
            let start = keys[position("operations")?].span.start;
            (
                start,
                format!("{}: {{{}}}, ", json::quote(section), as_flow(entries)?),
            )
        }
        _ => {
            let operations = keys[position("operations")?].span.start - margin;
            let block = as_block(entries, margin + 2);
            (
                end_of_section(&text[..operations], margin),
                format!("\n{:margin$}{section}:\n{block}", ""),
            )
        }
    };
    let added = if text.contains("\r\n") {
        added.replace('\n', "\r\n")
    } else {
        added
    };
    let (before, after) = catalog.split_at(catalog.len() - text.len() + offset);
    Some([before, &added, after].concat())
}

fn keys_of(mapping: &Node) -> Vec<&Node> {
    match &mapping.value {
        Value::Mapping(entries) => entries.iter().map(|(key, _)| key).collect(),
        _ => Vec::new(),
    }
}

/// Whether a mapping is written in braces, as all of a JSON catalog is.
fn is_flow(text: &str, mapping: &Node) -> bool {
    text[mapping.span.start..].starts_with('{')
}

fn column(text: &str, offset: usize) -> usize {
    offset - text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// Where `text` ends without the blank lines, markers and top-level comments that lead to what follows.
fn end_of_section(text: &str, margin: usize) -> usize {
    let trailing = text.split_inclusive('\n').rev().take_while(|line| {
        let is_top_level = line.len() - line.trim_start().len() <= margin;
        matches!(line.trim_end(), "" | "---" | "...")
            || is_top_level && line.trim_start().starts_with('#')
    });
    text.len() - trailing.map(str::len).sum::<usize>()
}

fn as_block(entries: &[&str], indent: usize) -> String {
    let text = entries.join("\n");
    let lines = text.lines().map(|line| match line.strip_prefix("  ") {
        Some(rest) => format!("{:indent$}{rest}\n", ""),
        None => format!("{line}\n"),
    });
    lines.collect()
}

/// The entries as members of a JSON object, which YAML reads too.
fn as_flow(entries: &[&str]) -> Option<String> {
    let mapping = yaml::parse(&entries.concat(), MAX_CATALOG_BYTES).root?;
    let members = mapping
        .entries()
        .map(|(name, value)| format!("{}: {}", json::quote(name), value.json()));
    Some(escape_unprintable(&members.collect::<Vec<_>>().join(", ")))
}
