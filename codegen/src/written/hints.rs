//! The fixes for keys that are unknown or missing, and for unknown words.

use toolroute_model::words;

use crate::yaml::Node;

pub fn unknown_key(word: &str, value: &Node, meant: Option<&str>, known: &[&str]) -> String {
    let is_schema = known.contains(&"oneOf");
    if is_schema && let Some(keyword) = keyword_for_comparison(word) {
        return format!("the catalog uses JSON Schema's keywords, so write {keyword}");
    }
    let advice = match word {
        "required" if is_schema => {
            "a property is required unless it has `optional: true` or a `default`"
        }
        "$ref" if is_schema => "name the schema under `types`, and write its name as the `type`",
        "allOf" if is_schema => {
            "write one object with all the properties; a YAML merge key can share them"
        }
        "title" | "deprecated" | "$comment" if is_schema => "say it in `description`",
        "not"
        | "if"
        | "then"
        | "else"
        | "contains"
        | "prefixItems"
        | "patternProperties"
        | "propertyNames"
        | "dependentRequired"
        | "unevaluatedProperties"
        | "discriminator"
        | "readOnly"
        | "writeOnly"
            if is_schema =>
        {
            "toolroute publishes only what it enforces; state the rule in `description`, and check it in the handler"
        }
        "method" | "path" | "url" | "route" if known.contains(&"rest") => {
            "write the route as `rest: METHOD /path`"
        }
        "parameters" | "arguments" | "params" | "properties" if known.contains(&"input") => {
            "arguments go under `input`"
        }
        "openapi" | "swagger" => {
            "this is an OpenAPI file; `toolroute import` turns it into a catalog"
        }
        "tools" if known.contains(&"operations") => "tools go under `operations`",
        _ if word.contains(':') => "put a space after the colon",
        _ => match meant {
            Some(key) => return format!("did you mean `{key}`?"),
            None if value.is_null() => {
                "inside `{ }` a comma ends the text before it; put that text in quotes"
            }
            None if is_schema => {
                "an object's properties go under `properties`; `toolroute schema` lists every key"
            }
            None => {
                let every_key = known.iter().map(|key| format!("`{key}`")).collect();
                return format!("the keys are {}", words::join(every_key, "and"));
            }
        },
    };
    advice.to_owned()
}

/// The keyword for a comparison as query languages and validation libraries spell it.
fn keyword_for_comparison(word: &str) -> Option<&'static str> {
    let word = word.replace(['$', '_', '-'], "").to_ascii_lowercase();
    Some(match word.as_str() {
        "gt" | ">" | "greaterthan" | "morethan" | "above" | "over" => "`exclusiveMinimum`",
        "gte" | "ge" | ">=" | "atleast" => "`minimum`",
        "lt" | "<" | "lessthan" | "below" | "under" => "`exclusiveMaximum`",
        "lte" | "le" | "<=" | "atmost" => "`maximum`",
        "min" => "`minimum`, `minLength` or `minItems`",
        "max" => "`maximum`, `maxLength` or `maxItems`",
        "between" | "range" => "`minimum` and `maximum`",
        "eq" | "=" | "==" | "equal" | "equals" | "is" => "`const`",
        "ne" | "neq" | "!=" | "nin" | "notin" => "`enum`, with the values that do fit",
        "regex" | "matches" => "`pattern`",
        _ => return None,
    })
}

/// The fix for an unknown value of `key`, where a list of its words would not be the whole truth.
pub fn unknown_word(key: &str) -> Option<&'static str> {
    (key == "approval").then_some(
        "use `none` or `required`; to make only some calls wait, write `approval: { when: { amount: { minimum: 100 } } }`",
    )
}

pub fn missing_key(key: &str) -> &'static str {
    match key {
        "version" => "add `version: 1`",
        "name" => "add `name: my_api`, the name that `toolroute::catalog!` includes",
        "operations" => "add `operations:`, and the tools under it",
        "description" => "add `description:`, which is what a model chooses the tool by",
        "sensitivity" => "add `sensitivity: read`, `write` or `destructive`",
        "rest" => "add `rest: METHOD /path`, the route that serves it",
        "reason" => "add `reason:`, which tells a reviewer why no agent may call these routes",
        "when" => "add `when: { amount: { minimum: 100 } }`, or write `approval: required`",
        "arguments" => "add `arguments: [one, two]`, those that say what the call does",
        "within" => "add `within: 10m`, the time for which a duplicate is refused",
        _ => "add `routes:`, with a `- METHOD /path` line for each",
    }
}
