//! Refuses bounds that no value meets.

use toolroute_model::number::Number;
use toolroute_model::schema::{Kind, Schema};

use super::Checker;
use crate::written;

impl Checker<'_> {
    pub(super) fn check_bounds(&mut self, written: &written::Schema, schema: &Schema) {
        let mut refuse = |key: &str, reason: String| {
            let rule = format!("no value meets these bounds: {reason}");
            self.diagnostics.error(
                written.at.key(key),
                rule,
                format!("correct `{key}`, or remove it"),
            );
        };
        for (low_key, low, high_key, high) in [
            (
                "minLength",
                schema.min_length,
                "maxLength",
                schema.max_length,
            ),
            ("minItems", schema.min_items, "maxItems", schema.max_items),
            (
                "minProperties",
                schema.min_properties,
                "maxProperties",
                schema.max_properties,
            ),
        ] {
            if let Some((low, high)) = low.zip(high).filter(|(low, high)| low > high) {
                refuse(
                    high_key,
                    format!("`{low_key}` is {low}, and `{high_key}` is {high}"),
                );
            }
        }
        let required = schema
            .properties
            .values()
            .filter(|property| property.is_required())
            .count() as u64;
        if schema.max_properties.is_some_and(|most| most < required) {
            refuse(
                "maxProperties",
                format!("{required} properties are required"),
            );
        }
        let declared = schema.properties.len() as u64;
        if schema.describes_members()
            && schema.additional_properties.is_none()
            && schema.min_properties > Some(declared)
        {
            refuse(
                "minProperties",
                format!("the object is closed, and declares {declared}"),
            );
        }
        if let Some(distinct) = distinct_values(schema.item_schema())
            && schema.unique_items
            && schema.min_items > Some(distinct)
        {
            refuse("minItems", format!("only {distinct} distinct items exist"));
        }
        if schema
            .multiple_of
            .is_some_and(|step| step <= Number::Integer(0))
        {
            refuse(
                "multipleOf",
                "`multipleOf` must be greater than 0".to_owned(),
            );
        } else if !has_number(schema) {
            let keys = [
                "multipleOf",
                "exclusiveMaximum",
                "maximum",
                "exclusiveMinimum",
                "minimum",
            ];
            let key = keys
                .into_iter()
                .find(|key| written.at.keys.iter().any(|(stated, _)| stated == key));
            refuse(
                key.unwrap_or("type"),
                format!("no 64-bit {} lies within them", schema.kind.as_str()),
            );
        }
    }
}

/// How many values a schema admits, if they are few.
fn distinct_values(schema: &Schema) -> Option<u64> {
    let count = match schema.listed().len() {
        0 if schema.kind == Kind::Boolean => 2,
        0 => return None,
        count => count as u64,
    };
    Some(count + u64::from(schema.nullable))
}

/// Whether any number lies within the bounds.
fn has_number(schema: &Schema) -> bool {
    if schema.kind == Kind::Integer {
        let range = schema.integer_range_within_bounds();
        let step = match schema.multiple_of {
            Some(Number::Integer(step)) => step,
            _ => 1,
        };
        return !range.is_empty() && range.end() - range.end().rem_euclid(step) >= *range.start();
    }
    let lower = [(schema.minimum, false), (schema.exclusive_minimum, true)];
    let upper = [(schema.maximum, false), (schema.exclusive_maximum, true)];
    lower.iter().all(|&(low, low_is_open)| {
        upper.iter().all(|&(high, high_is_open)| {
            low.zip(high).is_none_or(|(low, high)| {
                low < high || low == high && !low_is_open && !high_is_open
            })
        })
    })
}
