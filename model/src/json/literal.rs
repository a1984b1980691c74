//! A JSON value that is part of a catalog.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::view::Json;

/// A value that the catalog states, in canonical form, so equal text means equal value.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Literal(Box<RawValue>);

impl Literal {
    pub fn new(json: Json<'_>) -> serde_json::Result<Self> {
        RawValue::from_string(json.canonical().into_owned()).map(Self)
    }

    pub fn json(&self) -> Json<'_> {
        Json::from(&*self.0)
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(<&RawValue>::deserialize(deserializer)?.into()).map_err(serde::de::Error::custom)
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}
