//! A catalog at run time: JSON text, which is read the first time that it is needed.
//!
//! As text, an operation costs rustc one literal. Every operation shares the
//! code that validates and maps it.

mod entry;
mod rust_type;
mod shape;
mod shared;

pub(crate) use entry::Mapping;
pub use entry::{Entry, NthRoute};
pub use rust_type::RustType;
pub(crate) use rust_type::{OwnValue, Refusal};
pub use shape::Shape;
pub use shared::Catalog;
