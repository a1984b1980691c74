//! What the operations of a catalog share.

use std::sync::OnceLock;

use toolroute_model::definition::CatalogDefinition;
use toolroute_model::schema::{Kind, Schema};

use super::rust_type::RustType;

pub(super) const UNREADABLE: &str = "generated code was edited; generate it again";

pub struct Catalog {
    text: &'static str,
    definition: OnceLock<CatalogDefinition>,
    /// Sorted by name. They stand apart from the definition, so that nothing published can depend on them.
    rust_types: &'static [RustType],
}

impl Catalog {
    pub const fn new(text: &'static str, rust_types: &'static [RustType]) -> Self {
        Self {
            text,
            definition: OnceLock::new(),
            rust_types,
        }
    }

    pub(crate) fn definition(&self) -> &CatalogDefinition {
        self.definition
            .get_or_init(|| serde_json::from_str(self.text).expect(UNREADABLE))
    }

    pub(crate) fn has_rust_types(&self) -> bool {
        !self.rust_types.is_empty()
    }

    /// The `rust` type of the first named type that `schema` stands for and that has one.
    pub(crate) fn rust_type(&self, schema: &Schema) -> Option<&'static RustType> {
        let all = self.rust_types;
        schema.chain(&self.definition().types).find_map(|link| {
            let Kind::Named(name) = &link.kind else {
                return None;
            };
            all.get(all.binary_search_by(|own| own.name.cmp(name)).ok()?)
        })
    }
}
