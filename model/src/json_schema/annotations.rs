//! What a schema says about a value without constraining it.

use super::lookup::Lookup;
use super::notes::remark;
use super::parts::{self, Part};
use crate::format::Format;
use crate::schema::{Kind, Schema};
use crate::tree::Node;

/// A longer first sentence is left out of an `output`, which every tool list repeats.
const MAX_OUTPUT_DESCRIPTION: usize = 120;

/// What an `output` keeps of `schema`: its type, its members, the listed values
/// that tell branches apart, and the first sentence of its description.
pub fn as_output(schema: Schema, parts: &[Part<'_>]) -> Schema {
    let line = parts
        .iter()
        .find_map(|part| part.node.word("description")?.lines().next());
    let sentence = line
        .and_then(|line| line.split_inclusive(". ").next())
        .map(str::trim_end);
    Schema {
        kind: if schema.kind == Kind::Bytes {
            Kind::String
        } else {
            schema.kind
        },
        description: sentence
            .filter(|text| text.len() <= MAX_OUTPUT_DESCRIPTION)
            .map(str::to_owned),
        nullable: schema.nullable,
        format: schema.format.filter(|&format| format == Format::Uint64),
        values: schema.values,
        constant: schema.constant,
        items: schema.items,
        properties: schema.properties,
        additional_properties: schema.additional_properties,
        any_of: schema.one_of.into_iter().chain(schema.any_of).collect(),
        ..Schema::default()
    }
}

/// Adds the description, the default and the examples of `parts` to `schema`.
pub fn annotated(mut schema: Schema, parts: &[Part<'_>]) -> Schema {
    let word = |key| parts.iter().find_map(|part| part.node.word(key));
    // A constant's title is its only name.
    let title = word("title").filter(|_| parts.iter().any(|part| part.node.has("const")));
    let description = match (title, word("description")) {
        (Some(title), Some(description)) => Some(format!("{title}: {description}")),
        (title, description) => title.or(description).map(str::to_owned),
    };
    let remarks = std::mem::replace(&mut schema.description, description);
    if parts.iter().any(|part| part.node.is("deprecated")) {
        remark(&mut schema, "Deprecated.");
    }
    if let Some(remarks) = remarks {
        remark(&mut schema, &remarks);
    }
    if let Some(default) = parts::values(parts, "default")
        .next()
        .filter(|node| !node.is_null())
    {
        remark(&mut schema, &format!("Default: {}.", default.json()));
    }
    let examples = parts.iter().flat_map(|part| {
        part.node
            .list("examples")
            .iter()
            .chain(part.node.get("example"))
    });
    schema.examples = examples
        .filter(|node| node.text().is_some())
        .take(3)
        .filter_map(Node::literal)
        .collect();
    schema
}
