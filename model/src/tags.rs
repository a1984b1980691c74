//! The property that tells the branches of a union apart. With it, a branch is
//! compared with the few that share its tag, and not with every other.

use std::collections::{HashMap, HashSet};

use crate::json::Literal;
use crate::schema::{Kind, Schema, Types};

/// The branches of a union, by the values of a property that each requires and lists.
pub struct Tags<'s> {
    pub property: &'s str,
    branches: HashMap<&'s str, Vec<usize>>,
}

/// The values of `property`, if `branch` is an object that must have one of them.
pub fn tags_of<'s>(branch: &'s Schema, property: &str, types: &'s Types) -> Option<&'s [Literal]> {
    let object = branch.resolve(types);
    let tag = object.properties.get(property)?;
    let listed = tag.resolve(types).listed();
    let is_tag = object.kind == Kind::Object && tag.is_required() && !tag.is_nullable(types);
    (is_tag && !listed.is_empty()).then_some(listed)
}

/// The tag of a union: of the properties that every branch requires and lists, the first with the most distinct values.
pub fn tag_property<'s>(branches: &[&'s Schema], types: &'s Types) -> Option<&'s str> {
    let values = |property| {
        branches
            .iter()
            .map(move |own| tags_of(own, property, types))
    };
    let properties = branches
        .first()?
        .resolve(types)
        .properties
        .keys()
        .map(String::as_str);
    let listed: Vec<_> = properties
        .filter(|own| values(own).all(|tags| tags.is_some()))
        .collect();
    let distinct = |property: &&'s str| {
        let texts = values(property).flatten().flatten().map(Literal::text);
        texts.collect::<HashSet<_>>().len()
    };
    match listed[..] {
        [only] => Some(only),
        _ => listed.into_iter().rev().max_by_key(distinct),
    }
}

impl<'s> Tags<'s> {
    pub fn find(branches: &[&'s Schema], types: &'s Types) -> Option<Self> {
        let property = tag_property(branches, types)?;
        let mut by_tag: HashMap<_, Vec<_>> = HashMap::new();
        for (index, branch) in branches.iter().enumerate() {
            for tag in tags_of(branch, property, types)? {
                by_tag.entry(tag.text()).or_default().push(index);
            }
        }
        Some(Self {
            property,
            branches: by_tag,
        })
    }

    /// Whether `values` lead to several branches, none of which has all that any has.
    pub fn spreads(&self, values: &[Literal]) -> bool {
        let holders: Vec<_> = (values.iter())
            .filter_map(|value| self.branches.get(value.text()))
            .collect();
        let has_all = |branch: &usize| holders.iter().all(|own| own.contains(branch));
        (holders.first()).is_some_and(|first| !first.iter().any(has_all))
    }

    /// The positions of the branches that share a tag with `branch`, or `None` if it has no tag.
    pub fn sharing(&self, branch: &Schema, types: &Types) -> Option<Vec<usize>> {
        let tags = tags_of(branch, self.property, types)?.iter();
        let sharing = tags.filter_map(|tag| self.branches.get(tag.text()));
        let mut positions: Vec<_> = sharing.flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        Some(positions)
    }
}
