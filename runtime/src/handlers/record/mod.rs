//! What `#[handler]`, `mounted!` and `served!` record about a handler, at compile time.

pub(crate) mod answer;
#[cfg(feature = "testing")]
pub(crate) mod entries;
pub(crate) mod extractors;
pub(crate) mod input_route;
pub(crate) mod inspect;
mod macros;
pub(crate) mod parameter;
pub(crate) mod signature;
pub(crate) mod table;
pub(crate) mod type_name;
