//! A caller's arguments, and the operation key that is added to them when an action is sent.

use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::{Json, JsonType, quote};
use toolroute_model::validate::{Violation, validate_untrusted};

use crate::Operation;
use crate::call::ToolResult;
use crate::call::include::split_include;

/// Providers write a call without arguments as nothing, as null or as `{}`.
pub(super) fn parse(text: &str) -> Result<Json<'_>, ToolResult> {
    match Json::parse(text) {
        _ if text.trim_ascii().is_empty() => Ok(Json::EMPTY_OBJECT),
        Ok(json) if json.is_null() => Ok(Json::EMPTY_OBJECT),
        Ok(json) => Ok(json),
        Err(error) => Err(invalid("", format!("is not JSON: {error}"))),
    }
}

fn invalid(pointer: &str, message: String) -> ToolResult {
    ToolResult::invalid(&[Violation::new(pointer, message)])
}

/// The arguments as they would run: valid, with defaults filled, and without the key or `include`.
pub(super) fn exact(
    operation: Operation,
    arguments: Json<'_>,
    key: Option<&str>,
) -> Result<String, ToolResult> {
    if key.is_some() && arguments.get(OPERATION_KEY).is_some() {
        let message = "is made by the agent; leave it out".to_owned();
        return Err(invalid("/operation_key", message));
    }
    let split = split_include(operation, arguments)
        .map_err(|violations| ToolResult::invalid(&violations))?;
    let whole = with_key(
        split
            .as_ref()
            .map_or(arguments, |split| Json::assume(&split.arguments)),
        key,
    );
    let input = &operation.0.definition().input;
    let valid = validate_untrusted(operation.0.types(), input, Json::assume(&whole))
        .map_err(|violations| ToolResult::invalid(&violations))?;
    let is_key = |name: Json<'_>| key.is_some() && name.as_str().as_deref() == Some(OPERATION_KEY);
    let members = Json::assume(&valid).members();
    Ok(object(members.filter(|(name, _)| !is_key(*name)), None))
}

pub(super) fn with_key(arguments: Json<'_>, key: Option<&str>) -> String {
    match arguments.json_type() {
        JsonType::Object => object(arguments.members(), key),
        _ => arguments.text().to_owned(),
    }
}

fn object<'a>(members: impl Iterator<Item = (Json<'a>, Json<'a>)>, key: Option<&str>) -> String {
    let members: Vec<_> = members
        .map(|(name, value)| format!("{}:{}", name.text(), value.text()))
        .chain(key.map(|key| format!("{}:{}", quote(OPERATION_KEY), quote(key))))
        .collect();
    format!("{{{}}}", members.join(","))
}

/// A random UUID, which also suits an API that declares its key to be one.
pub(super) fn new_uuid() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
    for position in [20, 16, 12, 8] {
        text.insert(position, '-');
    }
    Ok(text)
}
