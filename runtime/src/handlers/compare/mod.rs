//! Compares one route of one operation with its handler, and words each finding.

mod advice;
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
mod unread;
mod value;

pub(super) use report::Verdict;
pub(super) use route::compare;
