//! What a schema says about a value without constraining it.

use toolroute_codegen::__private::yaml::Node;
use toolroute_model::schema::Schema;

use super::parts::{self, Part};
use crate::import::node::Lookup;
use crate::import::notes::remark;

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
