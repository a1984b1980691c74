//! Validated JSON to generated types.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::de::Error;
use toolroute_model::json::Json;
use toolroute_model::validate::{Validator, validate_untrusted};
use toolroute_model::words;

use super::{Shape, Value};
use crate::generated::operation::Operation;

pub(super) const VALIDATED: &str = "only values that passed their schema are decoded";

/// A value that passed its schema, or the absence of an optional one.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub(super) shape: Shape,
    pub(super) json: Option<Json<'a>>,
    validator: &'a RefCell<Validator<'static>>,
}

/// An object's properties in the schema's order, then its other members.
pub struct Fields<'a> {
    object: Cursor<'a>,
    declared: std::vec::IntoIter<Cursor<'a>>,
}

impl<'a> Cursor<'a> {
    pub(super) fn present(self) -> Json<'a> {
        self.json.expect(VALIDATED)
    }

    pub(super) fn to(self, shape: Shape, json: Json<'a>) -> Self {
        Self {
            shape,
            json: Some(json),
            ..self
        }
    }

    pub fn fields(self) -> Fields<'a> {
        let absent = |(_, shape): (&str, Shape)| Self {
            shape,
            json: shape.schema.default.as_ref().map(|default| default.json()),
            ..self
        };
        let mut declared: Vec<_> = self.shape.properties().map(absent).collect();
        let properties = &self.shape.resolved().properties;
        for (key, value) in self.present().members() {
            if let Some(index) = key
                .as_str()
                .and_then(|name| properties.get_index_of(&*name))
            {
                declared[index].json = Some(value);
            }
        }
        Fields {
            object: self,
            declared: declared.into_iter(),
        }
    }

    /// The position of the value in its `enum`.
    pub fn choice(self) -> usize {
        let canonical = self.present().canonical();
        self.shape
            .resolved()
            .values
            .iter()
            .position(|value| value.text() == canonical)
            .expect(VALIDATED)
    }

    /// The first branch of the union that the value fits.
    pub fn branch(self) -> (usize, Self) {
        let index = self
            .validator
            .borrow_mut()
            .branch(self.shape.resolved(), self.present())
            .expect(VALIDATED);
        (
            index,
            Self {
                shape: self.shape.branch(index),
                ..self
            },
        )
    }

    /// For the arm of a `match` on [`Self::branch`] that no index reaches.
    pub fn past_the_branches(self) -> ! {
        unreachable!("{VALIDATED}")
    }

    /// The members that the schema does not name.
    pub(super) fn others<T: Value>(self) -> BTreeMap<String, T> {
        let properties = &self.shape.resolved().properties;
        let members = self
            .present()
            .members()
            .map(|(key, value)| (key.as_str().expect(VALIDATED), value));
        let others = members.filter(|(name, _)| !properties.contains_key(&**name));
        others
            .map(|(name, value)| {
                (
                    name.into_owned(),
                    T::decode(self.to(self.shape.map_values(), value)),
                )
            })
            .collect()
    }
}

impl Fields<'_> {
    /// The next property; after the last, the map of the other members.
    pub fn take<T: Value>(&mut self) -> T {
        T::decode(self.declared.next().unwrap_or(self.object))
    }
}

fn with_cursor<T>(shape: Shape, json: Json<'_>, read: impl FnOnce(Cursor<'_>) -> T) -> T {
    read(Cursor {
        shape,
        json: Some(json),
        validator: &RefCell::new(Validator::new(shape.types)),
    })
}

/// Decodes `json`, which has passed `shape`'s schema.
pub fn decode<T: Value>(shape: Shape, json: Json<'_>) -> T {
    with_cursor(shape, json, T::decode)
}

fn check(shape: Shape, text: &[u8]) -> Result<Json<'_>, String> {
    // Quoting the parser could repeat a private value.
    let json = Json::parse_bytes(text).map_err(|_| "the value is not JSON")?;
    // Null belongs to the `Option` around a type, not to the type.
    if json.is_null()
        && !shape
            .resolved()
            .branches()
            .iter()
            .any(|branch| Validator::new(shape.types).fits(branch, json))
    {
        return Err("the value must not be null".to_owned());
    }
    match validate_untrusted(shape.types, shape.schema, json) {
        Ok(_) => Ok(json),
        Err(violations) => Err(violations
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("; ")),
    }
}

pub fn deserialize<'de, T: Value, D: serde::Deserializer<'de>>(
    shape: Shape,
    deserializer: D,
) -> Result<T, D::Error> {
    // Text, where a `serde_json::Value` would hide a repeated key.
    let mut text = Vec::new();
    serde_transcode::transcode(deserializer, &mut serde_json::Serializer::new(&mut text))
        .map_err(D::Error::custom)?;
    check(shape, &text)
        .map(|json| decode(shape, json))
        .map_err(D::Error::custom)
}

/// Validates a call, and gives `build` its operation's index and its arguments.
pub fn parse_call<T>(
    operations: &[Operation],
    name: &str,
    arguments: &str,
    build: fn(usize, Cursor<'_>) -> T,
) -> serde_json::Result<T> {
    let unknown = || {
        Error::custom(format!(
            "`{}` is not an operation of this catalog",
            words::clip(name)
        ))
    };
    let index = operations
        .iter()
        .position(|operation| operation.name() == name)
        .ok_or_else(unknown)?;
    let shape = operations[index].0.locate(&[]);
    let json = check(shape, arguments.as_bytes()).map_err(Error::custom)?;
    Ok(with_cursor(shape, json, |cursor| build(index, cursor)))
}
