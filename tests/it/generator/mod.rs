//! What a catalog becomes: its types, its schemas, its requests and its router.

pub mod checked_in;
pub mod handler_reads;
pub mod json_schema_suite;
pub mod language;
pub mod own_types;
pub mod portable_patterns;
pub mod properties;
pub mod round_trip;
pub mod scopes;
pub mod several_crates;
pub mod wire;
