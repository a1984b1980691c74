//! Builds a valid value from a schema, for the handler check and the test kit.

use std::collections::BTreeSet;

use toolroute_model::json::{Json, ObjectWriter, quote};
use toolroute_model::number::Number;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;

/// Below this depth only what is required is built, so that recursive types end.
const FULL_DEPTH: usize = 4;
const MAX_DEPTH: usize = 32;
/// How many schemas and elements one value may visit.
const FUEL: u64 = 200_000;

pub(crate) struct Sampler {
    types: &'static Types,
    with_optional: bool,
    /// Added to `nth` for the strings and numbers that are made up.
    offset: usize,
    /// Examples to pass over, as JSON text.
    spent: BTreeSet<String>,
    fuel: u64,
}

impl Sampler {
    pub fn new(types: &'static Types, with_optional: bool) -> Self {
        Self {
            types,
            with_optional,
            offset: 0,
            spent: BTreeSet::new(),
            fuel: FUEL,
        }
    }

    /// Makes up other strings and numbers for each `offset`, where the schema has room for them.
    /// Past offset 0, it also makes one up in place of each example that is `spent`.
    #[cfg(feature = "testing")]
    pub fn with_offset(self, offset: usize, spent: &BTreeSet<String>) -> Self {
        let spent = if offset > 0 {
            spent.clone()
        } else {
            BTreeSet::new()
        };
        Self {
            offset,
            spent,
            ..self
        }
    }

    /// The `nth` value of `schema`, as JSON text. They differ where the schema lets them.
    pub fn value(&mut self, schema: &Schema, nth: usize, depth: usize) -> Option<String> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let types = self.types;
        let fits = |text: &String| Validator::new(types).fits(schema, Json::assume(text));
        let resolved = schema.resolve(types);
        // Every key is named, so that a new one cannot be forgotten here.
        let Schema {
            kind,
            examples,
            values,
            constant,
            one_of,
            any_of,
            // These belong to the place where a type is used, so they are read from `schema`.
            default: _,
            nullable: _,
            // `strings` meets these.
            format: _,
            pattern: _,
            min_length: _,
            // `numbers` meets these.
            minimum: _,
            maximum: _,
            exclusive_minimum: _,
            exclusive_maximum: _,
            multiple_of: _,
            // `array` meets these.
            items: _,
            min_items: _,
            max_items: _,
            unique_items: _,
            // `object` meets these.
            properties: _,
            optional: _,
            additional_properties: _,
            min_properties: _,
            max_properties: _,
            // `fits` passes over a candidate that is too long.
            max_length: _,
            // These do not change which values are valid.
            description: _,
            private: _,
            shared: _,
            place: _,
            wire: _,
            style: _,
            explode: _,
            fixed: _,
            from: _,
            content_type_of: _,
            filename_of: _,
            on_request: _,
        } = resolved;
        let stated = examples
            .iter()
            .filter(|example| !self.spent.contains(example.text()))
            .chain(&schema.default)
            .chain(constant)
            .chain(values);
        let stated = stated.map(|value| value.text().to_owned());
        if let Some(value) = stated.filter(fits).nth(nth) {
            return Some(value);
        }
        if depth >= FULL_DEPTH && schema.is_nullable(types) {
            return Some("null".to_owned());
        }
        if !(one_of.is_empty() && any_of.is_empty()) {
            let mut branches = one_of.iter().chain(any_of);
            return branches.find_map(|branch| self.value(branch, nth, depth + 1).filter(fits));
        }
        let mut positions = [nth + self.offset, nth].into_iter();
        match kind {
            Kind::Array => self.array(resolved, nth, depth).filter(fits),
            Kind::Object => self.object(resolved, nth, depth).filter(fits),
            Kind::Boolean => Some(nth.is_multiple_of(2).to_string()).filter(fits),
            Kind::Integer | Kind::Number => {
                positions.find_map(|nth| numbers(resolved, nth).find(fits))
            }
            Kind::String | Kind::Bytes | Kind::Any | Kind::Named(_) => {
                positions.find_map(|nth| strings(resolved, nth).map(|text| quote(&text)).find(fits))
            }
        }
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

fn numbers(schema: &Schema, nth: usize) -> impl Iterator<Item = String> {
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
        .flat_map(move |bound| {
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
}

fn strings(schema: &Schema, nth: usize) -> impl Iterator<Item = String> {
    let least = schema.min_length.unwrap_or(0).min(1 << 20) as usize;
    let base64 = (schema.kind == Kind::Bytes)
        .then(|| format!("{:04}", nth % 10_000).repeat(least.div_ceil(4).max(1)));
    let formatted = schema.format.map(|format| format.describe().1.to_owned());
    let plain = ["sample", "a", "1", "A"]
        .into_iter()
        .filter(|_| schema.format.is_none())
        .map(String::from);
    let witnesses = schema
        .pattern
        .iter()
        .flat_map(|pattern| pattern.witnesses());
    let bases = formatted.into_iter().chain(plain).chain(witnesses);
    let variants = move |base: String| {
        let mut variants = match nth {
            0 => vec![base.clone()],
            _ => vec![
                // The number goes before an address's `@`, where a mail server would accept it.
                match base.split_once('@') {
                    Some((local, domain)) => format!("{local}{nth}@{domain}"),
                    None => format!("{base}{nth}"),
                },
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
    (base64.into_iter())
        .chain(bases.flat_map(variants))
        .filter(|text| !text.is_empty())
        .chain([String::new()])
}
