//! The keywords of a schema that the reader understands. Any other makes a note, so that
//! nothing is passed over in silence.

use super::lookup::Lookup;
use super::notes::Notes;
use crate::tree::{Node, Value};
use crate::words;

/// These, and extensions, say nothing of what a request must be.
const ANNOTATIONS: &str = "title summary description deprecated example examples externalDocs";

/// The import reads these in any form, or knows that they constrain no request.
const OF_SCHEMAS: &str = "\
    const default minimum maximum multipleOf items prefixItems additionalProperties \
    patternProperties propertyNames unevaluatedProperties unevaluatedItems dependentRequired \
    dependentSchemas dependencies contains minContains maxContains contentEncoding \
    contentMediaType not if then else $dynamicRef \
    writeOnly xml $schema $id $anchor $dynamicAnchor $comment $defs definitions";

pub const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "array", "object", "null",
];

/// Notes each keyword of `node` that is unknown, or whose value has a form that is not read.
pub fn note_unknown_by(
    is_understood: impl Fn(&str, &Node) -> bool,
    node: &Node,
    at: &str,
    notes: &mut Notes,
) {
    if !is_mapping(node) && !node.is_null() && node.flag().is_none() {
        notes.loosen(
            at,
            format!(
                "{} stands where a mapping belongs, and is not enforced",
                node.noun()
            ),
        );
    }
    for (key, value) in node.entries() {
        let is_harmless = key.starts_with("x-") || is_among(key, ANNOTATIONS) || value.is_null();
        if !is_harmless && !is_understood(key, value) {
            let key = words::clip(key);
            notes.loosen(
                at,
                format!("this `{key}` is not understood, so it is not enforced"),
            );
        }
    }
}

pub fn is_among(key: &str, words: &str) -> bool {
    words.split(' ').any(|word| word == key)
}

pub fn is_mapping(node: &Node) -> bool {
    matches!(node.value, Value::Mapping(_))
}

/// The same for a schema.
pub fn note_unknown(schema: &Node, at: &str, notes: &mut Notes) {
    note_unknown_by(is_understood, schema, at, notes);
}

fn is_understood(key: &str, value: &Node) -> bool {
    let is_list = matches!(value.value, Value::Sequence(_));
    let is_flag = value.flag().is_some();
    match key {
        "$ref" => value.text().is_some(),
        "type" => {
            let is_type = |word: &str| {
                word == "file" || TYPES.iter().any(|own| own.eq_ignore_ascii_case(word))
            };
            let words = if is_list {
                value.items()
            } else {
                std::slice::from_ref(value)
            };
            words.iter().all(|word| word.text().is_some_and(is_type))
        }
        // JSON Schema's third draft had `required: true` on the property itself.
        "required" => is_list || value.flag() == Some(false),
        "enum" | "allOf" | "oneOf" | "anyOf" => is_list,
        "properties" => is_mapping(value),
        "discriminator" => value.word("propertyName").is_some(),
        "pattern" | "format" => value.text().is_some(),
        "nullable" | "readOnly" | "uniqueItems" => is_flag,
        "exclusiveMinimum" | "exclusiveMaximum" => is_flag || value.number().is_some(),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            value.count().is_some()
        }
        _ => is_among(key, OF_SCHEMAS),
    }
}
