//! A schema as the flat list of all that must hold: itself, its `$ref` and its `allOf`.

use std::collections::{HashSet, VecDeque};

use super::document::Document;
use super::keywords::TYPES;
use super::lookup::Lookup;
use crate::tree::Node;

/// The keywords that bear on one type, which they imply where none is stated.
pub const KEYWORDS_OF: [(&str, &[&str]); 4] = [
    (
        "object",
        &[
            "properties",
            "required",
            "additionalProperties",
            "minProperties",
            "maxProperties",
            "patternProperties",
            "propertyNames",
            "unevaluatedProperties",
            "dependentRequired",
            "dependentSchemas",
            "dependencies",
        ],
    ),
    (
        "array",
        &[
            "items",
            "prefixItems",
            "minItems",
            "maxItems",
            "uniqueItems",
            "contains",
            "minContains",
            "maxContains",
            "unevaluatedItems",
        ],
    ),
    (
        "string",
        &[
            "minLength",
            "maxLength",
            "pattern",
            "contentEncoding",
            "contentMediaType",
        ],
    ),
    (
        "number",
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
];

/// Keywords for any type that a catalog cannot enforce.
pub const CONDITIONS: [&str; 5] = ["not", "if", "then", "else", "$dynamicRef"];
pub const UNIONS: [&str; 2] = ["oneOf", "anyOf"];

#[derive(Clone, Copy)]
pub struct Part<'d> {
    pub node: &'d Node,
    /// Whether it, or a schema that wraps it, has `nullable: true`.
    pub nullable: bool,
    /// For each of [`UNIONS`], whether it has still to be split into its branches.
    pub open_unions: [bool; 2],
    /// Whether one of the children that its discriminator selects is being written out.
    pub child_is_chosen: bool,
}

impl Part<'_> {
    /// What writing it out costs besides its inner schemas: a step for 256 bytes.
    pub fn copying_cost(&self) -> usize {
        let copied = self.node.entries().filter(|(key, _)| {
            [
                "description",
                "enum",
                "const",
                "default",
                "pattern",
                "required",
            ]
            .contains(key)
        });
        copied
            .map(|(_, value)| value.span.end.saturating_sub(value.span.start))
            .sum::<usize>()
            / 256
    }

    /// Whether it refuses any value by its own keywords, `type` aside.
    pub fn constrains_beyond_type(&self) -> bool {
        self.open_unions.contains(&true)
            || self.node.flag() == Some(false)
            || self.node.entries().any(|(key, _)| {
                ["enum", "const", "format"].contains(&key)
                    || CONDITIONS.contains(&key)
                    || KEYWORDS_OF.iter().any(|(_, keys)| keys.contains(&key))
            })
    }
}

pub fn is_nullable(node: &Node) -> bool {
    node.is("nullable") || node.is("x-nullable")
}

/// The parts of `nodes` that are not among `known`, outermost first.
pub fn flatten<'d>(
    document: &Document<'d>,
    nodes: &[&'d Node],
    known: &[Part<'d>],
) -> Result<Vec<Part<'d>>, String> {
    let mut seen = addresses(known);
    let mut pending: Vec<_> = nodes.iter().rev().map(|&node| (node, false)).collect();
    let mut parts = Vec::new();
    while let Some((node, is_wrapped)) = pending.pop() {
        if !seen.insert(node.address()) {
            continue;
        }
        let nullable = is_wrapped || is_nullable(node);
        let open_unions = UNIONS.map(|key| !node.list(key).is_empty());
        parts.push(Part {
            node,
            nullable,
            open_unions,
            child_is_chosen: false,
        });
        pending.extend(
            node.list("allOf")
                .iter()
                .rev()
                .map(|inner| (inner, nullable)),
        );
        if let Some(reference) = node.word("$ref") {
            pending.push((document.target(reference)?, nullable));
        }
    }
    Ok(parts)
}

pub fn addresses(parts: &[Part<'_>]) -> HashSet<usize> {
    parts.iter().map(|part| part.node.address()).collect()
}

/// Each value of `key` among `parts`.
pub fn values<'d>(parts: &[Part<'d>], key: &str) -> impl Iterator<Item = &'d Node> {
    parts.iter().filter_map(move |part| part.node.get(key))
}

/// The types that a part states, if it states any that JSON Schema knows.
fn stated_types(part: &Part<'_>) -> Option<Vec<&'static str>> {
    let stated = part.node.get("type")?;
    let words = std::iter::once(stated)
        .chain(stated.items())
        .filter_map(Node::text);
    let mut types: Vec<_> = words
        .map(|word| if word == "file" { "string" } else { word })
        .filter_map(|word| {
            TYPES
                .into_iter()
                .find(|known| known.eq_ignore_ascii_case(word))
        })
        .collect();
    if types.is_empty() {
        return None;
    }
    types.extend(part.nullable.then_some("null"));
    let mut seen = HashSet::new();
    types.retain(|&word| seen.insert(word));
    Some(types)
}

/// The types that every part admits; `None` if none of them says.
pub fn common_types(parts: &[Part<'_>]) -> Option<Vec<&'static str>> {
    parts.iter().filter_map(stated_types).reduce(|one, other| {
        let common = one.into_iter().filter_map(|word| match word {
            _ if other.contains(&word) => Some(word),
            "integer" => other.contains(&"number").then_some("integer"),
            "number" => other.contains(&"integer").then_some("integer"),
            _ => None,
        });
        common.collect()
    })
}

/// The types that the keywords are about: an author who writes `properties` means an object.
pub fn implied_types(parts: &[Part<'_>]) -> Vec<&'static str> {
    let is_used =
        |key: &&str| values(parts, key).any(|value| *key != "required" || value.flag().is_none());
    let implied = KEYWORDS_OF
        .iter()
        .filter(|(_, keys)| keys.iter().any(is_used));
    let mut types: Vec<_> = implied.map(|(word, _)| *word).collect();
    if !types.is_empty() && parts.iter().any(|part| part.nullable) {
        types.push("null");
    }
    types
}

/// The types that a schema's values can have. It is empty if the schema does not say.
pub fn stated_or_implied_types<'d>(
    document: &Document<'d>,
    schema: Option<&'d Node>,
) -> Vec<&'static str> {
    let parts = flatten(document, schema.as_slice(), &[]).unwrap_or_default();
    let of_parts = |parts: &[Part<'_>]| common_types(parts).unwrap_or_else(|| implied_types(parts));
    let types = of_parts(&parts);
    if !types.is_empty() {
        return types;
    }
    // An optional value is often written as a union with null.
    let branches = UNIONS
        .iter()
        .flat_map(|key| values(&parts, key))
        .flat_map(Node::items);
    let of_branches = branches.map(|branch| {
        Some(of_parts(&flatten(document, &[branch], &[]).ok()?)).filter(|types| !types.is_empty())
    });
    of_branches
        .collect::<Option<Vec<_>>>()
        .unwrap_or_default()
        .concat()
}

/// The members that a request with this schema may have, at its top and one level down, each with its schema.
pub fn near_members<'d>(document: &Document<'d>, schema: &'d Node) -> Vec<(&'d str, &'d Node)> {
    let (mut members, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = VecDeque::from([(schema, 0)]);
    while let Some((node, depth)) = pending.pop_front() {
        let mut parts = flatten(document, &[node], &[]).unwrap_or_default();
        parts.retain(|part| seen.insert(part.node.address()));
        let branches = UNIONS
            .iter()
            .flat_map(|key| values(&parts, key))
            .flat_map(Node::items);
        pending.extend(
            branches
                .chain(values(&parts, "items"))
                .map(|own| (own, depth)),
        );
        for (name, member) in values(&parts, "properties").flat_map(Node::entries) {
            members.extend((!member.is("readOnly")).then_some((name, member)));
            pending.extend((depth == 0).then_some((member, 1)));
        }
    }
    members
}
