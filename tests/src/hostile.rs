// Names in a user's crate that generated code must not pick up.

pub struct String;
pub struct Option;
pub struct Result;
pub struct Vec;
pub mod core {}
pub mod serde {}
pub mod runtime {}

#[allow(unused_macros)]
macro_rules! stringify { () => {}; }
#[allow(unused_macros)]
macro_rules! vec { () => {}; }
#[allow(unused_macros)]
macro_rules! unreachable { () => {}; }
#[allow(unused_macros)]
macro_rules! matches { () => {}; }
