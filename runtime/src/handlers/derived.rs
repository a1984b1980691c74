//! The JSON Schema that a handler's type derives.

#[derive(Clone, Copy)]
pub struct DerivedSchema(
    #[cfg(feature = "schemars")] fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
);

#[cfg(feature = "schemars")]
impl DerivedSchema {
    pub(super) const fn of<T: schemars::JsonSchema>() -> Self {
        Self(schemars::SchemaGenerator::subschema_for::<T>)
    }
}
