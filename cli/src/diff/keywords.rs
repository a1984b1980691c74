//! The constraints of two schemas of one type, keyword by keyword.

use std::fmt::Display;

use toolroute_model::format::Format;
use toolroute_model::json::{self, Json};
use toolroute_model::number::Number;
use toolroute_model::pattern::Pattern;
use toolroute_model::portable_pattern::portable;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;

use super::finding::{Change, Effect, Findings};
use super::keys::json_text;

/// A keyword whose value differs between two schemas.
struct Difference {
    message: String,
    /// How it narrows the schema, if it does.
    narrowing: Option<Change>,
}

pub fn compare(old: &Schema, new: &Schema) -> Findings {
    let mut findings = Findings::default();
    // A keyword loosens a schema if going back would narrow it. Some changes do both, or neither.
    for (forwards, backwards) in differences(old, new).into_iter().zip(differences(new, old)) {
        let change = match (forwards.narrowing, backwards.narrowing) {
            (None, None) => Effect::Harmless.into(),
            (None, Some(_)) => Effect::Extending.into(),
            (Some(Change::Narrowed), Some(_)) => Change::Replaced,
            (Some(narrowing), _) => narrowing,
        };
        findings.add(change, forwards.message);
    }
    findings
}

/// The keywords that have no rule, in the catalog's words. Any change to one is left to review.
pub fn without_a_rule(schema: &Schema) -> [(&'static str, Option<String>); 1] {
    // There is no `..` here, so that the compiler asks where each new keyword belongs.
    let Schema {
        default,
        // `differences` compares these.
        format: _,
        pattern: _,
        min_length: _,
        max_length: _,
        minimum: _,
        maximum: _,
        exclusive_minimum: _,
        exclusive_maximum: _,
        multiple_of: _,
        min_items: _,
        max_items: _,
        unique_items: _,
        min_properties: _,
        max_properties: _,
        // schemas.rs compares these, with listed.rs and unions.rs.
        kind: _,
        description: _,
        optional: _,
        nullable: _,
        private: _,
        examples: _,
        values: _,
        constant: _,
        items: _,
        properties: _,
        additional_properties: _,
        one_of: _,
        any_of: _,
        // requests.rs compares these.
        place: _,
        wire: _,
        style: _,
        explode: _,
        fixed: _,
        from: _,
        content_type_of: _,
        filename_of: _,
        // outputs.rs compares this.
        on_request: _,
        // This says how a type is published, and admits or refuses nothing.
        shared: _,
    } = schema;
    [("default", default.as_ref().map(json_text))]
}

fn difference<T: Display + PartialEq>(
    key: &str,
    old: Option<T>,
    new: Option<T>,
    narrowing: Option<Change>,
) -> Option<Difference> {
    let message = match (old, new) {
        (Some(old), Some(new)) if old != new => format!("`{key}` went from {old} to {new}"),
        (None, Some(new)) => format!("`{key}: {new}` is new"),
        (Some(old), None) => format!("`{key}: {old}` is gone"),
        _ => return None,
    };
    Some(Difference { message, narrowing })
}

fn differences(old: &Schema, new: &Schema) -> Vec<Difference> {
    let mut found = Vec::new();
    let narrowed = |is_narrower: bool| is_narrower.then_some(Change::Narrowed);

    let required = old.properties.values().filter(|own| own.is_required());
    for (key, was, is, implied) in [
        ("minItems", old.min_items, new.min_items, 0),
        (
            "minProperties",
            old.min_properties,
            new.min_properties,
            required.count() as u64,
        ),
    ] {
        found.push(difference(
            key,
            was,
            is,
            narrowed(is > was.max(Some(implied))),
        ));
    }
    let is_closed = old.describes_members() && old.additional_properties.is_none();
    let declared = is_closed.then_some(old.properties.len() as u64);
    for (key, was, is, implied) in [
        ("maxItems", old.max_items, new.max_items, None),
        (
            "maxProperties",
            old.max_properties,
            new.max_properties,
            declared,
        ),
    ] {
        let most = was.into_iter().chain(implied).min();
        found.push(difference(key, was, is, narrowed(is_lower(is, most))));
    }
    found.push(difference(
        "uniqueItems",
        old.unique_items.then_some(true),
        new.unique_items.then_some(true),
        narrowed(new.unique_items),
    ));

    for (key, was, is, side) in [
        ("minimum", old.minimum, new.minimum, Side::AtLeast),
        (
            "exclusiveMinimum",
            old.exclusive_minimum,
            new.exclusive_minimum,
            Side::Above,
        ),
        ("maximum", old.maximum, new.maximum, Side::AtMost),
        (
            "exclusiveMaximum",
            old.exclusive_maximum,
            new.exclusive_maximum,
            Side::Below,
        ),
    ] {
        let is_narrower = is.is_some_and(|bound| !side.is_implied(bound, old));
        found.push(difference(key, was, is, narrowed(is_narrower)));
    }
    let step = (old.multiple_of).or((old.kind == Kind::Integer).then_some(Number::Integer(1)));
    let skips = new
        .multiple_of
        .is_some_and(|new| !step.is_some_and(|step| step.is_multiple_of(new)));
    found.push(difference(
        "multipleOf",
        old.multiple_of,
        new.multiple_of,
        narrowed(skips),
    ));

    let text_narrowed = |is_narrower: bool, was_stated: bool| {
        is_narrower.then(|| match was_stated {
            true => Change::Narrowed,
            false => narrowing_of_text(old, new),
        })
    };
    for (key, was, is, is_narrower) in [
        (
            "minLength",
            old.min_length,
            new.min_length,
            new.min_length > old.min_length.max(Some(0)),
        ),
        (
            "maxLength",
            old.max_length,
            new.max_length,
            is_lower(new.max_length, old.max_length),
        ),
    ] {
        if was != is {
            found.push(difference(
                key,
                was,
                is,
                text_narrowed(is_narrower, was.is_some()),
            ));
        }
    }
    if old.format != new.format {
        let narrowing = if old.kind == Kind::Integer && new.kind == Kind::Integer {
            let (had, has) = (old.integer_range_within_bounds(), new.integer_range());
            narrowed(!has.contains(had.start()) || !has.contains(had.end()))
        } else {
            let is_for_text = new.format.is_some_and(|format| format != Format::Uint64);
            text_narrowed(is_for_text, old.format.is_some())
        };
        found.push(difference("format", old.format, new.format, narrowing));
    }
    found.push(
        match [&old.pattern, &new.pattern].map(|own| own.as_ref().map(Pattern::source)) {
            [was, is] if was == is => None,
            // A published pattern may be spelt another way.
            [Some(was), Some(is)] if portable(was).is_some_and(|was| Some(was) == portable(is)) => {
                None
            }
            [Some(_), Some(_)] => Some(Difference {
                message: "`pattern` changed".to_owned(),
                narrowing: Some(narrowing_of_text(old, new)),
            }),
            [was, is] => difference("pattern", was, is, text_narrowed(is.is_some(), false)),
        },
    );
    found.into_iter().flatten().collect()
}

/// Whether `new` is a lower limit than `old`, where `None` is no limit.
fn is_lower(new: Option<u64>, old: Option<u64>) -> bool {
    new.is_some_and(|new| old.is_none_or(|old| new < old))
}

/// An old pattern or format may already imply a new rule for strings. Then the
/// rule is known to narrow only if an example of the old schema breaks it.
fn narrowing_of_text(old: &Schema, new: &Schema) -> Change {
    let of_format = old.format.map(|format| format.describe().1.to_owned());
    let mut examples = (old.pattern.iter().flat_map(Pattern::witnesses)).chain(of_format);
    let no_types = Types::new();
    let is_lost = |example: String| {
        let text = json::quote(&example);
        let fits = |schema| Validator::new(&no_types).fits(schema, Json::assume(&text));
        fits(old) && !fits(new)
    };
    match old.pattern.is_none() && old.format.is_none() || examples.any(is_lost) {
        true => Change::Narrowed,
        false => Change::MaybeNarrowed,
    }
}

/// Where a bound wants a number to be.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    AtLeast,
    Above,
    AtMost,
    Below,
}

impl Side {
    /// Whether every number that `schema` admits is on this side of `bound`.
    fn is_implied(self, bound: Number, schema: &Schema) -> bool {
        let whole = (schema.kind == Kind::Integer).then(|| schema.integer_range_within_bounds());
        let is_lower = matches!(self, Self::AtLeast | Self::Above);
        let (inclusive, exclusive) = if is_lower {
            let least = whole.map(|range| Number::Integer(*range.start()));
            (least.or(schema.minimum), schema.exclusive_minimum)
        } else {
            let most = whole.map(|range| Number::Integer(*range.end()));
            (most.or(schema.maximum), schema.exclusive_maximum)
        };
        let is_inside = |own: Number| if is_lower { own > bound } else { own < bound };
        let admits_bound = matches!(self, Self::AtLeast | Self::AtMost);
        inclusive.is_some_and(|own| is_inside(own) || own == bound && admits_bound)
            || exclusive.is_some_and(|own| is_inside(own) || own == bound)
    }
}
