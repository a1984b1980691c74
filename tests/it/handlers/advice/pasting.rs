//! Pastes the lines of a piece of advice into a catalog, where its words say.

use serde_json::Value;

use super::Advice;
use crate::handlers::recheck::{Case, parse};

/// Whether the advice has lines for the catalog.
pub(super) fn paste(case: &mut Case, advice: &Advice) -> bool {
    let (words, lines) = (advice.words.as_str(), advice.lines.as_str());
    let last_name = words.rsplit('`').nth(1).unwrap_or_default();
    if words.starts_with("paste the block") {
        let draft = parse(case.check().unwrap_err().draft().unwrap());
        merge(&mut case.catalog, draft);
    } else if words.ends_with("` to the operation") {
        merge(
            case.operation(),
            parse(&last_name.replace("REASON", "Middleware reads it.")),
        );
    } else if words.ends_with("write in the operation:") {
        remove_what_is_named(case, words);
        merge(case.operation(), parse(lines));
    } else if words.ends_with("under `input`:") {
        remove_what_is_named(case, words);
        replace_entries(&mut case.operation()["input"], lines);
    } else if words.ends_with(&format!("under the `properties` of `{last_name}`:")) {
        // A member has no `wire`, so its entry takes the place of the one that the finding is about.
        if !words.starts_with("add") {
            remove(case, &advice.about);
        }
        replace_entries(&mut schema_at(case, last_name)["properties"], lines);
    } else if words.ends_with(&format!(" in `{last_name}`:")) {
        replace_entries(schema_at(case, last_name), lines);
    } else if lines.starts_with("enum: ") {
        replace_entries(schema_at(case, &advice.about), lines);
    } else {
        return false;
    }
    true
}

/// Applies a JSON merge patch.
pub(super) fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                match value {
                    Value::Null => drop(target.remove(&key)),
                    value => merge(target.entry(key).or_insert(Value::Null), value),
                }
            }
        }
        (target, patch) => *target = patch,
    }
}

fn replace_entries(target: &mut Value, lines: &str) {
    for (key, value) in parse(lines).as_object().unwrap() {
        target[key] = value.clone();
    }
}

fn remove_what_is_named(case: &mut Case, words: &str) {
    match words
        .split_once("remove `")
        .and_then(|(_, rest)| rest.split('`').next())
    {
        Some(key @ "content_type") => drop(case.operation().as_object_mut().unwrap().remove(key)),
        Some(path) => remove(case, path),
        None => {}
    }
}

fn remove(case: &mut Case, path: &str) {
    let (entries, name) = match path.rsplit_once('.') {
        Some((object, name)) => (&mut schema_at(case, object)["properties"], name),
        None => (&mut case.operation()["input"], path),
    };
    entries.as_object_mut().unwrap().remove(name).unwrap();
}

/// The schema of the argument or member at `path`, as in `lines[].price`.
fn schema_at<'a>(case: &'a mut Case, path: &str) -> &'a mut Value {
    let path = path.replace("[]", ".[]");
    let mut steps = path.split('.');
    let argument = &mut case.operation()["input"][steps.next().unwrap()];
    steps.fold(argument, |schema, step| match step {
        "[]" => &mut schema["items"],
        name => {
            let has_it = |branch: &Value| branch["properties"].get(name).is_some();
            let branches = schema["oneOf"].as_array().into_iter().flatten();
            match branches.into_iter().position(has_it) {
                Some(index) => &mut schema["oneOf"][index]["properties"][name],
                None => &mut schema["properties"][name],
            }
        }
    })
}
