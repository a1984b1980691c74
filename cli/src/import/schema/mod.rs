//! OpenAPI's schemas as a catalog's.
//!
//! A result may admit more than its source, and then a loss is noted. It never
//! admits less, except that an object with `properties` is closed.

mod annotations;
mod containers;
mod convert;
mod converter;
mod discriminator;
mod named;
mod parts;
mod scalars;
mod settle;
mod type_names;
mod unions;

pub use converter::Converter;
pub use named::references;
pub use parts::stated_or_implied_types;
