//! The calls that the check tries for one operation.
//!
//! The first has only the required arguments. Each other call differs from a simpler one in one
//! place: an optional member, an enum value, a branch, a null or a bound. So a refusal has one cause.

use std::collections::HashSet;

use toolroute_model::definition::OperationDefinition;
use toolroute_model::json::{Json, ObjectWriter, quote};
use toolroute_model::schema::{Kind, Schema, Types};

use super::members::{OTHER_MEMBER, is_within, join};
use super::samples::Sampler;

/// Named types that hold one another can have exponentially many members, so the search has an end.
pub(super) const MAX_CASES: usize = 2_000;
const MAX_STRING: u64 = 4_096;

pub(super) struct Case {
    /// The value, as JSON text. It may turn out not to be valid, as under `maxProperties`.
    pub json: String,
    /// The argument that this case is about, as in `filter.owner`.
    pub focus: String,
    /// Whether it tries the end of an integer's range on a side where the catalog sets no bound.
    pub is_unbounded: bool,
    /// Whether an earlier case sends the same members, so that only a refusal would be news.
    pub is_variation: bool,
}

pub(super) struct Cases {
    pub list: Vec<Case>,
    /// Every argument and member that the cases should reach.
    pub declared: Vec<String>,
    pub is_cut_short: bool,
}

struct Builder {
    types: &'static Types,
    operation: &'static OperationDefinition,
    with_long_strings: bool,
    /// The named types that are being expanded. A type is not expanded inside itself.
    open_types: Vec<&'static str>,
    declared: Vec<String>,
    remaining: usize,
}

/// Long strings matter only to a handler that validates, so they are tried only on request.
pub(super) fn cases(
    types: &'static Types,
    operation: &'static OperationDefinition,
    with_long_strings: bool,
) -> Cases {
    let mut builder = Builder::new(types, operation, with_long_strings);
    let mut list = builder.values(&operation.input, "");
    let mut seen = HashSet::new();
    list.retain(|case| seen.insert(case.json.clone()));
    Cases {
        list,
        declared: builder.declared,
        is_cut_short: builder.remaining == 0,
    }
}

/// The values to try for the one argument at `path`.
pub(super) fn value_cases(
    types: &'static Types,
    operation: &'static OperationDefinition,
    schema: &'static Schema,
    path: &str,
) -> Vec<Case> {
    Builder::new(types, operation, true).values(schema, path)
}

impl Case {
    pub fn new(json: impl Into<String>, focus: &str) -> Self {
        Self {
            json: json.into(),
            focus: focus.to_owned(),
            is_unbounded: false,
            is_variation: true,
        }
    }
}

impl Builder {
    fn new(
        types: &'static Types,
        operation: &'static OperationDefinition,
        with_long_strings: bool,
    ) -> Self {
        Self {
            types,
            operation,
            with_long_strings,
            open_types: Vec::new(),
            declared: Vec::new(),
            remaining: MAX_CASES,
        }
    }

    fn sample(&self, schema: &Schema, nth: usize) -> Option<String> {
        Sampler::new(self.types, false).value(schema, nth, 0)
    }

    /// The values to try for `schema`, with the simplest first.
    fn values(&mut self, schema: &'static Schema, path: &str) -> Vec<Case> {
        let not_null = self.sample(schema, 0).filter(|json| json != "null");
        let Some(simplest) = not_null
            .or_else(|| self.sample(schema, 1))
            .or_else(|| self.sample(schema, 0))
        else {
            return Vec::new();
        };
        let resolved = schema.resolve(self.types);
        let mut values = vec![Case {
            is_variation: false,
            ..Case::new(simplest.as_str(), path)
        }];
        if schema.is_nullable(self.types) {
            values.push(Case::new("null", path));
        }
        let stated = resolved.examples.iter().chain(&schema.default);
        values.extend(stated.map(|value| Case::new(value.text(), path)));
        if resolved.branches().is_empty() {
            values.extend(
                self.scalars(resolved, path)
                    .into_iter()
                    .take(self.remaining),
            );
        }
        self.remaining = self.remaining.saturating_sub(values.len());

        let name = schema.target(self.types).map(|_| schema.kind.as_str());
        let is_open = name.is_some_and(|name| self.open_types.contains(&name));
        if self.remaining == 0 || is_open || !resolved.listed().is_empty() {
            return values;
        }
        let depth = self.open_types.len();
        self.open_types.extend(name);
        for branch in resolved.branches() {
            values.extend(self.values(branch, path));
        }
        match resolved.kind {
            _ if !resolved.branches().is_empty() => {}
            Kind::Object => values.extend(self.objects(resolved, &simplest, path)),
            Kind::Array => values.extend(self.arrays(resolved, &simplest, path)),
            _ => {}
        }
        self.open_types.truncate(depth);
        values
    }

    fn scalars(&self, schema: &Schema, path: &str) -> Vec<Case> {
        let all = |texts: &[&str]| texts.iter().map(|&text| Case::new(text, path)).collect();
        match &schema.kind {
            _ if !schema.listed().is_empty() => (schema.listed().iter())
                .map(|value| Case::new(value.text(), path))
                .collect(),
            Kind::Boolean => all(&["true", "false"]),
            Kind::Any => all(&["1", "true", "{}"]),
            Kind::Integer => integer_ends(schema, path),
            // A fraction shows up a handler that takes an integer. One of these is within the bounds.
            Kind::Number => {
                let lower = schema.minimum.or(schema.exclusive_minimum);
                let upper = schema.maximum.or(schema.exclusive_maximum);
                let fraction = match (lower.map(|n| n.as_f64()), upper.map(|n| n.as_f64())) {
                    (Some(lower), Some(upper)) => lower + ((upper - lower) / 2.0).min(0.5),
                    (Some(lower), None) => lower.ceil() + 0.5,
                    (None, upper) => upper.unwrap_or(2.0).floor() - 0.5,
                };
                let step = schema.multiple_of.map_or(0.5, |step| step.as_f64());
                // Rounded, because 1 + 0.1 is not 1.1 in binary.
                all(&[
                    &fraction.to_string(),
                    &format!("{:.12}", fraction.floor() + step),
                ])
            }
            // Only a value that is no example shows whether the handler parses the text.
            Kind::String if is_free_text_under_safeguard(self.operation, path, schema) => {
                let length = schema.min_length.unwrap_or(1).clamp(1, MAX_STRING);
                all(&[&quote(&"z".repeat(length as usize))])
            }
            Kind::String if self.with_long_strings => (schema.max_length.iter())
                .map(|&most| Case::new(quote(&"a".repeat(most.min(MAX_STRING) as usize)), path))
                .collect(),
            Kind::String | Kind::Bytes | Kind::Array | Kind::Object | Kind::Named(_) => Vec::new(),
        }
    }

    fn objects(&mut self, schema: &'static Schema, simplest: &str, path: &str) -> Vec<Case> {
        let declared = (schema.properties.iter())
            .map(|(name, member)| (name.as_str(), join(path, name), member));
        let other = (schema.additional_properties.as_deref())
            .map(|member| ("sample_key", join(path, OTHER_MEMBER), member));
        let mut objects = Vec::new();
        for (name, path, member) in declared.chain(other) {
            self.declared.push(path.clone());
            for mut case in self.values(member, &path) {
                case.json = with_member(simplest, name, &case.json);
                objects.push(case);
            }
        }
        objects
    }

    fn arrays(&mut self, schema: &'static Schema, simplest: &str, path: &str) -> Vec<Case> {
        let items: Vec<_> = Json::assume(simplest).items().map(Json::text).collect();
        let rest = items.get(1..).unwrap_or_default();
        let mut arrays = self.values(schema.item_schema(), &format!("{path}[]"));
        for case in &mut arrays {
            case.json = format!("[{}]", [&[case.json.as_str()], rest].concat().join(","));
        }
        // In a query, a list of one looks like a single value.
        if let [only] = items[..] {
            let different = schema
                .unique_items
                .then(|| self.sample(schema.item_schema(), 1));
            let second = different.flatten().unwrap_or_else(|| only.to_owned());
            arrays.push(Case::new(format!("[{only},{second}]"), path));
        }
        // One item more than the least shows up a handler that takes a fixed length.
        if let [first, _, ..] = items[..] {
            arrays.push(Case::new(format!("[{},{first}]", items.join(",")), path));
        }
        arrays
    }
}

/// Whether a safeguard compares the string at `path`, for which the catalog allows any spelling.
pub(super) fn is_free_text_under_safeguard(
    operation: &OperationDefinition,
    path: &str,
    schema: &Schema,
) -> bool {
    schema.kind == Kind::String
        && (schema.format.is_none() && schema.pattern.is_none() && schema.listed().is_empty())
        && (operation.safeguarded_arguments()).any(|name| is_within(path, name))
}

/// The least and the greatest value, which show up a handler that takes a narrower integer.
fn integer_ends(schema: &Schema, path: &str) -> Vec<Case> {
    let (least, most) = schema.integer_range_within_bounds().into_inner();
    let step = schema
        .multiple_of
        .map_or(1, |step| step.as_f64() as i128)
        .max(1);
    let ends = [
        (least + (-least).rem_euclid(step), least == i64::MIN.into()),
        (
            most - most.rem_euclid(step),
            most == *schema.integer_range().end(),
        ),
    ];
    let case = |(end, is_unbounded): (i128, bool)| Case {
        is_unbounded,
        ..Case::new(end.to_string(), path)
    };
    ends.map(case).into()
}

fn with_member(object: &str, name: &str, value: &str) -> String {
    let mut writer = ObjectWriter::with_capacity(object.len() + name.len() + value.len() + 4);
    let mut is_written = false;
    for (key, present) in Json::assume(object).members() {
        let key = key.as_str().unwrap_or_default();
        is_written |= key == name;
        writer.member(&key, if key == name { value } else { present.text() });
    }
    if !is_written {
        writer.member(name, value);
    }
    writer.finish()
}
