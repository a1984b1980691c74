//! Whether a value can fit two branches of a union. When in doubt, the answer is that it can.

use std::collections::HashSet;

use crate::json::{Json, Literal};
use crate::schema::{Kind, Schema, Types};
use crate::tags::Tags;
use crate::validate::Validator;

/// How far into objects to look for a difference.
const MAX_DEPTH: usize = 4;
const MAX_COMPARISONS: usize = 200_000;

/// Whether no value fits two of `branches`. With `rivals_are_open`, a value must
/// miss the other branches even if they admit undeclared properties, as OpenAPI's do.
pub fn branches_are_exclusive(branches: &[Schema], types: &Types, rivals_are_open: bool) -> bool {
    let mut nulls =
        (branches.iter()).filter(|branch| Validator::new(types).fits(branch, Json::NULL));
    if nulls.nth(1).is_some() {
        return false;
    }
    if branches.iter().all(|branch| !branch.listed().is_empty()) {
        let mut seen = HashSet::new();
        return (branches.iter().flat_map(Schema::listed)).all(|value| seen.insert(value.text()));
    }
    let mut judge = Judge {
        types,
        rivals_are_open,
        comparisons: 0,
    };
    let tags = Tags::find(&Vec::from_iter(branches), types);
    branches.iter().enumerate().all(|(index, branch)| {
        let sharing = tags.as_ref().and_then(|tags| tags.sharing(branch, types));
        let rivals = sharing.unwrap_or_else(|| (0..branches.len()).collect());
        (rivals.into_iter())
            .all(|rival| rival == index || judge.misses(branch, &branches[rival], 0))
    })
}

/// Those of `values` that `schema` refuses. Listed values are looked up, since
/// the validator would search a long `enum` once for each of them.
pub fn refused<'v>(values: &'v [Literal], schema: &Schema, types: &Types) -> Vec<&'v Literal> {
    let listed = schema.resolve(types).listed().iter();
    let listed: HashSet<_> = listed.map(Literal::text).collect();
    let fits = |value: &Literal| match listed.is_empty() || value.json().is_null() {
        true => Validator::new(types).fits(schema, value.json()),
        false => listed.contains(value.text()),
    };
    values.iter().filter(|value| !fits(value)).collect()
}

struct Judge<'t> {
    types: &'t Types,
    rivals_are_open: bool,
    comparisons: usize,
}

impl Judge<'_> {
    /// Whether every value of `branch` fails `rival`.
    fn misses(&mut self, branch: &Schema, rival: &Schema, depth: usize) -> bool {
        let types = self.types;
        let admits_null = |schema| Validator::new(types).fits(schema, Json::NULL);
        if depth > MAX_DEPTH || admits_null(branch) && admits_null(rival) {
            return false;
        }
        let rivals = rival.alternatives(types);
        (branch.alternatives(types).iter()).all(|branch| {
            rivals
                .iter()
                .all(|rival| self.alternative_misses(branch, rival, depth))
        })
    }

    fn alternative_misses(&mut self, branch: &Schema, rival: &Schema, depth: usize) -> bool {
        self.comparisons += 1;
        let types = self.types;
        let none_fits = |values: &[Literal], schema| {
            !values.is_empty() && refused(values, schema, types).len() == values.len()
        };
        if self.comparisons > MAX_COMPARISONS {
            return false;
        }
        let kinds = branch.kind.json_type().zip(rival.kind.json_type());
        if kinds.is_some_and(|(branch, rival)| branch != rival)
            || none_fits(branch.listed(), rival)
            || none_fits(rival.listed(), branch)
        {
            return true;
        }
        if branch.kind != Kind::Object || rival.kind != Kind::Object {
            return false;
        }
        let lacks = |one: &Schema, other: &Schema| {
            (other.properties.iter())
                .any(|(name, wanted)| wanted.is_required() && one.member_schema(name).is_none())
        };
        lacks(branch, rival)
            || !self.rivals_are_open && lacks(rival, branch)
            || branch.properties.iter().any(|(name, property)| {
                rival.properties.get(name).is_some_and(|other| {
                    (property.is_required() || other.is_required())
                        && self.misses(property, other, depth + 1)
                })
            })
    }
}
