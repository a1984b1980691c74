//! The test kit that users run on their own APIs.

pub mod broken_apis;
pub mod real_apis;
