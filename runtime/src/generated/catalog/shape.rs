//! The schema of a generated type, and those of the values inside it.

use toolroute_model::json::Literal;
use toolroute_model::schema::{Schema, Types};

use super::rust_type::RustType;
use super::shared::{Catalog, UNREADABLE};

/// A schema, in its catalog.
#[derive(Clone, Copy)]
pub struct Shape {
    catalog: &'static Catalog,
    pub(crate) types: &'static Types,
    pub(crate) schema: &'static Schema,
    is_inside_private: bool,
}

impl Shape {
    pub(crate) fn new(catalog: &'static Catalog, schema: &'static Schema) -> Self {
        Self {
            catalog,
            types: &catalog.definition().types,
            schema,
            is_inside_private: false,
        }
    }

    /// The schema that `steps` reach from the named type.
    pub fn of_type(catalog: &'static Catalog, name: &str, steps: &[usize]) -> Self {
        let schema = catalog.definition().types.get(name).expect(UNREADABLE);
        Self::new(catalog, schema).descend(steps)
    }

    pub(crate) fn descend(self, steps: &[usize]) -> Self {
        steps.iter().fold(self, |shape, &step| {
            shape.inner(shape.schema.children().nth(step).expect(UNREADABLE))
        })
    }

    /// Whether the catalog has any `rust` type.
    pub(crate) fn has_rust_types(self) -> bool {
        self.catalog.has_rust_types()
    }

    pub(crate) fn rust_type(self) -> Option<&'static RustType> {
        self.catalog.rust_type(self.schema)
    }

    /// Whether a struct has no field for this property, since it has only one value.
    pub(crate) fn is_implied(self) -> bool {
        self.schema.implied(self.types).is_some()
    }

    pub(crate) fn inner(self, schema: &'static Schema) -> Self {
        Self {
            schema,
            is_inside_private: self.is_private(),
            ..self
        }
    }

    pub(crate) fn resolved(self) -> &'static Schema {
        self.schema.resolve(self.types)
    }

    pub(crate) fn is_private(self) -> bool {
        self.is_inside_private || self.schema.is_private(self.types)
    }

    pub(crate) fn properties(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.resolved()
            .properties
            .iter()
            .map(move |(name, property)| (name.as_str(), self.inner(property)))
    }

    pub(crate) fn items(self) -> Self {
        self.inner(self.resolved().item_schema())
    }

    pub(crate) fn map_values(self) -> Self {
        self.inner(
            self.resolved()
                .additional_properties
                .as_deref()
                .unwrap_or(Schema::any()),
        )
    }

    pub(crate) fn branch(self, index: usize) -> Self {
        self.inner(
            self.resolved()
                .branches()
                .get(index)
                .unwrap_or(Schema::any()),
        )
    }

    /// The schema of an enum's variant. That of a value of `enum` is the whole one.
    pub(crate) fn variant(self, index: usize) -> Self {
        match self.resolved().branches() {
            [] => self,
            _ => self.branch(index),
        }
    }

    /// The one value that an enum's variant stands for.
    pub(crate) fn value_of(self, variant: usize) -> Option<&'static Literal> {
        let schema = self.resolved();
        match schema.branches() {
            [] => schema.values.get(variant),
            branches => branches.get(variant)?.listed().first(),
        }
    }

    /// The text of a variant of an enum of strings.
    pub fn text_of(self, variant: usize) -> std::borrow::Cow<'static, str> {
        (self.value_of(variant))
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
        let bare = Schema {
            nullable: false,
            default: None,
            ..self.schema.clone()
        };
        let text = toolroute_model::publish::schema(self.types, &bare).replace(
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
