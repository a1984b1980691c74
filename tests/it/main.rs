//! Tests through compiled generated code, in one binary.

#[macro_use]
mod support;

mod approval;
mod authenticate;
mod authorization;
mod budget;
mod checked_in;
mod conformance;
mod costly;
mod defaults;
mod guard;
mod handler_reads;
mod handlers;
mod json_parser;
mod json_schema_suite;
mod kit;
mod kit_on_real_apis;
mod language;
mod layout;
mod limits;
mod load;
mod logs;
mod losses;
mod model_clients;
mod notes;
mod oauth;
mod official_schemas;
mod output;
mod outside_crate;
mod portable_patterns;
mod properties;
mod protocol;
mod replays;
mod results;
mod rmcp;
mod round_trip;
mod search;
mod shaping;
mod verified_once;
mod views;
mod wire;
