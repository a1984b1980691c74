//! Corrects a rejected action, and tells a new spelling from a new effect.

use toolroute_model::json::{Json, JsonType, nests_deeper_than};

/// What a correction changed.
#[must_use = "a change of effect needs review again"]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The same values, spelt another way: `"20"` as `20`, or one address as a list of it.
    Representation,
    /// Anything else, such as a recipient, an account or the content.
    Effect,
}

/// In doubt, `false`: a needless review costs less than a missing one.
pub(super) fn same_meaning(a: Json<'_>, b: Json<'_>, depth: usize) -> bool {
    use JsonType::{Array, Null, Object};

    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    let same = |a: Json<'_>, b: Json<'_>| same_meaning(a, b, depth);
    let quotes = |text: Json<'_>, value: Json<'_>| {
        text.as_str().is_some_and(|text| {
            !nests_deeper_than(text.as_bytes(), depth)
                && Json::parse(&text)
                    .is_ok_and(|inner| inner.json_type() == value.json_type() && same(inner, value))
        })
    };
    let wraps = |list: Json<'_>, value: Json<'_>| {
        let mut items = list.items();
        matches!((items.next(), items.next()), (Some(only), None) if same(only, value))
    };

    match (a.json_type(), b.json_type()) {
        (Object, Object) => {
            let (a, b) = (sorted_members(a), sorted_members(b));
            a.len() == b.len() && (a.iter().zip(&b)).all(|(a, b)| a.0 == b.0 && same(a.1, b.1))
        }
        (Array, Array) => {
            a.items().count() == b.items().count()
                && a.items().zip(b.items()).all(|(a, b)| same(a, b))
        }
        (left, right) if left == right => a.canonical() == b.canonical(),
        // Null clears a field, which neither `"null"` nor `[null]` does.
        (Null, _) | (_, Null) => false,
        _ => quotes(a, b) || quotes(b, a) || wraps(a, b) || wraps(b, a),
    }
}

fn sorted_members(object: Json<'_>) -> Vec<(std::borrow::Cow<'_, str>, Json<'_>)> {
    let members = object.members();
    let mut members: Vec<_> = members
        .map(|(key, value)| (key.canonical(), value))
        .collect();
    members.sort_by(|a, b| a.0.cmp(&b.0));
    members
}
