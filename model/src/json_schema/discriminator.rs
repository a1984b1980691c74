//! `discriminator`: the property whose value says which schema an object has.
//!
//! Beside `oneOf` or `anyOf`, it makes that property required in each branch.
//! Alone, it makes its schema a union of the schemas that extend it.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::converter::Converter;
use super::document::is_reference;
use super::lookup::Lookup;
use super::parts::{self, Part, UNIONS};
use super::scalars::enumeration;
use crate::json::{self, Json, Literal};
use crate::schema::{Kind, Schema};
use crate::tree::{Node, Scalar};
use crate::words;

/// A schema that a discriminator can select, with the tags that select it.
struct Child<'d> {
    node: &'d Node,
    tags: Vec<&'d str>,
}

impl<'d> Converter<'_, 'd> {
    /// The union of a parent's children, if `parts` describe such a parent and none of its children.
    pub(super) fn union_of_children(&mut self, parts: &mut [Part<'d>], at: &str) -> Option<Schema> {
        let index = parts
            .iter()
            .position(|part| part.node.has("discriminator"))?;
        let parent = parts[index];
        let discriminator = parent.node.get("discriminator")?;
        let property = discriminator.word("propertyName")?;
        if parent.child_is_chosen || UNIONS.iter().any(|key| parent.node.has(key)) {
            return None;
        }
        let children = self.children(parent.node, discriminator);
        let inherited = parts::addresses(&self.flatten(&[parent.node], &[]));
        let is_extension = |part: &Part<'_>| {
            !inherited.contains(&part.node.address())
                && (part.node.has("properties") || children.contains_key(&part.node.address()))
        };
        if children.is_empty() || parts.iter().any(is_extension) {
            return None;
        }
        parts[index].child_is_chosen = true;
        let branches = children.values().filter_map(|child| {
            let mut branch = self.convert_unnamed(&[child.node], parts, at)?;
            let tags = self.admitted_tags(child, parts, property);
            require_tag(&mut branch, property, tags.as_ref(), true);
            Some(branch)
        });
        let one_of: Vec<_> = branches.collect();
        (!one_of.is_empty()).then(|| Schema {
            one_of,
            nullable: parent.nullable,
            ..Schema::default()
        })
    }

    /// Converts a branch of the union in `owner`. If the branch lets the tag be left
    /// out, it is written out here, since its type may be used elsewhere as it is.
    pub(super) fn branch(
        &mut self,
        owner: &'d Node,
        node: &'d Node,
        beside: &[Part<'d>],
        at: &str,
    ) -> Option<Schema> {
        // With OpenAPI 3.2's `defaultMapping`, an object may have no tag.
        let discriminator = owner
            .get("discriminator")
            .filter(|own| !own.has("defaultMapping"));
        let Some(property) = discriminator.and_then(|own| own.word("propertyName")) else {
            return self.convert(&[node], beside, at);
        };
        let all = [beside, &self.flatten(&[node], beside)].concat();
        let mut required = all.iter().flat_map(|part| part.node.list("required"));
        if required.any(|name| name.text() == Some(property)) {
            return self.convert(&[node], beside, at);
        }
        let mut branch = self.convert_unnamed(&[node], beside, at)?;
        require_tag(&mut branch, property, None, false);
        Some(branch)
    }

    /// The schemas that `mapping` names, then the other components that extend `parent`, by address.
    fn children(
        &mut self,
        parent: &'d Node,
        discriminator: &'d Node,
    ) -> IndexMap<usize, Child<'d>> {
        let mut children = IndexMap::new();
        for (tag, target) in discriminator.map("mapping") {
            let found = match target.text().unwrap_or_default() {
                reference if is_reference(reference) => self.document.target(reference),
                name => self
                    .document
                    .target(&format!("#/components/schemas/{name}")),
            };
            match found.map(|node| self.document.in_its_file(node)) {
                Ok(node) => {
                    let child = Child {
                        node,
                        tags: Vec::new(),
                    };
                    children
                        .entry(node.address())
                        .or_insert(child)
                        .tags
                        .push(tag);
                }
                Err(reason) => {
                    let fault = format!(
                        "its discriminator maps `{}`, and {reason}",
                        words::clip(tag)
                    );
                    self.notes.fault.get_or_insert(fault);
                }
            }
        }
        let (mut pending, mut seen) = (vec![parent], HashSet::from([parent.address()]));
        while let Some(node) = pending.pop() {
            for &(name, node) in self.names.extensions_of(node) {
                if seen.insert(node.address()) {
                    pending.push(node);
                    children.entry(node.address()).or_insert(Child {
                        node,
                        tags: vec![name],
                    });
                }
            }
        }
        self.spend(children.len());
        children
    }

    /// The schema of those of a child's tags that its own declaration of `property` admits.
    fn admitted_tags(
        &mut self,
        child: &Child<'d>,
        beside: &[Part<'d>],
        property: &str,
    ) -> Option<Schema> {
        let all = [beside, &self.flatten(&[child.node], beside)].concat();
        let declarations: Vec<_> = parts::values(&all, "properties")
            .filter_map(|properties| properties.get(property))
            .collect();
        let declared = self.flatten(&declarations, &[]);
        if parts::common_types(&declared).is_some_and(|types| !types.contains(&"string")) {
            return None;
        }
        let is_admitted = |tag: &&&str| {
            let is_tag = |node: &Node| node.scalar() == Some(Scalar::Text(tag));
            parts::values(&declared, "const").all(is_tag)
                && parts::values(&declared, "enum").all(|list| list.items().iter().any(is_tag))
        };
        let tags = child.tags.iter().filter(is_admitted);
        let tags = tags.filter_map(|tag| Literal::new(Json::assume(&json::quote(tag))).ok());
        enumeration(tags.collect())
    }
}

/// Makes `property` required in each object that `schema` can be, with the values of `tags` if given.
fn require_tag(schema: &mut Schema, property: &str, tags: Option<&Schema>, is_child: bool) {
    for branch in schema.one_of.iter_mut().chain(&mut schema.any_of) {
        require_tag(branch, property, tags, is_child);
    }
    if is_child {
        // The union admits null, if the parent does.
        schema.nullable = false;
    }
    if schema.kind != Kind::Object {
        return;
    }
    let tag = (schema.properties.entry(property.to_owned())).or_insert(Schema::of(Kind::String));
    tag.optional = false;
    if let Some(tags) = tags {
        *tag = Schema {
            description: tag.description.take(),
            ..tags.clone()
        };
    }
}
