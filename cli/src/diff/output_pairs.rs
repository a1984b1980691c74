//! Which branches of two `output` unions would show the same answer.
//!
//! An answer is shown through the one branch that it fits best. So a member that one branch
//! gains is newly shown, even if another branch has always had it.

use indexmap::IndexMap;
use toolroute_model::schema::{Kind, Schema, Types};

/// The alternatives of a schema, with their catalog's named types.
pub type Branches<'a, 's> = (&'a [&'s Schema], &'s Types);

/// Each of `ones` with the nearest of `others`, if any is near. Each of `others` is paired too,
/// because the answers of a branch that is gone now go through another.
pub fn pairs<'s>(
    (ones, types): Branches<'_, 's>,
    (others, other_types): Branches<'_, 's>,
) -> Vec<(&'s Schema, Option<&'s Schema>)> {
    let distance = |[one, other]: [usize; 2]| {
        let both = [(ones[one], types), (others[other], other_types)];
        (
            differences(both),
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
    for [one, other] in (0..others.len()).filter_map(|other| nearest(ones, &|one| [one, other])) {
        pairs.insert((one, Some(other)), (ones[one], Some(others[other])));
    }
    pairs.into_values().collect()
}

/// Whether a schema that is no union keeps any value as it is.
pub fn is_whole(schema: &Schema) -> bool {
    schema.kind == Kind::Any && schema.listed().is_empty()
}

/// How many members only one of the two has, and how many have another type or other values.
fn differences(both: [(&Schema, &Types); 2]) -> [usize; 2] {
    let [(one, types), (other, other_types)] = both.map(|(schema, types)| match schema.kind {
        Kind::Array => (schema.item_schema().resolve(types), types),
        _ => (schema, types),
    });
    let (mut shared, mut changed) = (0, 0);
    for (name, own) in &one.properties {
        if let Some(partner) = other.properties.get(name) {
            let (own, partner) = (own.resolve(types), partner.resolve(other_types));
            shared += 1;
            changed += usize::from(own.kind != partner.kind || own.listed() != partner.listed());
        }
    }
    [
        one.properties.len() + other.properties.len() - 2 * shared,
        changed,
    ]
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
