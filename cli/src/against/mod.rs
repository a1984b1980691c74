//! `toolroute check --against`: whether a specification admits every request that a catalog can send,
//! and still answers what each `output` declares.
//!
//! The specification is read as the import reads it, and compared as `diff` compares, with
//! the catalog as the old side. Only what refuses a request counts, so a catalog may be
//! narrower than the specification, and worded in any way.

mod answers;
mod body;
mod candidates;
mod fields;
mod routes;

pub use routes::{Verdict, compare};
