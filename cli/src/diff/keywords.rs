//! The constraints of two schemas of one type, keyword by keyword.

use std::fmt::Display;

use toolroute_model::format::Format;
use toolroute_model::number::Number;
use toolroute_model::schema::{Kind, Schema};

use super::finding::Effect::{Breaking, Harmless};
use super::finding::Findings;

fn report<T: Display>(
    findings: &mut Findings,
    is_narrower: bool,
    key: &str,
    old: Option<T>,
    new: Option<T>,
) {
    let change = match (old, new) {
        (Some(old), Some(new)) => format!("`{key}` went from {old} to {new}"),
        (None, Some(new)) => format!("`{key}: {new}` is new"),
        (Some(old), None) => format!("`{key}: {old}` is gone"),
        (None, None) => return,
    };
    findings.add(if is_narrower { Breaking } else { Harmless }, change);
}

pub fn compare(old: &Schema, new: &Schema, findings: &mut Findings) {
    let declared = old
        .additional_properties
        .is_none()
        .then_some(old.properties.len() as u64);
    let required = old
        .properties
        .values()
        .filter(|property| property.is_required())
        .count() as u64;
    for (key, old, new, implied) in [
        ("minLength", old.min_length, new.min_length, 0),
        ("minItems", old.min_items, new.min_items, 0),
        (
            "minProperties",
            old.min_properties,
            new.min_properties,
            required,
        ),
    ] {
        if old != new {
            report(findings, new > old.max(Some(implied)), key, old, new);
        }
    }
    for (key, old, new, implied) in [
        ("maxLength", old.max_length, new.max_length, None),
        ("maxItems", old.max_items, new.max_items, None),
        (
            "maxProperties",
            old.max_properties,
            new.max_properties,
            declared.filter(|_| old.describes_members()),
        ),
    ] {
        if old != new {
            let most = old.into_iter().chain(implied).min();
            report(
                findings,
                new.is_some_and(|new| most.is_none_or(|most| new < most)),
                key,
                old,
                new,
            );
        }
    }
    if old.unique_items != new.unique_items {
        let flag = |schema: &Schema| schema.unique_items.then_some(true);
        report(
            findings,
            new.unique_items,
            "uniqueItems",
            flag(old),
            flag(new),
        );
    }
    bounds(old, new, findings);
    if old.multiple_of != new.multiple_of {
        let step = old
            .multiple_of
            .or((old.kind == Kind::Integer).then_some(Number::Integer(1)));
        let is_narrower = new
            .multiple_of
            .is_some_and(|new| !step.is_some_and(|step| step.is_multiple_of(new)));
        report(
            findings,
            is_narrower,
            "multipleOf",
            old.multiple_of,
            new.multiple_of,
        );
    }
    if old.format != new.format {
        let is_narrower = match old.kind {
            Kind::Integer if new.kind == Kind::Integer => {
                let (had, has) = (old.integer_range_within_bounds(), new.integer_range());
                !has.contains(had.start()) || !has.contains(had.end())
            }
            _ => new.format.is_some_and(|format| format != Format::Uint64),
        };
        report(findings, is_narrower, "format", old.format, new.format);
    }
    match [old, new].map(|schema| schema.pattern.as_ref().map(|pattern| pattern.source())) {
        [Some(old), Some(new)] => findings.changed(Breaking, "`pattern`", old, new),
        [old, new] => report(findings, new.is_some(), "pattern", old, new),
    }
}

/// A bound is narrower only if it refuses a number that all the old ones left.
fn bounds(old: &Schema, new: &Schema, findings: &mut Findings) {
    let whole = (old.kind == Kind::Integer).then(|| old.integer_range_within_bounds());
    let least = whole
        .as_ref()
        .map(|range| Number::Integer(*range.start()))
        .or(old.minimum);
    let most = whole
        .as_ref()
        .map(|range| Number::Integer(*range.end()))
        .or(old.maximum);
    let lower = (least, old.exclusive_minimum, true);
    let upper = (most, old.exclusive_maximum, false);
    for (key, was, is, is_open, (closed, open, is_lower)) in [
        ("minimum", old.minimum, new.minimum, false, lower),
        (
            "exclusiveMinimum",
            old.exclusive_minimum,
            new.exclusive_minimum,
            true,
            lower,
        ),
        ("maximum", old.maximum, new.maximum, false, upper),
        (
            "exclusiveMaximum",
            old.exclusive_maximum,
            new.exclusive_maximum,
            true,
            upper,
        ),
    ] {
        let is_implied = |bound: Number| {
            let is_inside = |own: Number| if is_lower { own > bound } else { own < bound };
            closed.is_some_and(|own| is_inside(own) || own == bound && !is_open)
                || open.is_some_and(|own| is_inside(own) || own == bound)
        };
        if was != is {
            report(
                findings,
                is.is_some_and(|bound| !is_implied(bound)),
                key,
                was,
                is,
            );
        }
    }
}
