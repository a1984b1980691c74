//! Objects and arrays.

use indexmap::{IndexMap, IndexSet};

use super::converter::Converter;
use super::lookup::Lookup;
use super::notes::within;
use super::parts::{self, Part};
use super::scalars::{any_of, sizes};
use crate::schema::{Kind, Schema};
use crate::secrets::looks_like_secret;
use crate::tree::Node;
use crate::words;

const UNENFORCED_IN_OBJECTS: [&str; 5] = [
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
];
const UNENFORCED_IN_ARRAYS: [&str; 4] =
    ["contains", "minContains", "maxContains", "unevaluatedItems"];

/// What a part says of the properties that it does not declare.
fn others<'d>(part: &Part<'d>) -> Option<&'d Node> {
    (part.node.get("additionalProperties")).filter(|_| !part.node.has("patternProperties"))
}

impl<'d> Converter<'_, 'd> {
    /// In a branch, a required property that nothing meets rules the branch out.
    pub(super) fn object(
        &mut self,
        parts: &[Part<'d>],
        is_branch: bool,
        at: &str,
    ) -> Option<Schema> {
        let mut schema = Schema::of(Kind::Object);
        (schema.min_properties, schema.max_properties) = sizes(parts, "Properties")?;
        let required: IndexSet<&str> = (parts.iter())
            .flat_map(|part| part.node.list("required"))
            .filter_map(Node::text)
            .collect();
        let mut declared: IndexMap<&str, Vec<(usize, &Node)>> = IndexMap::new();
        for (index, part) in parts.iter().enumerate() {
            for (name, node) in part.node.map("properties") {
                declared.entry(name).or_default().push((index, node));
            }
        }
        let is_free_form = declared.is_empty();
        for name in &required {
            declared.entry(name).or_default();
        }
        let limits: Vec<_> = (parts.iter().enumerate())
            .filter_map(|(index, part)| Some((index, others(part)?)))
            .collect();
        for (name, declarations) in &declared {
            let at = within(at, name);
            // The last declaration is the most specific, and gives the description.
            let mut nodes: Vec<_> = declarations.iter().rev().map(|(_, node)| *node).collect();
            for (index, limit) in &limits {
                match limit.flag() {
                    _ if declarations.iter().any(|(own, _)| own == index) => {}
                    Some(false) => self
                        .notes
                        .loosen(&at, "one merged schema declares it, and another forbids it"),
                    _ => nodes.push(limit),
                }
            }
            let sources = parts::flatten(self.document, &nodes, &[]).unwrap_or_default();
            let other_way = if self.is_response {
                "writeOnly"
            } else {
                "readOnly"
            };
            if sources.iter().any(|part| part.node.is(other_way)) {
                continue;
            }
            if self.is_response && self.leaves_secrets_out && self.is_secret(name, &nodes, &sources)
            {
                let omission = format!(
                    "the answer's member `{}`, which looks like a secret",
                    words::clip(name)
                );
                self.notes.omit(omission);
                continue;
            }
            let mut property = match self.convert(&nodes, &[], &at) {
                Some(property) => property,
                None if is_branch && required.contains(name) => return None,
                None if nodes.iter().any(|node| node.flag() == Some(false))
                    && limits.is_empty() =>
                {
                    continue;
                }
                None => self.give_up(&at, "no value meets the schema"),
            };
            property.optional = !required.contains(name);
            property.private |= !self.is_response && looks_like_secret(name);
            schema.properties.insert((*name).to_owned(), property);
        }
        let needed = schema.properties.values().filter(|own| !own.optional);
        if needed.count() as u64 > schema.max_properties.unwrap_or(u64::MAX) {
            return None;
        }
        let mut rest: Vec<_> = limits.iter().map(|(_, node)| *node).collect();
        if rest.is_empty() {
            rest.extend(parts::values(parts, "unevaluatedProperties"));
        }
        let has_patterns = parts::values(parts, "patternProperties").next().is_some();
        let needs_others =
            !self.is_response && schema.min_properties > Some(schema.properties.len() as u64);
        if has_patterns {
            schema.additional_properties = Some(Box::default());
        } else if is_free_form || needs_others || !rest.is_empty() {
            schema.additional_properties = self.convert(&rest, &[], &within(at, "*")).map(Box::new);
        }
        // It needs more properties than it admits.
        if needs_others && schema.additional_properties.is_none() {
            return None;
        }
        for key in UNENFORCED_IN_OBJECTS {
            let stated =
                parts::values(parts, key).filter(|node| node.json() != r#"{"type":"string"}"#);
            self.describe_unenforced(&mut schema, stated.map(|node| (key, node)), at);
        }
        Some(schema)
    }

    /// A flag or a count is no secret, whatever its name, and the members of an object are judged by their own.
    fn is_secret(&self, name: &str, nodes: &[&'d Node], parts: &[Part<'d>]) -> bool {
        let types = parts::stated_or_implied_types(self.document, nodes.first().copied());
        let items = parts::values(parts, "items").next();
        let item_types = parts::stated_or_implied_types(self.document, items);
        let has = |key| parts::values(parts, key).next().is_some();
        let is_shown_whole = types.is_empty()
            || types.contains(&"string")
            || item_types.contains(&"string")
            || types.contains(&"object") && !["properties", "oneOf", "anyOf"].into_iter().any(has);
        is_shown_whole && looks_like_secret(name)
            || parts
                .iter()
                .any(|part| part.node.word("format") == Some("password"))
    }

    pub(super) fn array(&mut self, parts: &[Part<'d>], at: &str) -> Option<Schema> {
        let mut schema = Schema::of(Kind::Array);
        (schema.min_items, schema.max_items) = sizes(parts, "Items")?;
        schema.unique_items = parts.iter().any(|part| part.node.is("uniqueItems"));
        let inner = format!("{at}[]");
        let nodes: Vec<_> = parts::values(parts, "items").collect();
        // Older drafts give a tuple as a list under `items`.
        let tuple = (parts::values(parts, "prefixItems").chain(nodes.iter().copied()))
            .find(|node| !node.items().is_empty());
        let leading = tuple.map_or(&[][..], Node::items);
        let length = leading.len() as u64;
        let mut items: Vec<_> = leading
            .iter()
            .map(|node| self.or_any(&[node], &inner))
            .collect();
        if tuple.is_none() || schema.max_items.is_none_or(|most| most > length) {
            match self.convert(&nodes, &[], &inner) {
                Some(rest) => items.push(rest),
                None if nodes.iter().any(|node| node.flag() == Some(false)) => {
                    schema.max_items = Some(length)
                }
                None => items.push(self.give_up(&inner, "no value meets the schema")),
            }
        }
        items.dedup();
        if let Some(tuple) = tuple.filter(|_| items.len() > 1) {
            self.describe_unenforced(&mut schema, [("prefixItems", tuple)], at);
        }
        schema.items = Some(any_of(items).unwrap_or_default().into());
        for key in UNENFORCED_IN_ARRAYS {
            self.describe_unenforced(
                &mut schema,
                parts::values(parts, key).map(|node| (key, node)),
                at,
            );
        }
        Some(schema)
    }
}
