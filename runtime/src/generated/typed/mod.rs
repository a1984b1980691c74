//! Generated structs to and from JSON, led by their schema.
//!
//! A value is validated as text first, and only then decoded. So decoding
//! cannot fail, `Deserialize` and `Input` judge as a tool call does, and a
//! struct needs no code but a list of its fields.

mod builtin;
mod decode;
mod encode;
mod macros;

use std::fmt;

pub use decode::{Cursor, decode, deserialize, parse_call};
pub use encode::{Encoded, serialize};
use toolroute_model::schema::{Schema, Types};

pub trait Value: fmt::Debug {
    fn decode(cursor: Cursor<'_>) -> Self
    where
        Self: Sized;

    fn encode(&self, shape: Shape) -> Encoded<'_>;
}

/// A schema, in its catalog.
#[derive(Clone, Copy)]
pub struct Shape {
    types: &'static Types,
    schema: &'static Schema,
    is_inside_private: bool,
}

struct Hidden;

impl fmt::Debug for Hidden {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(toolroute_model::mask::MASK)
    }
}

impl Shape {
    pub(crate) fn new(types: &'static Types, schema: &'static Schema) -> Self {
        Self {
            types,
            schema,
            is_inside_private: false,
        }
    }

    pub(crate) fn descend(self, steps: &[usize]) -> Option<Self> {
        steps.iter().try_fold(self, |shape, &step| {
            shape
                .schema
                .children()
                .nth(step)
                .map(|child| shape.inner(child))
        })
    }

    fn inner(self, schema: &'static Schema) -> Self {
        Self {
            schema,
            is_inside_private: self.is_private(),
            ..self
        }
    }

    fn resolved(self) -> &'static Schema {
        self.schema.resolve(self.types)
    }

    fn is_private(self) -> bool {
        self.is_inside_private || self.schema.is_private(self.types)
    }

    fn properties(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.resolved()
            .properties
            .iter()
            .map(move |(name, property)| (name.as_str(), self.inner(property)))
    }

    fn items(self) -> Self {
        self.inner(self.resolved().item_schema())
    }

    fn map_values(self) -> Self {
        self.inner(
            self.resolved()
                .additional_properties
                .as_deref()
                .unwrap_or(Schema::any()),
        )
    }

    pub fn branch(self, index: usize) -> Self {
        self.inner(
            self.resolved()
                .branches()
                .get(index)
                .unwrap_or(Schema::any()),
        )
    }

    /// `value`, unless it is private or is a collection of private values.
    /// A struct or an enum inside it hides its own parts.
    fn shown(self, value: &dyn fmt::Debug) -> &dyn fmt::Debug {
        let elements = |shape: &Self| {
            let schema = shape.resolved();
            let map_values = schema
                .additional_properties
                .as_deref()
                .filter(|_| schema.properties.is_empty());
            schema
                .items
                .as_deref()
                .or(map_values)
                .map(|inner| shape.inner(inner))
        };
        // An array may hold itself, so the walk needs an end.
        let mut levels = std::iter::successors(Some(self), elements)
            .take(toolroute_model::validate::MAX_NESTING);
        if levels.any(Self::is_private) {
            &Hidden
        } else {
            value
        }
    }

    /// `Debug` for a struct. A name past the properties is that of an open object's map.
    pub fn debug_record(
        self,
        formatter: &mut fmt::Formatter<'_>,
        names: &[&str],
        values: &[&dyn Value],
    ) -> fmt::Result {
        let (name, fields) = names.split_first().unwrap_or((&"", &[]));
        let mut record = formatter.debug_struct(name);
        let shapes = self
            .properties()
            .map(|(_, shape)| shape)
            .chain([self.map_values()]);
        for ((field, value), shape) in fields.iter().zip(values).zip(shapes) {
            record.field(field.trim_start_matches("r#"), shape.shown(*value));
        }
        record.finish()
    }

    /// `Debug` for a variant or a newtype.
    pub fn debug_tuple(
        self,
        formatter: &mut fmt::Formatter<'_>,
        name: &str,
        values: &[&dyn Value],
    ) -> fmt::Result {
        if self.is_private() {
            return fmt::Debug::fmt(&Hidden, formatter);
        }
        let mut tuple = formatter.debug_tuple(name);
        for value in values {
            tuple.field(self.shown(*value));
        }
        tuple.finish()
    }

    /// The text of a string `enum`'s value.
    pub fn choice(self, index: usize) -> std::borrow::Cow<'static, str> {
        self.resolved()
            .values
            .get(index)
            .and_then(|value| value.json().as_str())
            .unwrap_or_default()
    }

    /// The published schema, with its `$defs` handed to the generator.
    #[cfg(feature = "schemars")]
    pub fn json_schema(self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let folder = generator
            .settings()
            .definitions_path
            .trim_matches(['#', '/'])
            .to_owned();
        let own = Schema {
            nullable: false,
            default: None,
            ..self.schema.clone()
        };
        let text = toolroute_model::publish::schema(self.types, &own).replace(
            r##""$ref":"#/$defs/"##,
            &format!(r##""$ref":"#/{folder}/"##),
        );
        let mut schema: schemars::Schema = serde_json::from_str(&text).unwrap_or_default();
        if let Some(serde_json::Value::Object(definitions)) = schema.remove("$defs") {
            generator.definitions_mut().extend(definitions);
        }
        schema
    }
}
