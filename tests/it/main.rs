//! Tests through compiled generated code, in one binary.

#[macro_use]
mod support;

mod answers;
mod endpoint;
mod generator;
mod handlers;
mod kit;
mod layout;
mod long;
mod manual;
mod outside_crate;
mod pressure;
mod trust;
