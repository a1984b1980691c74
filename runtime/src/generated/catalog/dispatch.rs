//! What the generated dispatch answers: a route, or a denial.

use std::fmt;

use crate::generated::operation::Route;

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

/// Indexing, which a crate that forbids `clippy::indexing_slicing` cannot do itself.
pub fn nth<T: Copy>(list: &[T], index: usize) -> T {
    list[index]
}
