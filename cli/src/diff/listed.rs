//! The values that two schemas list, as an `enum` or in the branches of a union. Each is tried on
//! the other schema, so it does not matter how they are written.

use indexmap::IndexMap;
use toolroute_model::json::Literal;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::words;

use super::annotations::annotations;
use super::branches::{branches, is_bare_union};
use super::finding::Change::Narrowed;
use super::finding::Effect::{Extending, Review};
use super::finding::Findings;
use crate::overlap::refused;

/// Whether a schema admits only values that it lists, and says nothing of their parts.
pub fn is_list(schema: &Schema, types: &Types) -> bool {
    let schema = schema.resolve(types);
    !schema.listed().is_empty() && schema.children().next().is_none()
}

/// Whether a schema is such a list, or a union of nothing else.
pub fn is_finite(schema: &Schema, types: &Types) -> bool {
    is_list(schema, types)
        || is_bare_union(schema, types)
            && (branches(schema, types, true).iter()).all(|own| is_list(own, types))
}

/// Each listed value but null, with the first branch that lists it.
fn values<'s>(
    schema: &'s Schema,
    types: &'s Types,
) -> IndexMap<&'s str, (&'s Literal, &'s Schema)> {
    let holders = match schema.listed().is_empty() {
        true => branches(schema, types, true),
        false => vec![schema],
    };
    let mut found = IndexMap::new();
    for holder in holders {
        for value in holder.resolve(types).listed() {
            found.entry(value.text()).or_insert((value, holder));
        }
    }
    found.shift_remove("null");
    found
}

pub fn compare(schemas: [&Schema; 2], types: [&Types; 2]) -> Findings {
    let mut findings = Findings::default();
    let listed = [0, 1].map(|side| values(schemas[side], types[side]));
    // What stands beside a union may refuse a value that a branch lists.
    let admits_its_values = [0, 1].map(|side| {
        !schemas[side].listed().is_empty() || is_bare_union(schemas[side], types[side])
    });
    for (side, other, change, verb) in [
        (0, 1, Narrowed, "no longer"),
        (1, 0, Extending.into(), "now also"),
    ] {
        let doubtful = (listed[side].values())
            .filter(|(value, _)| {
                !admits_its_values[other] || !listed[other].contains_key(value.text())
            })
            .map(|(value, _)| (*value).clone());
        let doubtful = Vec::from_iter(doubtful);
        let mut missing = refused(&doubtful, schemas[other], types[other]);
        missing.retain(|&value| {
            admits_its_values[side]
                || refused(std::slice::from_ref(value), schemas[side], types[side]).is_empty()
        });
        if !missing.is_empty() {
            findings.add(change, format!("{verb} admits {}", list(missing)));
        }
    }
    for (text, &(value, old)) in &listed[0] {
        let Some(&(_, new)) = listed[1].get(text) else {
            continue;
        };
        // An `integer` is sent without a fraction, and `bytes` may be sent decoded.
        let [was, is] = [old.resolve(types[0]), new.resolve(types[1])].map(|own| &own.kind);
        if was != is
            && [was, is]
                .iter()
                .any(|kind| matches!(kind, Kind::Integer | Kind::Bytes))
        {
            let message = format!("the type went from `{}` to `{}`", was.as_str(), is.as_str());
            findings.add(Review, message);
        }
        // The schemas' own keywords are compared by the caller.
        let holders = [(old, schemas[0]), (new, schemas[1])].map(|(holder, whole)| {
            if std::ptr::eq(holder, whole) {
                Schema::any()
            } else {
                holder
            }
        });
        if !std::ptr::eq(holders[0], holders[1]) {
            for mut finding in annotations(holders, types).0 {
                finding.message = format!("for {}, {}", list([value]), finding.message);
                findings.0.push(finding);
            }
        }
    }
    findings
}

/// A backtick is escaped as JSON would, so that it cannot end the value's code span in Markdown.
pub fn list<'v>(values: impl IntoIterator<Item = &'v Literal>) -> String {
    let texts = values
        .into_iter()
        .map(|value| value.text().replace('`', r"\u0060"));
    words::list(texts, "and")
}
