//! What the ledger records, and the rules that need no database. Nothing here does any I/O.

pub(crate) mod action;
pub(crate) mod audit;
pub(crate) mod budget;
pub(crate) mod caller;
pub(crate) mod change;
pub(crate) mod digest;
pub(crate) mod effect;
pub(crate) mod entry;
pub(crate) mod finding;
pub(crate) mod json;
pub(crate) mod query;
pub(crate) mod response;
pub(crate) mod scrub;
pub(crate) mod state;
pub(crate) mod time;
pub(crate) mod words;
