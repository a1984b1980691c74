//! What generated code uses: the catalog's entries, typed values, and the routes' handlers.

// This, `dispatch`, `serving` and `typed` are public only through `__private`, but for `Denial`.
#[allow(missing_docs)]
pub(crate) mod catalog;
#[allow(missing_docs)]
pub(crate) mod dispatch;
pub(crate) mod maybe;
pub(crate) mod operation;
#[allow(missing_docs)]
pub(crate) mod serving;
#[allow(missing_docs)]
pub(crate) mod typed;
