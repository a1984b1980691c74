//! Arguments to a REST request, and back.

pub(crate) mod body;
pub(crate) mod input;
mod multipart;
mod pairs;
pub(crate) mod path;
pub(crate) mod read;
mod read_pairs;
mod reader;
pub(crate) mod rejection;
mod sent;
// Public only through `__private`.
#[allow(missing_docs)]
pub(crate) mod serve;
mod text;
mod unsent;
mod wire_names;
pub(crate) mod write;
