//! Small pieces of JSON text, and of the names in it.

use std::collections::HashSet;

use indexmap::IndexSet;
use toolroute_model::json::ObjectWriter;

/// Each value is JSON text.
pub fn object(members: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let mut object = ObjectWriter::default();
    for (name, value) in members {
        object.member(name.as_ref(), &value);
    }
    object.finish()
}

pub fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

/// The schema that admits what any of `schemas` does.
pub fn any_of(schemas: impl IntoIterator<Item = String>) -> String {
    match IndexSet::<_>::from_iter(schemas) {
        distinct if distinct.len() == 1 => distinct.into_iter().collect(),
        distinct => object([("anyOf", array(distinct))]),
    }
}

/// `name`, with as many `_` after it as keep it apart from `taken`, to which it is added.
pub fn unused_name(mut name: String, taken: &mut HashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}
