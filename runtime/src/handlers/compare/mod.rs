//! Compares one route of one operation with its handler, and words each finding.

mod draft;
mod extractor;
mod outline;
mod refused;
mod report;
mod route;
mod unread;

pub(super) use report::Verdict;
pub(super) use route::compare;
