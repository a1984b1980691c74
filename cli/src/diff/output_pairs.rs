//! Which branches of two `output` unions would show the same answer.
//!
//! An answer is shown through the one branch that it fits best. So a member that one branch
//! gains is newly shown, even if another branch has always had it.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexMap;
use toolroute_model::schema::{Kind, Schema, Types};

/// How many of a branch's members, at any depth, count when it is compared with another.
const MAX_OUTLINE: usize = 200;

/// The alternatives of a schema, with their catalog's named types.
pub type Branches<'a, 's> = (&'a [&'s Schema], &'s Types);

/// Each of `ones` with the nearest of `others`, if any is near.
///
/// With `others_too`, each of `others` is paired as well, because the answers of a branch that is
/// gone now go through another.
pub fn pairs<'s>(
    (ones, types): Branches<'_, 's>,
    (others, other_types): Branches<'_, 's>,
    others_too: bool,
) -> Vec<(&'s Schema, Option<&'s Schema>)> {
    let has_choice = ones.len() > 1 || others.len() > 1;
    let [outlines, other_outlines] = [(ones, types), (others, other_types)].map(|(all, types)| {
        let outline = |own: &&Schema| match has_choice {
            true => outline(own, types),
            false => HashSet::new(),
        };
        Vec::from_iter(all.iter().map(outline))
    });
    let distance = |[one, other]: [usize; 2]| {
        let differences = outlines[one].symmetric_difference(&other_outlines[other]);
        (
            differences.count(),
            ones[one] != others[other],
            one.abs_diff(other),
        )
    };
    let is_rival = |[one, other]: [usize; 2]| {
        shows_the_same_values((ones[one], types), (others[other], other_types))
    };
    // A branch of `any` takes only what no branch with a type does.
    let nearest = |all: &[&Schema], pair_with: &dyn Fn(usize) -> [usize; 2]| {
        let rivals = (0..all.len()).map(pair_with).filter(|&pair| is_rival(pair));
        let whole = || all.iter().position(|own| is_whole(own)).map(pair_with);
        rivals.min_by_key(|&pair| distance(pair)).or_else(whole)
    };
    let mut pairs = IndexMap::new();
    for (one, &schema) in ones.iter().enumerate() {
        let other = nearest(others, &|other| [one, other]).map(|[_, other]| other);
        pairs.insert((one, other), (schema, other.map(|other| others[other])));
    }
    for [one, other] in (0..others.len())
        .filter(|_| others_too)
        .filter_map(|other| nearest(ones, &|one| [one, other]))
    {
        pairs.insert((one, Some(other)), (ones[one], Some(others[other])));
    }
    pairs.into_values().collect()
}

/// Whether a schema that is no union keeps any value as it is.
pub fn is_whole(schema: &Schema) -> bool {
    schema.kind == Kind::Any && schema.listed().is_empty()
}

/// The path of each member and item, with its type and its listed values. The names of types play no part.
fn outline(schema: &Schema, types: &Types) -> HashSet<String> {
    let (mut found, mut pending) = (HashSet::new(), VecDeque::from([(String::new(), schema)]));
    for _ in 0..MAX_OUTLINE {
        let Some((path, schema)) = pending.pop_front() else {
            break;
        };
        let schema = schema.resolve(types);
        let values: String = schema.listed().iter().map(|value| value.text()).collect();
        found.insert(format!("{path} {} {values}", schema.kind.as_str()));
        let members = (schema.properties.iter()).map(|(name, own)| (name.as_str(), own));
        let inner = members.chain(schema.items.as_deref().map(|item| ("[]", item)));
        let inner = inner.take(MAX_OUTLINE.saturating_sub(pending.len()));
        pending.extend(inner.map(|(name, own)| (format!("{path}.{name}"), own)));
    }
    found
}

/// Whether `other` has the type of `one`, and no tag that keeps its objects apart.
fn shows_the_same_values(
    (one, types): (&Schema, &Types),
    (other, other_types): (&Schema, &Types),
) -> bool {
    let has_another_tag = |(name, tag): (&String, &Schema)| {
        let tags = other
            .properties
            .get(name)
            .map(|tag| tag.resolve(other_types).listed());
        matches!(tags, Some([only]) if tag.resolve(types).listed() != std::slice::from_ref(only))
    };
    one.kind.json_type() == other.kind.json_type()
        && (&one.kind, &other.kind) != (&Kind::Number, &Kind::Integer)
        && !one.properties.iter().any(has_another_tag)
}
