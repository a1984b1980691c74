//! Generated structs to and from JSON, led by their schema.
//!
//! A value is validated as text, and its `rust` types read their parts of it. Only then is it
//! decoded. So decoding cannot fail, `Deserialize` and `Input` judge as a tool call does, and a
//! struct needs no code but a list of its fields.

mod builtin;
mod cursor;
mod decode;
mod described;
mod macros;
mod own_values;
mod value;
mod view;

pub use cursor::Cursor;
pub use decode::deserialize;
pub(crate) use decode::{Validated, decode_text};
pub use described::{Described, Description};
pub(crate) use own_values::{OwnValues, tree};
pub use value::{Around, Own, Value, debug, serialize};
pub use view::View;
