//! A call's arguments, kept as text so that no number is ever rounded.

use serde::{Deserialize, Serialize};
use toolroute_model::json::{Json, nests_deeper_than, quote};

use super::error::{Error, ErrorKind};

pub(super) const KEY: &str = "operation_key";
pub(super) const MAX_DEPTH: usize = 128;

/// One JSON object. Stored as a string, which no store or format can reorder or round.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Arguments(String);

fn invalid(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Arguments, format!("the arguments {reason}"))
}

impl Arguments {
    pub fn new(arguments: impl Serialize) -> Result<Self, Error> {
        serde_json::to_string(&arguments)
            .map_err(|error| invalid(format!("cannot be written as JSON: {error}")))?
            .try_into()
    }

    pub fn json(&self) -> Json<'_> {
        Json::assume(&self.0)
    }

    /// The operation key, unless it is absent or empty.
    pub fn key(&self) -> Option<String> {
        let key = self.json().get(KEY)?.as_str()?;
        (!key.is_empty()).then(|| key.into_owned())
    }

    /// A key of the wrong type is not lacking: replacing it would hide the caller's mistake.
    pub fn lacks_key(&self) -> bool {
        (self.json().get(KEY)).is_none_or(|key| matches!(key.text(), "null" | r#""""#))
    }

    /// The same members in the same spelling, with this operation key or with none.
    pub fn with_key(&self, key: Option<&str>) -> Self {
        let members: Vec<String> = (self.json().members())
            .filter(|(name, _)| name.as_str().as_deref() != Some(KEY))
            .map(|(name, value)| format!("{}:{}", name.text(), value.text()))
            .chain(key.map(|key| format!("\"{KEY}\":{}", quote(key))))
            .collect();
        Self(format!("{{{}}}", members.join(",")))
    }
}

impl TryFrom<String> for Arguments {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let json = Json::parse(&text).map_err(|error| invalid(format!("are not JSON: {error}")))?;
        if json.is_null() {
            Ok(Self("{}".into()))
        } else if !json.text().starts_with('{') {
            let found = json.json_type().noun();
            Err(invalid(format!("must be a JSON object, not {found}")))
        } else if nests_deeper_than(text.as_bytes(), MAX_DEPTH) {
            Err(invalid(format!("nest deeper than {MAX_DEPTH} levels")))
        } else {
            Ok(Self(json.text().into()))
        }
    }
}

/// A new operation key: 128 random bits, as text.
///
/// # Errors
///
/// If the operating system gives no random numbers.
pub fn new_operation_key() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::new(
            ErrorKind::Configuration,
            format!("cannot make an operation key: {error}"),
        )
    })?;
    Ok(format!("op_{:032x}", u128::from_be_bytes(bytes)))
}
