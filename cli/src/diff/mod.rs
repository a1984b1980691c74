//! `toolroute diff`: what a change to a catalog does to callers, and to an agent's authority.

mod catalogs;
mod command;
mod finding;
mod git;
mod keywords;
mod new_texts;
mod output_pairs;
mod report;
mod results;
mod safeguards;
mod schemas;
mod tools;
mod unions;

pub use command::{Arguments, run};
pub use finding::{Change, Finding, Findings};
pub use schemas::Comparison;
