//! `Debug` for generated types, which hides their private values.

use std::fmt;

use super::shape::Shape;
use super::value::Value;

struct Hidden;

impl fmt::Debug for Hidden {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(toolroute_model::mask::MASK)
    }
}

impl Shape {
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
}
