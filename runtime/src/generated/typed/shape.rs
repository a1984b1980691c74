//! The schema of a generated type, and those of the values inside it.

use toolroute_model::schema::{Schema, Types};

/// A schema, in its catalog.
#[derive(Clone, Copy)]
pub struct Shape {
    pub(super) types: &'static Types,
    pub(super) schema: &'static Schema,
    is_inside_private: bool,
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

    pub(super) fn inner(self, schema: &'static Schema) -> Self {
        Self {
            schema,
            is_inside_private: self.is_private(),
            ..self
        }
    }

    pub(super) fn resolved(self) -> &'static Schema {
        self.schema.resolve(self.types)
    }

    pub(super) fn is_private(self) -> bool {
        self.is_inside_private || self.schema.is_private(self.types)
    }

    pub(super) fn properties(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.resolved()
            .properties
            .iter()
            .map(move |(name, property)| (name.as_str(), self.inner(property)))
    }

    pub(super) fn items(self) -> Self {
        self.inner(self.resolved().item_schema())
    }

    pub(super) fn map_values(self) -> Self {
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
