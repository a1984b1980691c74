//! The JSON Schema that a handler's type derives, read as a catalog's schema.

use std::collections::HashSet;

use toolroute_model::schema::{Schema, Types};

#[cfg(feature = "schemars")]
#[derive(Clone, Copy)]
pub struct DerivedSchema(fn(&mut schemars::SchemaGenerator) -> schemars::Schema);

/// Without the feature, no type has one.
#[cfg(not(feature = "schemars"))]
#[derive(Clone, Copy)]
pub enum DerivedSchema {}

#[cfg(feature = "schemars")]
impl DerivedSchema {
    pub(super) const fn of<T: schemars::JsonSchema>() -> Self {
        Self(schemars::SchemaGenerator::subschema_for::<T>)
    }
}

/// What the schemas are read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// An `input`.
    Input,
    /// An `output`, which leaves secrets out.
    Output,
    /// All that an answer has.
    Answer,
}

#[derive(Default)]
pub(super) struct Derived {
    /// In the order in which they were given.
    pub schemas: Vec<Schema>,
    pub types: Types,
    /// For each of `types`, what a reader of the catalog should know.
    pub comments: Vec<Vec<String>>,
}

#[cfg(not(feature = "schemars"))]
pub(super) fn read(_: &[DerivedSchema], _: Purpose, _: &HashSet<String>) -> Derived {
    Derived::default()
}

/// No type gets one of the names in `reserved`.
#[cfg(feature = "schemars")]
pub(super) fn read(
    roots: &[DerivedSchema],
    purpose: Purpose,
    reserved: &HashSet<String>,
) -> Derived {
    use toolroute_model::json_schema::{Converter, Document, Files, Lookup};

    let settings = schemars::generate::SchemaSettings::draft2020_12();
    let mut generator = match purpose {
        Purpose::Input => settings.for_deserialize().into_generator(),
        Purpose::Output | Purpose::Answer => settings.for_serialize().into_generator(),
    };
    let roots: Vec<_> = roots.iter().map(|root| root.0(&mut generator)).collect();
    let all = serde_json::json!({ "roots": roots, "$defs": generator.take_definitions(true) });
    let (root, files) = (tree(&all, &[]), Files::new());
    let document = Document::new(&root, &files, 0);
    let mut converter = Converter::new(&document, reserved);
    converter.is_response = purpose != Purpose::Input;
    converter.leaves_secrets_out = purpose == Purpose::Output;
    let schemas = root.list("roots").iter().map(|node| {
        converter.take_notes();
        converter.schema(Some(node), "")
    });
    Derived {
        schemas: schemas.collect(),
        comments: (converter.types.keys())
            .map(|name| converter.type_notes[name].comments())
            .collect(),
        types: converter.types,
    }
}

/// serde_json sorts an object's members. `required` keeps the order of a struct's fields, so those
/// that are named `first` come first.
#[cfg(feature = "schemars")]
fn tree(value: &serde_json::Value, first: &[serde_json::Value]) -> toolroute_model::tree::Node {
    use serde_json::Value as Json;
    use toolroute_model::tree::{Node, Span, Value};

    let node = |value| Node {
        span: Span::default(),
        value,
    };
    node(match value {
        Json::String(text) => Value::Quoted(text.as_str().into()),
        Json::Array(items) => Value::Sequence(items.iter().map(|item| tree(item, &[])).collect()),
        Json::Object(members) => {
            let required = members.get("required").and_then(Json::as_array);
            let mut members = Vec::from_iter(members);
            members.sort_by_cached_key(|(name, _)| {
                first
                    .iter()
                    .position(|own| own == *name)
                    .unwrap_or(usize::MAX)
            });
            let entry = |(name, value): (&String, &Json)| {
                let first = required.filter(|_| name == "properties");
                let value = tree(value, first.map_or(&[], Vec::as_slice));
                (node(Value::Quoted(name.as_str().into())), value)
            };
            Value::Mapping(members.into_iter().map(entry).collect())
        }
        scalar => Value::Plain(scalar.to_string().into()),
    })
}
