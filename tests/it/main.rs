//! Tests through compiled generated code, in one binary.

#[macro_use]
mod support;

mod authorization;
mod checked_in;
mod conformance;
mod guard;
mod json_schema_suite;
mod kit;
mod language;
mod limits;
mod load;
mod logs;
mod official_schemas;
mod outside_crate;
mod properties;
mod protocol;
mod released;
mod results;
mod rmcp;
mod views;
mod wire;
