//! The arguments of a call tool: an operation's name, and that operation's own arguments.

use std::borrow::Cow;

use toolroute_model::json::{Json, JsonType};
use toolroute_model::validate::Violation;
use toolroute_model::words;

/// Reads only the outer object, and copies nothing. The operation's arguments may be large, and
/// are checked later as those of any call are.
pub fn read(arguments: Json<'_>) -> Result<(Cow<'_, str>, Json<'_>), Violation> {
    if arguments.json_type() != JsonType::Object {
        return Err(Violation::new(
            "",
            "must be an object with `name` and `arguments`",
        ));
    }
    let (mut name, mut inner) = (None, None);
    for (key, value) in arguments.members() {
        let key = key.as_str().unwrap_or_default();
        let slot = match &*key {
            "name" => &mut name,
            "arguments" => &mut inner,
            other => {
                let message =
                    "is not allowed here; put the tool's own arguments inside `arguments`";
                return Err(Violation::of_argument(&words::clip(other), message));
            }
        };
        if slot.replace(value).is_some() {
            return Err(Violation::of_argument(
                &key,
                "is repeated; send each key once",
            ));
        }
    }
    let name = (name.and_then(Json::as_str))
        .ok_or_else(|| Violation::of_argument("name", "is required, and is the name of a tool"))?;
    let inner = inner.unwrap_or(Json::NULL);
    match inner.json_type() {
        JsonType::Null => Ok((name, Json::EMPTY_OBJECT)),
        JsonType::Object => Ok((name, inner)),
        other => {
            let message = format!("must be an object, not {}", other.noun());
            Err(Violation::of_argument("arguments", message))
        }
    }
}
