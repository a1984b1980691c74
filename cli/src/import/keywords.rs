//! The keywords of a request that the import understands. Any other makes a
//! note, so that a tool is never called exact while something was passed over.

use toolroute_codegen::__private::yaml::{Node, Value};
use toolroute_model::json_schema::keywords::{is_among, is_mapping, note_unknown_by};
use toolroute_model::json_schema::{Lookup, Notes};

use super::endpoints::METHODS;

/// The objects of OpenAPI that describe a request.
#[derive(Clone, Copy)]
pub enum Object {
    PathItem,
    Operation,
    Parameter,
    RequestBody,
    MediaType,
}

/// Notes each keyword of `node` that is unknown, or whose value has a form that is not read.
pub fn note_unknown(object: Object, node: &Node, at: &str, notes: &mut Notes) {
    note_unknown_by(
        |key, value| is_understood(object, key, value),
        node,
        at,
        notes,
    );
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
    }
}
