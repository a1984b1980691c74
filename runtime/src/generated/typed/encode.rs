//! Generated types to any serde format.

use std::borrow::Cow;

use serde::ser::{Error, Serialize, Serializer};
use toolroute_model::json::Literal;

use super::{Shape, Value};

/// A borrowed tree, so that one `Serialize` impl serves every generated type.
pub enum Encoded<'a> {
    Absent,
    Null,
    Boolean(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(Cow<'a, str>),
    Any(&'a serde_json::Value),
    Literal(&'a Literal),
    Array(Vec<Encoded<'a>>),
    Object(Vec<(&'a str, Encoded<'a>)>),
}

impl Shape {
    /// A value past the properties is an open object's map.
    pub fn encode_record<'a>(self, values: &[&'a dyn Value]) -> Encoded<'a> {
        let mut values = values.iter();
        let declared = self
            .properties()
            .zip(values.by_ref())
            .map(|((name, shape), value)| (name, value.encode(shape)));
        let mut members: Vec<_> = declared
            .filter(|(_, value)| !matches!(value, Encoded::Absent))
            .collect();
        if let Some(Encoded::Object(others)) = values.next().map(|map| map.encode(self)) {
            members.extend(others);
        }
        Encoded::Object(members)
    }

    /// A union's variant: its value, or else the `const` that it stands for.
    pub fn encode_variant<'a>(self, values: &[&'a dyn Value]) -> Encoded<'a> {
        match values.first() {
            Some(value) => value.encode(self),
            None => self
                .schema
                .constant
                .as_ref()
                .map_or(Encoded::Null, Encoded::Literal),
        }
    }
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Null => serializer.serialize_none(),
            Self::Boolean(flag) => flag.serialize(serializer),
            Self::Signed(integer) => integer.serialize(serializer),
            Self::Unsigned(integer) => integer.serialize(serializer),
            // serde_json would write null, which may mean "clear it".
            Self::Float(float) if !float.is_finite() => {
                Err(Error::custom("a number must be finite"))
            }
            Self::Float(float) => float.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Any(value) => value.serialize(serializer),
            Self::Literal(literal) => serde_json::from_str::<serde_json::Value>(literal.text())
                .map_err(Error::custom)?
                .serialize(serializer),
            Self::Array(items) => items.serialize(serializer),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

pub fn serialize<S: Serializer>(
    value: &dyn Value,
    shape: Shape,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.encode(shape).serialize(serializer)
}
