//! Whether a value can fit two branches of a union. In doubt, it can.

use std::collections::HashSet;

use toolroute_model::json::{Json, Literal};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;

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
    (0..branches.len()).all(|own| {
        let mut rivals = (0..branches.len()).filter(|&rival| rival != own);
        rivals.all(|rival| judge.misses(&branches[own], &branches[rival], 0))
    })
}

struct Judge<'t> {
    types: &'t Types,
    rivals_are_open: bool,
    comparisons: usize,
}

impl Judge<'_> {
    /// Whether every value of `own` fails `rival`.
    fn misses(&mut self, own: &Schema, rival: &Schema, depth: usize) -> bool {
        let types = self.types;
        let admits_null = |schema| Validator::new(types).fits(schema, Json::NULL);
        if depth > MAX_DEPTH || admits_null(own) && admits_null(rival) {
            return false;
        }
        let rivals = rival.alternatives(types);
        (own.alternatives(types).iter()).all(|own| {
            rivals
                .iter()
                .all(|rival| self.alternative_misses(own, rival, depth))
        })
    }

    fn alternative_misses(&mut self, own: &Schema, rival: &Schema, depth: usize) -> bool {
        self.comparisons += 1;
        let types = self.types;
        let none_fits = |values: &[Literal], schema| {
            !values.is_empty()
                && values
                    .iter()
                    .all(|value| !Validator::new(types).fits(schema, value.json()))
        };
        if self.comparisons > MAX_COMPARISONS {
            return false;
        }
        let kinds = own.kind.json_type().zip(rival.kind.json_type());
        if kinds.is_some_and(|(own, rival)| own != rival)
            || none_fits(own.listed(), rival)
            || none_fits(rival.listed(), own)
        {
            return true;
        }
        if own.kind != Kind::Object || rival.kind != Kind::Object {
            return false;
        }
        let lacks = |one: &Schema, other: &Schema| {
            (other.properties.iter())
                .any(|(name, wanted)| wanted.is_required() && one.member_schema(name).is_none())
        };
        lacks(own, rival)
            || !self.rivals_are_open && lacks(rival, own)
            || own.properties.iter().any(|(name, property)| {
                rival.properties.get(name).is_some_and(|other| {
                    (property.is_required() || other.is_required())
                        && self.misses(property, other, depth + 1)
                })
            })
    }
}
