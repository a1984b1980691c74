//! The runtime's integration tests.

mod client;
mod report;
