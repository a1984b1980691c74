//! What generated code uses: the catalog's entries, typed values, and the routes' handlers.

// This, `serving` and `typed` are public only through `__private`.
#[allow(missing_docs)]
pub(crate) mod catalog;
pub(crate) mod maybe;
pub(crate) mod operation;
#[allow(missing_docs)]
pub(crate) mod serving;
#[allow(missing_docs)]
pub(crate) mod typed;
