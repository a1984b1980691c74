//! `toolroute diff`: what a change to a catalog does to callers, and to an agent's authority.
//!
//! It fails closed. A rule calls a change harmless, or no change, only where it can show that.
//! Whatever else differs is `Effect::Review`.

mod annotations;
mod branches;
mod catalogs;
mod command;
mod finding;
mod git;
mod keys;
mod keywords;
mod listed;
mod lone_texts;
mod output_pairs;
mod outputs;
mod report;
mod requests;
mod safeguards;
mod schemas;
mod tools;
mod unions;

pub use command::{Arguments, run};
pub use finding::{Change, Finding, Findings};
pub use schemas::Comparison;
