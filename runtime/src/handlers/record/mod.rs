//! What `#[handler]` and `mounted!` record about a handler, at compile time.

pub(crate) mod extractors;
pub(crate) mod handler;
pub(crate) mod input_route;
pub(crate) mod parameter;
