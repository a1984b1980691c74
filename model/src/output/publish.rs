//! A tool's `outputSchema`.
//!
//! Official clients throw when a result breaks this schema, and by then a write has run. So it
//! states only names, types and descriptions, which are all that shaping guarantees.

use indexmap::IndexMap;

use crate::json::{ObjectWriter, quote};
use crate::schema::{Kind, Schema, Types};

/// The member of a structured result that holds the note.
pub const NOTE: &str = "_note";

/// The member of a structured result that holds a body which need not be an object.
pub const WRAPPER: &str = "result";

/// Whether the body goes under [`WRAPPER`], because clients want an object at the root.
pub fn is_wrapped(types: &Types, output: &Schema) -> bool {
    !output.resolve(types).describes_members() || output.is_nullable(types)
}

pub fn output_schema(types: &Types, output: &Schema) -> String {
    let mut publisher = LoosePublisher {
        types,
        shared: IndexMap::new(),
    };
    let mut root = ObjectWriter::default();
    root.member("type", r#""object""#);
    let mut properties = ObjectWriter::default();
    match is_wrapped(types, output) {
        true => properties.member(WRAPPER, &publisher.schema(output)),
        false => properties = publisher.members(output.resolve(types), &mut root),
    }
    properties.member(
        NOTE,
        r#"{"type":"object","description":"What else you must know about this result."}"#,
    );
    root.member("properties", &properties.finish());
    let (mut definitions, mut written) = (ObjectWriter::default(), 0);
    while let Some((&name, &schema)) = publisher.shared.get_index(written) {
        definitions.member(name, &publisher.schema(schema));
        written += 1;
    }
    if written > 0 {
        root.member("$defs", &definitions.finish());
    }
    root.finish()
}

struct LoosePublisher<'a> {
    types: &'a Types,
    shared: IndexMap<&'a str, &'a Schema>,
}

impl<'a> LoosePublisher<'a> {
    fn schema(&mut self, written: &'a Schema) -> String {
        let (mut schema, mut nullable, mut description) =
            (written, written.nullable, written.description.as_ref());
        while let Some(target) = schema.target(self.types).filter(|target| !target.shared) {
            schema = target;
            nullable |= target.nullable;
            description = description.or(target.description.as_ref());
        }
        let mut object = ObjectWriter::default();
        let mut alternatives: Vec<_> = (schema.branches().iter())
            .map(|branch| self.schema(branch))
            .collect();
        match &schema.kind {
            Kind::Named(name) => {
                self.shared.extend(
                    schema
                        .target(self.types)
                        .map(|target| (name.as_str(), target)),
                );
                let reference = quote(&format!("#/$defs/{name}"));
                match nullable {
                    true => alternatives.push(format!(r#"{{"$ref":{reference}}}"#)),
                    false => object.member("$ref", &reference),
                }
            }
            _ if !alternatives.is_empty() => {}
            Kind::Any => {}
            kind => {
                let word = quote(if *kind == Kind::Bytes {
                    "string"
                } else {
                    kind.as_str()
                });
                object.member(
                    "type",
                    &if nullable {
                        format!(r#"[{word},"null"]"#)
                    } else {
                        word
                    },
                );
                if *kind == Kind::Array {
                    object.member("items", &self.schema(schema.item_schema()));
                }
                if schema.describes_members() {
                    let properties = self.members(schema, &mut object);
                    object.member("properties", &properties.finish());
                }
            }
        }
        if !alternatives.is_empty() {
            alternatives.extend(nullable.then(|| r#"{"type":"null"}"#.to_owned()));
            object.member("anyOf", &format!("[{}]", alternatives.join(",")));
        }
        let request = written
            .on_request
            .then_some("Shown only if `include` names it.");
        let sentences: Vec<_> = description
            .map(String::as_str)
            .into_iter()
            .chain(request)
            .collect();
        if !sentences.is_empty() {
            object.member("description", &quote(&sentences.join(" ")));
        }
        object.finish()
    }

    /// Writes an open object's `additionalProperties`, and gives its `properties`.
    fn members(&mut self, schema: &'a Schema, object: &mut ObjectWriter) -> ObjectWriter {
        if let Some(others) = &schema.additional_properties {
            object.member("additionalProperties", &self.schema(others));
        }
        let mut properties = ObjectWriter::default();
        for (name, property) in &schema.properties {
            properties.member(name, &self.schema(property));
        }
        properties
    }
}
