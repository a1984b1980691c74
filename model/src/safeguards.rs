//! When a call needs approval, and when two calls have the same effect.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::format::Format;
use crate::is_default;
use crate::json::{Json, quote};
use crate::schema::{Kind, Schema, Types, sparse};
use crate::validate::validate;

/// One map under `approval.when`: a schema for each argument that it looks at.
pub type Condition = IndexMap<String, Schema>;

sparse! {
    pub struct SameEffect {
        pub arguments: Vec<String>,
        pub within_seconds: u64,
    }
}

impl SameEffect {
    pub fn within(&self) -> Duration {
        Duration::from_secs(self.within_seconds)
    }
}

/// Whether valid `arguments`, with their defaults, fit each entry of `condition`.
///
/// An argument that is absent or null fits, so that leaving it out never avoids approval.
pub fn is_met(condition: &Condition, arguments: Json<'_>) -> bool {
    (condition.iter()).all(|(name, entry)| {
        let value = arguments.get(name).filter(|value| !value.is_null());
        value.is_none_or(|value| fits_entry(entry, value))
    })
}

/// Whether `value` fits one entry of a condition.
pub fn fits_entry(entry: &Schema, value: Json<'_>) -> bool {
    let fits = |value: Json<'_>| validate(&Types::default(), entry, value).is_ok();
    fits(value) || lower_case_address(value).is_some_and(|text| fits(Json::assume(&text)))
}

/// Mail reaches the same person in either case, so a capital letter must not avoid approval.
fn lower_case_address(value: Json<'_>) -> Option<String> {
    let address = value.as_str().filter(|text| Format::Email.admits(text))?;
    Some(quote(&address.to_ascii_lowercase()))
}

/// An entry's own keywords, as in `{"minimum":10001}`, without what it takes from its argument.
pub fn keywords(entry: &Schema) -> String {
    let own = Schema {
        kind: Kind::Any,
        additional_properties: None,
        format: entry.format.filter(|_| entry.kind == Kind::String),
        ..entry.clone()
    };
    serde_json::to_string(&own).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_fits_a_condition_as_its_handler_reads_it() {
        let condition = r#"{"rate":{"type":"number","const":1}}"#;
        let condition: Condition = serde_json::from_str(condition).unwrap();
        for (rate, fits) in [("1.0000000000000000001", true), ("1.01", false)] {
            let arguments = format!(r#"{{"rate":{rate}}}"#);
            assert_eq!(is_met(&condition, Json::assume(&arguments)), fits, "{rate}");
        }
    }

    #[test]
    fn an_address_fits_a_condition_in_either_case() {
        let condition = r#"{"to":{"type":"string","enum":["press@rival.test","wire"]}}"#;
        let condition: Condition = serde_json::from_str(condition).unwrap();
        for (to, fits) in [
            ("press@rival.test", true),
            ("Press@RIVAL.test", true),
            ("ada@rival.test", false),
            ("WIRE", false),
        ] {
            let arguments = format!(r#"{{"to":"{to}"}}"#);
            assert_eq!(is_met(&condition, Json::assume(&arguments)), fits, "{to}");
        }
    }
}
