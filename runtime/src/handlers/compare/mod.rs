//! Compares one route of one operation with its handler, and words each finding.

mod advice;
mod answer;
mod arguments;
mod call;
mod draft;
mod extractor;
mod lost;
mod missing;
mod outline;
mod refused;
mod renamed;
mod report;
mod route;
mod rust_types;
mod unknown;
mod unread;
mod value;

pub(super) use draft::draft;
pub(super) use report::Verdict;
pub(super) use route::compare;
pub(super) use rust_types::Reported;
