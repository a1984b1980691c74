//! The awkward corpus in edition 2021. A warning here fails the build.

#![deny(warnings)]
#![allow(missing_docs)]

include!("../../src/hostile.rs");
include!(concat!(env!("OUT_DIR"), "/awkward.rs"));
