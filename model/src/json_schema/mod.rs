//! JSON Schema as a catalog's schemas, from an OpenAPI file or from a type's `JsonSchema`.
//!
//! A result may admit more than its source, and then a loss is noted. It never
//! admits less, except that an object with `properties` is closed.

mod annotations;
mod containers;
mod convert;
mod converter;
mod discriminator;
mod document;
pub mod keywords;
mod lookup;
mod named;
pub mod names;
mod notes;
mod parts;
mod scalars;
mod settle;
mod type_names;
mod unions;

pub use converter::Converter;
pub use document::{Document, Files, is_reference, split};
pub use lookup::Lookup;
pub use notes::{Notes, remark};
pub use parts::{near_members, stated_or_implied_types};
pub use scalars::is_file;
