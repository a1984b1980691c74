//! The keywords of a request that the import understands. Any other makes a
//! note, so that a tool is never called exact while something was passed over.

use toolroute_codegen::__private::yaml::{Node, Value};
use toolroute_model::words;

use super::endpoints::METHODS;
use super::node::Lookup;
use super::notes::Notes;

/// The objects of OpenAPI that describe a request.
#[derive(Clone, Copy)]
pub enum Object {
    PathItem,
    Operation,
    Parameter,
    RequestBody,
    MediaType,
    Schema,
}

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
pub fn note_unknown(object: Object, node: &Node, at: &str, notes: &mut Notes) {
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
        if !is_harmless && !is_understood(object, key, value) {
            let key = words::clip(key);
            notes.loosen(
                at,
                format!("this `{key}` is not understood, so it is not enforced"),
            );
        }
    }
}

fn is_among(key: &str, words: &str) -> bool {
    words.split(' ').any(|word| word == key)
}

fn is_mapping(node: &Node) -> bool {
    matches!(node.value, Value::Mapping(_))
}

fn is_understood(object: Object, key: &str, value: &Node) -> bool {
    let is_list = matches!(value.value, Value::Sequence(_));
    let is_flag = value.flag().is_some();
    match (object, key) {
        (_, "$ref") => value.text().is_some(),
        (Object::PathItem | Object::Operation, "parameters" | "servers") => is_list,
        (Object::PathItem, _) => {
            key == "additionalOperations" || METHODS.iter().any(|own| own.eq_ignore_ascii_case(key))
        }
        (Object::Operation, _) => is_among(
            key,
            "operationId tags requestBody responses callbacks security",
        ),
        (Object::Parameter | Object::RequestBody, "required") => is_flag,
        (Object::Parameter | Object::RequestBody, "content") => is_mapping(value),
        (Object::Parameter, "explode") => is_flag,
        (Object::Parameter, _) => {
            is_among(key, "name in schema style allowEmptyValue allowReserved")
        }
        (Object::RequestBody, _) => false,
        (Object::MediaType, "encoding") => is_mapping(value),
        (Object::MediaType, _) => key == "schema",
        (Object::Schema, "type") => {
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
        (Object::Schema, "required") => is_list || value.flag() == Some(false),
        (Object::Schema, "enum" | "allOf" | "oneOf" | "anyOf") => is_list,
        (Object::Schema, "properties") => is_mapping(value),
        (Object::Schema, "discriminator") => value.word("propertyName").is_some(),
        (Object::Schema, "pattern" | "format") => value.text().is_some(),
        (Object::Schema, "nullable" | "readOnly" | "uniqueItems") => is_flag,
        (Object::Schema, "exclusiveMinimum" | "exclusiveMaximum") => {
            is_flag || value.number().is_some()
        }
        (
            Object::Schema,
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties",
        ) => value.count().is_some(),
        (Object::Schema, _) => is_among(key, OF_SCHEMAS),
    }
}
