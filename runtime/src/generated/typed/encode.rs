//! Encodes generated structs and unions.

use serde::ser::{Serialize, Serializer};

use super::encoded::Encoded;
use super::shape::Shape;
use super::value::Value;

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

pub fn serialize<S: Serializer>(
    value: &dyn Value,
    shape: Shape,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.encode(shape).serialize(serializer)
}
