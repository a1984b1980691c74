//! What the generated `Call`, `Scope` and `dispatch` rest on.

use std::fmt;

use serde::de::Error;
use toolroute_model::words;

use crate::generated::operation::{Operation, Route};
use crate::generated::typed::{Cursor, decode_text};

/// The catalog's refusal to let a scope call an operation, as `deny CODE` or `only` states it.
///
/// The generated `catalog::dispatch` returns it in place of a [`Route`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Denial(&'static str);

impl Denial {
    /// The code that the caller is given, such as `workspace_key_required`.
    pub fn code(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the catalog denies this call: {}", self.0)
    }
}

impl std::error::Error for Denial {}

pub const fn deny(code: &'static str) -> Denial {
    Denial(code)
}

/// A generated `Scope`.
pub trait Caller: Send + Sync + 'static {
    /// The scope's position in the catalog, and its name.
    fn kind(&self) -> (usize, &'static str);

    /// The id with this name that the caller's key carries.
    fn id(&self, name: &str) -> Option<&str>;

    /// What the operation at this index of `OPERATIONS` does for this scope.
    fn route(&self, index: usize) -> Option<Result<Route, Denial>>;
}

pub fn find_id<'a>(wanted: &str, ids: &[(&str, &'a String)]) -> Option<&'a str> {
    ids.iter()
        .find(|(name, _)| *name == wanted)
        .map(|(_, id)| id.as_str())
}

/// Validates a call, and gives `build` its operation's index and its arguments.
pub fn parse_call<T>(
    operations: &[Operation],
    name: &str,
    arguments: &str,
    build: fn(usize, Cursor<'_>) -> T,
) -> serde_json::Result<T> {
    let mut operations = operations.iter().enumerate();
    let Some((index, operation)) = operations.find(|(_, own)| own.name() == name) else {
        let name = words::clip(name);
        return Err(Error::custom(format!(
            "`{name}` is not an operation of this catalog"
        )));
    };
    let shape = operation.0.locate(&[]);
    decode_text(shape, arguments.as_bytes(), |cursor| build(index, cursor)).map_err(Error::custom)
}

/// Indexing, which a crate that forbids `clippy::indexing_slicing` cannot do itself.
pub fn nth<T: Copy>(list: &[T], index: usize) -> T {
    list[index]
}
