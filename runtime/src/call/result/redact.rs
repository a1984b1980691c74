//! Removes the catalog's `redact` pointers from a JSON body.

use axum::body::Bytes;
use toolroute_model::json::{Json, JsonType};

use crate::Operation;

/// A JSON body without the operation's `redact` members. `None` for any other body that may hold one.
pub fn redacted(operation: Operation, body: Bytes) -> Option<Bytes> {
    let pointers = &operation.0.definition().redact;
    if pointers.is_empty() || body.is_empty() {
        return Some(body);
    }
    let without = redact(Json::parse_bytes(&body).ok()?, pointers);
    Some(without.map_or(body, Bytes::from))
}

/// The body without what the pointers name; `None` if they name nothing in it.
/// All else keeps its spelling, so a large integer keeps its digits.
pub(crate) fn redact(body: Json<'_>, pointers: &[String]) -> Option<String> {
    let steps = |pointer: &String| {
        pointer
            .split('/')
            .skip(1)
            .map(|step| step.replace("~1", "/").replace("~0", "~"))
            .collect()
    };
    let paths: Vec<Vec<String>> = pointers.iter().map(steps).collect();
    without(body, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn without(json: Json<'_>, paths: &[&[String]]) -> Option<String> {
    if paths.is_empty() {
        return None;
    }
    let members = json
        .members()
        .map(|(key, value)| (key.as_str().unwrap_or_default(), Some(key), value));
    let items = json
        .items()
        .enumerate()
        .map(|(index, item)| (index.to_string().into(), None, item));
    let (mut kept, mut has_changed) = (String::new(), false);
    for (name, key, value) in members.chain(items) {
        let matching = paths
            .iter()
            .filter_map(|path| path.split_first())
            .filter(|(step, _)| *step == "*" || **step == name);
        let inner: Vec<_> = matching.map(|(_, rest)| rest).collect();
        if inner.iter().any(|rest| rest.is_empty()) {
            has_changed = true;
            continue;
        }
        let redacted = without(value, &inner);
        has_changed |= redacted.is_some();
        kept.extend((!kept.is_empty()).then_some(","));
        kept.extend(key.into_iter().flat_map(|key| [key.text(), ":"]));
        kept.push_str(redacted.as_deref().unwrap_or(value.text()));
    }
    has_changed.then(|| {
        if json.json_type() == JsonType::Array {
            format!("[{kept}]")
        } else {
            format!("{{{kept}}}")
        }
    })
}
