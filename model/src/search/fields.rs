//! The texts of an operation that a search reads, and how much each counts.

use std::collections::{HashSet, VecDeque};

use crate::definition::{OPERATION_KEY, OperationDefinition};
use crate::schema::{Kind, Schema, Types};

/// How many of an input's schemas are read, outermost first. Deep members say little about a tool.
const MAX_SCHEMAS: usize = 128;
/// How many values of one `enum` are read.
const MAX_VALUES: usize = 64;

#[derive(Clone, Copy)]
pub enum Field {
    Name,
    /// What the author wrote to label the tool: `title` and `keywords`.
    Labels,
    Description,
    /// The group, the words of the routes, and the arguments' names.
    Structure,
    /// The arguments' descriptions and allowed values.
    Details,
}

pub const FIELDS: usize = 5;
/// What one occurrence of a term counts for in each [`Field`].
pub const WEIGHTS: [f32; FIELDS] = [3.0, 3.0, 1.0, 0.5, 0.25];

/// Calls `read` with each text of `operation`.
pub fn for_each_text(
    types: &Types,
    operation: &OperationDefinition,
    mut read: impl FnMut(Field, &str),
) {
    read(Field::Name, &operation.name);
    for label in operation.title.iter().chain(&operation.keywords) {
        read(Field::Labels, label);
    }
    without_links(&operation.description).for_each(|text| read(Field::Description, text));
    let segments = (operation.rest.iter())
        .flat_map(|route| route.as_str().split('/').skip(1))
        .filter(|segment| !segment.starts_with('{'));
    for text in segments.chain(operation.group.as_deref()) {
        read(Field::Structure, text);
    }
    for (name, schema) in members(types, &operation.input) {
        read(Field::Structure, name);
        for text in (schema.description.iter()).flat_map(|text| without_links(text)) {
            read(Field::Details, text);
        }
        let values = schema.listed().iter().take(MAX_VALUES);
        for value in values.filter_map(|value| value.json().as_str()) {
            read(Field::Details, &value);
        }
    }
}

/// The schemas inside `input`, each with its name if it is a property.
fn members<'a>(types: &'a Types, input: &'a Schema) -> Vec<(&'a str, &'a Schema)> {
    let (mut found, mut seen_types) = (Vec::new(), HashSet::new());
    let mut queue = VecDeque::from([("", input)]);
    while let Some((name, schema)) = queue.pop_front() {
        found.push((name, schema));
        let properties = (schema.properties.iter())
            .map(|(name, property)| (name.as_str(), property))
            .filter(|(name, _)| *name != OPERATION_KEY);
        let target = match &schema.kind {
            Kind::Named(name) if seen_types.insert(name) => types.get(name),
            _ => None,
        };
        let unnamed = (schema.children().skip(schema.properties.len())).chain(target);
        let room = MAX_SCHEMAS - found.len() - queue.len();
        queue.extend((properties.chain(unnamed.map(|inner| ("", inner)))).take(room));
    }
    found
}

/// The words of `text`, but for URLs and the targets of Markdown links.
fn without_links(text: &str) -> impl Iterator<Item = &str> {
    (text.split_whitespace())
        .map(|word| word.split_once("](").map_or(word, |(label, _)| label))
        .map(|word| word.split_once("://").map_or(word, |(scheme, _)| scheme))
}
