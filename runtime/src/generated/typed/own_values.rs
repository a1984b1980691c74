//! The values of `rust` types in a JSON value, which are read before the rest is decoded.
//!
//! Each is read once and kept. A type that refuses a value only sometimes, as one for a time in
//! the future does, could otherwise pass the check and then fail to decode.

use std::collections::HashMap;

use serde_json::Value;
use toolroute_model::json::{Json, JsonType};
use toolroute_model::number::Number;
use toolroute_model::validate::{MAX_VIOLATIONS, Pointer, Validator, Violation, validate};

use crate::generated::catalog::{Entry, OwnValue, Refusal, RustType, Shape};

/// The most characters that are passed on of what a type says.
const MAX_REASON: usize = 200;

/// By the addresses of a value's schema and its text. A default is one text for many values.
#[derive(Default)]
pub(crate) struct OwnValues(HashMap<(usize, usize), Vec<OwnValue>>);

fn key(shape: Shape, json: Json<'_>) -> (usize, usize) {
    let schema = std::ptr::from_ref(shape.schema);
    (schema.addr(), json.text().as_ptr().addr())
}

impl OwnValues {
    /// `json` has passed its schema, and must stay where it is for as long as the result is used.
    pub fn read(shape: Shape, json: Json<'_>) -> Result<Self, Vec<Violation>> {
        let mut walk = Walk {
            validator: Validator::new(shape.types),
            values: Self::default(),
            violations: Vec::new(),
        };
        walk.value(shape, json, &Pointer::ROOT);
        match walk.violations.is_empty() {
            true => Ok(walk.values),
            false => Err(walk.violations),
        }
    }

    /// The same for a call's arguments. It costs nothing where they have no `rust` type.
    pub fn of_arguments(entry: &'static Entry, json: Json<'_>) -> Result<Self, Vec<Violation>> {
        match entry.has_rust_types() {
            true => Self::read(entry.locate(&[]), json),
            false => Ok(Self::default()),
        }
    }

    pub(super) fn take(&mut self, shape: Shape, json: Json<'_>) -> Option<OwnValue> {
        self.0.get_mut(&key(shape, json))?.pop()
    }
}

struct Walk {
    validator: Validator<'static>,
    values: OwnValues,
    violations: Vec<Violation>,
}

impl Walk {
    /// The same as [`Self::value`], but that null here is an `Option`'s and no type's.
    fn inner(&mut self, shape: Shape, json: Json<'_>, at: &Pointer<'_>) {
        let is_none = json.is_null() && shape.schema.is_nullable(shape.types);
        if !is_none && self.violations.len() < MAX_VIOLATIONS {
            self.value(shape, json, at);
        }
    }

    fn value(&mut self, shape: Shape, json: Json<'_>, at: &Pointer<'_>) {
        let schema = shape.resolved();
        let at = &match shape.is_private() {
            true => at.with_keys_hidden(),
            false => *at,
        };
        if let Some(own) = shape.rust_type() {
            match read(own, shape, json) {
                Ok(value) => (self.values.0.entry(key(shape, json)).or_default()).push(value),
                Err(message) => self.violations.push(Violation::new(at.render(), message)),
            }
        } else if !schema.branches().is_empty() {
            if let Some(index) = self.validator.branch(schema, json) {
                self.inner(shape.branch(index), json, at);
            }
        } else if schema.items.is_some() {
            for (index, item) in json.items().enumerate() {
                self.inner(shape.items(), item, &at.index(index));
            }
        } else if !schema.properties.is_empty() || schema.additional_properties.is_some() {
            self.object(shape, json, at);
        }
    }

    fn object(&mut self, shape: Shape, json: Json<'_>, at: &Pointer<'_>) {
        let properties = &shape.resolved().properties;
        let mut declared: Vec<_> = (properties.values())
            .map(|property| Some(property.default.as_ref()?.json()))
            .collect();
        for (name, member) in json.members() {
            let name = name.as_str().unwrap_or_default();
            match properties.get_index_of(&*name) {
                Some(index) => declared[index] = Some(member),
                None => self.inner(shape.map_values(), member, &at.member(&name, false)),
            }
        }
        for ((name, property), member) in shape.properties().zip(declared) {
            if let Some(member) = member {
                self.inner(property, member, &at.member(name, true));
            }
        }
    }
}

/// The error is the message of a violation.
fn read(own: &RustType, shape: Shape, json: Json<'_>) -> Result<OwnValue, String> {
    let refused = || format!("is not a valid `{}`", own.name);
    // The type is given what a tool call would send: defaults filled in, and `1.0` as `1`.
    let normal = validate(shape.types, shape.schema, json).map_err(|_| refused())?;
    let value = tree(Json::assume(&normal));
    own.read(&value).map_err(|refusal| match refusal {
        // A violation never repeats a value, and what a type says of a private one may give away a part.
        Refusal::Error(reason)
            if !shape.is_private()
                && !shape.schema.reaches(shape.types, |own| own.private)
                && !is_quoted(&value, &reason) =>
        {
            let reason: String = reason.chars().take(MAX_REASON).collect();
            format!("{}: {reason}", refused())
        }
        _ => refused(),
    })
}

/// Whether `text` has some string or number of `value` as words of its own.
fn is_quoted(value: &Value, text: &str) -> bool {
    let has = |part: &str| {
        let is_inside_word = |next: Option<char>| next.is_some_and(char::is_alphanumeric);
        !part.is_empty()
            && text.match_indices(part).any(|(start, _)| {
                !is_inside_word(text[..start].chars().next_back())
                    && !is_inside_word(text[start + part.len()..].chars().next())
            })
    };
    match value {
        Value::Null | Value::Bool(_) => false,
        Value::Number(number) => has(&number.to_string()),
        Value::String(string) => has(string) || text.contains(&format!("{string:?}")),
        Value::Array(items) => items.iter().any(|item| is_quoted(item, text)),
        Value::Object(members) => members.values().any(|member| is_quoted(member, text)),
    }
}

/// It is built by hand: serde_json's parser gives some keys a meaning of their own,
/// and refuses some long spellings of numbers that the validator admits.
pub(crate) fn tree(json: Json<'_>) -> Value {
    let text = |json: Json<'_>| json.as_str().unwrap_or_default().into_owned();
    match (json.json_type(), json.as_number()) {
        (JsonType::Null, _) => Value::Null,
        (JsonType::Boolean, _) => (json.text() == "true").into(),
        (JsonType::String, _) => text(json).into(),
        (JsonType::Number, Some(number @ Number::Integer(integer)))
            if Number::is_plain_integer(json.text()) =>
        {
            (i64::try_from(integer).map(Value::from))
                .or(u64::try_from(integer).map(Value::from))
                .unwrap_or(number.as_f64().into())
        }
        (JsonType::Number, number) => number.map(Number::as_f64).into(),
        (JsonType::Array, _) => json.items().map(tree).collect(),
        (JsonType::Object, _) => (json.members())
            .map(|(name, member)| (text(name), tree(member)))
            .collect(),
    }
}
