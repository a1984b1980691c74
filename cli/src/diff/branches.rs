//! Which unions can be compared branch by branch.

use super::keywords;
use crate::overlap::branches_are_exclusive;
use toolroute_model::schema::{Kind, Schema, Types};

/// Whether a schema admits every value.
pub fn is_any(schema: &Schema) -> bool {
    schema.kind == Kind::Any && schema.listed().is_empty() && schema.branches().is_empty()
}

/// Whether it is a `oneOf` that may refuse a value for fitting two branches.
pub fn may_overlap(union: &Schema, types: &Types) -> bool {
    union.one_of.len() > 1 && !branches_are_exclusive(&union.one_of, types, false)
}

/// Whether the `type` beside a union, if it has one, is also that of each alternative.
pub fn adds_no_type(union: &Schema, types: &Types) -> bool {
    union.kind == Kind::Any || (union.alternatives(types).iter()).all(|own| own.kind == union.kind)
}

/// Whether a schema is a union that admits just what its branches do, null apart.
pub fn is_bare_union(union: &Schema, types: &Types) -> bool {
    !union.branches().is_empty()
        && union.listed().is_empty()
        && keywords::compare(Schema::any(), union).0.is_empty()
        && adds_no_type(union, types)
        && !may_overlap(union, types)
}

/// A union's branches, or else the schema itself. With `flat`, a branch that
/// only groups others is replaced by them.
pub fn branches<'s>(schema: &'s Schema, types: &'s Types, flat: bool) -> Vec<&'s Schema> {
    if schema.branches().is_empty() {
        return vec![schema];
    }
    let expand = |branch: &'s Schema| {
        let only_groups = flat
            && is_bare_union(branch.resolve(types), types)
            && (branch.chain(types).flat_map(keywords::without_a_rule))
                .all(|(_, own)| own.is_none());
        match only_groups {
            true => branches(branch.resolve(types), types, true),
            false => vec![branch],
        }
    };
    schema.branches().iter().flat_map(expand).collect()
}
