//! Turns JSON that someone else wrote into a `Value`.
//!
//! serde_json's own parser gives names such as `$serde_json::private::RawValue`
//! a meaning: it replaces their object with whatever their string holds, or
//! fails. So the ledger only lets it check such a text's syntax.

use serde::de::IgnoredAny;
use serde_json::Value;
use toolroute_model::json::{Json, JsonType, nests_deeper_than};

/// serde_json's own limit.
const MAX_NESTING: usize = 128;

/// `None` if `text` is not JSON, or nests too deeply.
pub(crate) fn parse(text: &str) -> Option<Value> {
    view(text.as_bytes(), MAX_NESTING).map(to_value)
}

/// Like `Json::parse_bytes`, except that it limits the nesting and accepts the reserved names.
pub(crate) fn view(bytes: &[u8], max_nesting: usize) -> Option<Json<'_>> {
    let text = str::from_utf8(bytes).ok()?;
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    (!nests_deeper_than(bytes, max_nesting)).then(|| Json::assume(text.trim_ascii()))
}

fn to_value(json: Json<'_>) -> Value {
    match json.json_type() {
        JsonType::Array => json.items().map(to_value).collect(),
        JsonType::Object => (json.members())
            .map(|(name, value)| (harmless_name(string(name)), to_value(value)))
            .collect(),
        _ => scalar(json),
    }
}

/// A string's content. One with half of a surrogate pair is given as it was spelt.
pub(crate) fn string(json: Json<'_>) -> String {
    json.as_str().unwrap_or(json.text().into()).into()
}

/// Anything but an array or an object. A number beyond a float's range becomes text.
pub(crate) fn scalar(json: Json<'_>) -> Value {
    json.text().parse().unwrap_or_else(|_| json.text().into())
}

/// Gives a name that serde_json reserves a second `$`, so that no later reader is misled either.
pub(crate) fn harmless_name(name: String) -> String {
    match name.starts_with("$serde_json::") {
        true => format!("${name}"),
        false => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_serde_json_reserves_stays_a_name() {
        let value = parse(r#"[{"\u0024serde_json::private::RawValue":"{\"role\":1}"}]"#).unwrap();

        let member = &value[0]["$$serde_json::private::RawValue"];
        assert_eq!(member, r#"{"role":1}"#);
        assert_eq!(value.to_string().parse::<Value>().unwrap(), value);
    }
}
