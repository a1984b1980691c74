//! Generated structs to and from JSON, led by their schema.
//!
//! A value is validated as text first, and only then decoded. So decoding
//! cannot fail, `Deserialize` and `Input` judge as a tool call does, and a
//! struct needs no code but a list of its fields.

mod builtin;
mod cursor;
mod debug;
mod decode;
pub(crate) mod described;
mod encode;
mod encoded;
mod macros;
pub(super) mod shape;
pub(super) mod value;

pub use cursor::Cursor;
pub(crate) use cursor::Validated;
pub use decode::{deserialize, parse_call};
pub use described::{Described, Description};
pub use encode::serialize;
pub use encoded::Encoded;
pub use shape::Shape;
pub use value::Value;
