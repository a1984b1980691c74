//! A generated value on its way to any serde format.

use std::borrow::Cow;

use serde::ser::{Error, Serialize, Serializer};
use toolroute_model::json::Literal;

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
