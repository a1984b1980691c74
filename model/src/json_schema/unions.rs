//! `oneOf` and `anyOf`. What stands beside a union is merged into each branch.

use super::converter::Converter;
use super::lookup::Lookup;
use super::notes::remark;
use super::parts::{self, Part, UNIONS};
use super::scalars::null;
use crate::schema::Schema;
use crate::tree::Node;

pub struct Union<'d> {
    owner: Part<'d>,
    key: &'static str,
}

/// A branch such as `{required: [a]}`, which states a rule and no shape.
fn only_requires(branch: &Node) -> bool {
    let mut keys = branch.entries().map(|(key, _)| key);
    branch.has("required")
        && keys.all(|key| ["required", "type", "title", "description", "not"].contains(&key))
}

impl<'d> Converter<'_, 'd> {
    /// Takes the first union of `parts` that has to be split.
    pub(super) fn next_union(
        &self,
        parts: &mut [Part<'d>],
        unenforced: &mut Vec<(&'static str, &'d Node)>,
    ) -> Option<Union<'d>> {
        for index in 0..parts.len() {
            for (which, key) in UNIONS.into_iter().enumerate() {
                if !std::mem::take(&mut parts[index].open_unions[which]) {
                    continue;
                }
                let owner = parts[index];
                let branches = owner.node.list(key);
                // When `Cat` extends `Pet`, which is a `Cat` or a `Dog`, the branch is already chosen.
                let is_chosen = |branch: &Node| {
                    let target = branch
                        .word("$ref")
                        .and_then(|text| self.document.target(text).ok());
                    target.is_some_and(|target| {
                        parts[..index]
                            .iter()
                            .any(|part| part.node.address() == target.address())
                    })
                };
                if branches.iter().all(only_requires)
                    && parts::values(parts, "properties").next().is_some()
                {
                    unenforced.extend(owner.node.get(key).map(|node| (key, node)));
                } else if !branches.iter().any(is_chosen) {
                    return Some(Union { owner, key });
                }
            }
        }
        None
    }

    pub(super) fn union(
        &mut self,
        union: &Union<'d>,
        beside: &[Part<'d>],
        at: &str,
    ) -> Option<Schema> {
        let mut branches = Vec::new();
        for node in union.owner.node.list(union.key) {
            // This is how schemars spells a null branch in OpenAPI 3.0.
            let is_null = parts::is_nullable(node) && node.entries().count() == 1;
            branches.extend(if is_null {
                Some(null())
            } else {
                self.branch(union.owner.node, node, beside, at)
            });
        }
        let mut schema = match union.key {
            _ if branches.is_empty() => return union.owner.nullable.then(null),
            "oneOf" => Schema {
                one_of: branches,
                ..Schema::default()
            },
            _ => Schema {
                any_of: branches,
                ..Schema::default()
            },
        };
        schema.nullable = union.owner.nullable;
        if let Some(discriminator) = union.owner.node.get("discriminator")
            && let Some(property) = discriminator.word("propertyName")
        {
            let tags = discriminator.map("mapping").filter_map(|(tag, target)| {
                Some(format!(
                    "`{tag}` for {}",
                    target.text()?.rsplit('/').next()?
                ))
            });
            let tags: Vec<_> = tags.collect();
            if !tags.is_empty() {
                remark(
                    &mut schema,
                    &format!("Set `{property}` to {}.", crate::words::join(tags, "or")),
                );
            }
        }
        Some(schema)
    }
}
