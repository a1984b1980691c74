//! JSON text to generated types.

use serde::de::Error;
use toolroute_model::json::Json;
use toolroute_model::validate::{Validator, Violation, validate_untrusted};

use super::cursor::{Cursor, Decoding};
use super::own_values::OwnValues;
use super::value::Value;
use crate::generated::catalog::Shape;

/// Text that has passed its schema, with all that decoding it needs.
pub(crate) struct Validated {
    shape: Shape,
    text: String,
    decoding: Decoding,
}

impl Validated {
    /// `own` was read from this very `text`.
    pub fn new(shape: Shape, text: String, own: OwnValues) -> Self {
        Self {
            shape,
            text,
            decoding: Decoding::new(shape, own),
        }
    }

    pub fn cursor(&self) -> Cursor<'_> {
        self.decoding.cursor(self.shape, Json::assume(&self.text))
    }
}

fn check(shape: Shape, text: &[u8]) -> Result<(Json<'_>, Decoding), String> {
    // Quoting the parser could repeat a private value.
    let json = Json::parse_bytes(text).map_err(|_| "the value is not JSON")?;
    // Null belongs to the `Option` around a type, not to the type.
    let mut branches = shape.resolved().branches().iter();
    if json.is_null() && !branches.any(|branch| Validator::new(shape.types).fits(branch, json)) {
        return Err("the value must not be null".to_owned());
    }
    let listed = |violations: Vec<Violation>| {
        Vec::from_iter(violations.iter().map(ToString::to_string)).join("; ")
    };
    validate_untrusted(shape.types, shape.schema, json).map_err(listed)?;
    let own = match shape.has_rust_types() {
        true => OwnValues::read(shape, json).map_err(listed)?,
        false => OwnValues::default(),
    };
    Ok((json, Decoding::new(shape, own)))
}

/// Gives `decode` the value in `text`, if it is valid.
pub(crate) fn decode_text<T>(
    shape: Shape,
    text: &[u8],
    decode: impl FnOnce(Cursor<'_>) -> T,
) -> Result<T, String> {
    let (json, decoding) = check(shape, text)?;
    Ok(decode(decoding.cursor(shape, json)))
}

pub fn deserialize<'de, T: Value, D: serde::Deserializer<'de>>(
    shape: Shape,
    deserializer: D,
) -> Result<T, D::Error> {
    // Text, where a `serde_json::Value` would hide a repeated key.
    let mut text = Vec::new();
    serde_transcode::transcode(deserializer, &mut serde_json::Serializer::new(&mut text))
        .map_err(D::Error::custom)?;
    decode_text(shape, &text, T::decode).map_err(D::Error::custom)
}
