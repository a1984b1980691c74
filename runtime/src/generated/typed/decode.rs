//! Validated JSON to generated types.

use std::collections::BTreeMap;

use serde::de::Error;
use toolroute_model::json::Json;
use toolroute_model::validate::{Validator, validate_untrusted};
use toolroute_model::words;

use super::cursor::{Cursor, Fields, VALIDATED, with_cursor};
use super::shape::Shape;
use super::value::Value;
use crate::generated::operation::Operation;

impl Cursor<'_> {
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

/// Decodes `json`, which has passed `shape`'s schema.
fn decode<T: Value>(shape: Shape, json: Json<'_>) -> T {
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
