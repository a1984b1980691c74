//! Compiles the awkward corpus in edition 2024, and runs the docs' examples.
//!
//! The corpus is in a library, so that rustdoc would run any description that became a doctest.

#![deny(warnings)]

#[allow(missing_docs)]
pub mod corpus {
    include!("hostile.rs");
    include!(concat!(env!("OUT_DIR"), "/awkward.rs"));
}

pub mod several_crates;

#[cfg(doctest)]
mod pages;
