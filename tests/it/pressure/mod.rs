//! Limits, load, and calls that could cost far more than their size.

pub mod costly;
pub mod limits;
pub mod load;
