//! The handler check: what each operation sends and declares, against what its handler reads and answers.
//!
//! Awaiting `catalog::tools(…)` fails with every mismatch at once. Your types need no change, and no
//! handler or middleware runs. The same check is a test that needs no state:
//!
//! ```
//! # mod catalog {
//! #     pub fn check_handlers() -> Result<toolroute::handlers::Checked, toolroute::handlers::Mismatches> { todo!() }
//! # }
//! fn the_catalog_agrees_with_the_handlers() {
//!     catalog::check_handlers().unwrap();
//! }
//! ```
//!
//! The check knows `Json`, `Query`, `Path`, `Form` and [`Input`](crate::Input), and with the feature
//! `axum-extra` that crate's extractors too. [`ReadsLike`] teaches it one of your own, and
//! [`AnswersLike`] a response of your own. What it cannot judge is
//! [unchecked](Checked::unchecked), which is neither a failure nor a pass.

// Calls are built from the catalog (`samples`, `cases`) and mapped as real ones are (`request`).
// `decode` finds out what a type does with them, and `compare` turns that into findings.
mod cases;
pub(crate) mod check;
mod compare;
mod decode;
#[allow(missing_docs)]
pub(crate) mod derived;
mod findings;
mod members;
// Public only through `__private`, but for `AnswersLike` and `ReadsLike`.
#[allow(missing_docs)]
pub(crate) mod record;
pub(crate) mod request;
pub(crate) mod samples;

pub use findings::{Checked, Finding, Mismatches};
pub use record::answer::AnswersLike;
pub use record::extractors::ReadsLike;
