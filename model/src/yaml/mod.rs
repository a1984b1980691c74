//! Writes a catalog's text: for the import, and for the handler check's advice.

mod schema;
mod value;

pub use schema::{properties, schema};
pub use value::{Keys, Yaml, escape_unprintable, prose, scalar};
