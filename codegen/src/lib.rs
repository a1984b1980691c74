//! Turns a toolroute catalog into Rust, from a build script.
//!
//! ```no_run
//! // In `main` of build.rs:
//! toolroute_codegen::build("catalog.yaml");
//! ```
//!
//! The crate that holds the handlers then includes the result with
//! `toolroute::catalog!`. This crate is a build dependency only: no server
//! links it.

// All but `build` is private, though `__private` lets the command reach it.
#![allow(missing_docs)]

mod cargo;
mod check;
mod checked;
mod diagnostic;
mod emit;
mod fences;
mod graph;
mod include;
mod load;
mod names;
mod output;
mod shapes;
mod written;
mod yaml;

pub use cargo::build;

/// For the `toolroute` command and this workspace's tests. No stable API.
#[doc(hidden)]
pub mod __private {
    pub use crate::check::suspicion::looks_like_ceremony;
    pub use crate::checked::{Catalog, Mount, Operation, Target};
    pub use crate::diagnostic::{Diagnostic, Level, Report, Span};
    #[cfg(feature = "openapi")]
    pub use crate::emit::openapi::{OPENAPI_MARK, openapi};
    pub use crate::emit::{ContextCost, review, rust, tools_json};
    pub use crate::fences::Fences;
    pub use crate::load::{
        Loaded, MAX_CATALOG_BYTES, beside, load, load_text, load_with, read_text,
    };
    pub use crate::output::{is_current, write_if_changed};
    #[cfg(feature = "editor-schema")]
    pub use crate::written::editor_schema;

    pub mod yaml {
        pub use crate::yaml::*;
    }
}
