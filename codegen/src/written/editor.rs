//! The catalog format's JSON Schema, for editors.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::read::Vocabulary;
use super::{CatalogFile, Field, Keyword, Map, Spanned};

/// The schema as text. Draft 7 is the newest that every editor reads.
pub fn editor_schema() -> String {
    let mut schema = SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<CatalogFile>();
    schema.insert("title".into(), "toolroute catalog".into());
    let mut value = schema.to_value();
    value.sort_all_objects();
    format!("{value:#}\n")
}

/// Replaces the derived `required`, which takes every [`Field`] for required.
pub struct Requires(pub &'static [&'static str]);

impl schemars::transform::Transform for Requires {
    fn transform(&mut self, schema: &mut Schema) {
        schema.remove("required");
        if !self.0.is_empty() {
            schema.insert("required".into(), self.0.into());
        }
    }
}

macro_rules! inline_schema {
    (impl[$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(impl[T: JsonSchema] Field<T>, |generator| generator.subschema_for::<T>());
inline_schema!(impl[T: JsonSchema] Spanned<T>, |generator| generator.subschema_for::<T>());
inline_schema!(impl[T: JsonSchema] Map<T>, |generator| {
    json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
});
inline_schema!(impl[T: Vocabulary] Keyword<T>, |_| json_schema!({ "enum": T::WORDS }));
inline_schema!(impl[] super::Verbatim, |_| json_schema!({}));
inline_schema!(impl[] super::Bound, |_| json_schema!({ "type": "number" }));
