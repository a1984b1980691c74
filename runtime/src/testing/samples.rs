//! Builds a valid value from a schema.

use toolroute_model::json::{Json, ObjectWriter, quote};
use toolroute_model::number::Number;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;

/// Below this depth only what is required is built, so that recursive types end.
const FULL_DEPTH: usize = 4;
const MAX_DEPTH: usize = 32;
/// How many schemas and elements one value may visit.
const FUEL: u64 = 200_000;

pub(super) struct Sampler {
    types: &'static Types,
    with_optional: bool,
    fuel: u64,
}

impl Sampler {
    pub fn new(types: &'static Types, with_optional: bool) -> Self {
        Self {
            types,
            with_optional,
            fuel: FUEL,
        }
    }

    /// The `nth` value of `schema`, as JSON text. They differ where the schema lets them.
    pub fn value(&mut self, schema: &Schema, nth: usize, depth: usize) -> Option<String> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let types = self.types;
        let fits = |text: &String| Validator::new(types).fits(schema, Json::assume(text));
        let resolved = schema.resolve(types);
        let stated = resolved
            .examples
            .iter()
            .chain(&schema.default)
            .chain(resolved.listed());
        if let Some(value) = stated
            .map(|value| value.text().to_owned())
            .filter(fits)
            .nth(nth)
        {
            return Some(value);
        }
        if depth >= FULL_DEPTH && schema.is_nullable(types) {
            return Some("null".to_owned());
        }
        if !resolved.branches().is_empty() {
            return resolved
                .branches()
                .iter()
                .find_map(|branch| self.value(branch, nth, depth + 1).filter(fits));
        }
        let candidates = match resolved.kind {
            Kind::Array => self.array(resolved, nth, depth).into_iter().collect(),
            Kind::Object => self.object(resolved, nth, depth).into_iter().collect(),
            Kind::Integer | Kind::Number => numbers(resolved, nth),
            Kind::Boolean => vec![nth.is_multiple_of(2).to_string()],
            _ => strings(resolved, nth)
                .iter()
                .map(|text| quote(text))
                .collect(),
        };
        candidates.into_iter().find(fits)
    }

    fn is_full(&self, depth: usize) -> bool {
        self.with_optional && depth < FULL_DEPTH
    }

    fn array(&mut self, schema: &Schema, nth: usize, depth: usize) -> Option<String> {
        // Two, because an extractor may take a list of one for a scalar.
        let wanted = if self.is_full(depth) {
            2
        } else {
            u64::from(depth < FULL_DEPTH)
        };
        let least = schema.min_items.unwrap_or(0);
        let mut items: Vec<String> = Vec::new();
        for index in
            0..wanted.clamp(least, schema.max_items.unwrap_or(u64::MAX).max(least)) as usize
        {
            let item = self.value(
                schema.item_schema(),
                if schema.unique_items {
                    nth + index
                } else {
                    nth
                },
                depth + 1,
            );
            match item {
                Some(item) => items.push(item),
                None => break,
            }
        }
        Some(format!("[{}]", items.join(",")))
    }

    fn object(&mut self, schema: &Schema, nth: usize, depth: usize) -> Option<String> {
        let (least, most) = (
            schema.min_properties.unwrap_or(0),
            schema.max_properties.unwrap_or(u64::MAX),
        );
        let mut count = schema
            .properties
            .values()
            .filter(|property| property.is_required())
            .count() as u64;
        let mut object = ObjectWriter::default();
        for (name, property) in &schema.properties {
            if property.is_required() {
                object.member(name, &self.value(property, nth, depth + 1)?);
            } else if (count < least || self.is_full(depth) && count < most)
                && let Some(value) = self.value(property, nth, depth + 1)
            {
                object.member(name, &value);
                count += 1;
            }
        }
        for index in count..least {
            object.member(
                &format!("sample{index}"),
                &self.value(schema.additional_properties.as_deref()?, nth, depth + 1)?,
            );
        }
        Some(object.finish())
    }
}

fn numbers(schema: &Schema, nth: usize) -> Vec<String> {
    let range = schema.integer_range_within_bounds();
    let step = schema.multiple_of.map_or(1.0, Number::as_f64);
    let lower = schema
        .minimum
        .or(schema.exclusive_minimum)
        .map(Number::as_f64);
    let upper = schema
        .maximum
        .or(schema.exclusive_maximum)
        .map(Number::as_f64);
    let near_one = 1.min(*range.end()).max(*range.start());
    let integers = [
        near_one.saturating_add(nth as i128),
        near_one.saturating_sub(nth as i128),
    ];
    let multiples = [lower, upper, Some(0.0)]
        .into_iter()
        .flatten()
        .flat_map(|bound| {
            [1.0, 0.0, -1.0]
                .map(|offset| ((bound / step).round() + offset * (nth as f64 + 1.0)) * step)
        });
    let middle = lower
        .zip(upper)
        .map(|(lower, upper)| lower + (upper - lower) / (nth as f64 + 2.0));
    // Rounded, because 3 * 0.1 is not 0.3 in binary.
    let floats = multiples
        .chain(middle)
        .filter_map(|float| Number::parse(&format!("{float:.12}")));
    integers
        .into_iter()
        .map(Number::Integer)
        .chain(floats)
        .map(|number| number.to_string())
        .collect()
}

fn strings(schema: &Schema, nth: usize) -> Vec<String> {
    let least = schema.min_length.unwrap_or(0).min(1 << 20) as usize;
    if schema.kind == Kind::Bytes {
        return vec![format!("{:04}", nth % 10_000).repeat(least.div_ceil(4).max(1))];
    }
    let formatted = schema.format.map(|format| format.describe().1.to_owned());
    let plain = ["sample", "a", "1", "A"]
        .map(String::from)
        .into_iter()
        .filter(|_| schema.format.is_none());
    let bases = formatted.into_iter().chain(plain).chain(
        schema
            .pattern
            .iter()
            .flat_map(|pattern| pattern.witnesses()),
    );
    let variants = |base: String| {
        let mut variants = match nth {
            0 => vec![base.clone()],
            _ => vec![
                format!("{base}{nth}"),
                base.replacen('0', &(nth % 10).to_string(), 1),
                format!("{base}{}", "a".repeat(nth)),
            ],
        };
        for variant in &mut variants {
            let filler = variant.chars().last().unwrap_or('a');
            variant.extend(std::iter::repeat_n(
                filler,
                least.saturating_sub(variant.chars().count()),
            ));
        }
        variants
    };
    bases
        .flat_map(variants)
        .filter(|text| !text.is_empty())
        .chain([String::new()])
        .collect()
}
