//! The ledger's tables, in SQLite or PostgreSQL.

mod batch;
mod database;
mod dialect;
mod draft;
mod effects;
mod entry;
mod line;
mod links;
mod locked;
mod migrations;
mod open;
mod pace;
mod queues;
mod response;
mod rows;
mod save;

pub(crate) use batch::Batches;
pub(crate) use database::{DEFAULT_MAX_WAIT, Database, Transaction, milliseconds};
pub(crate) use dialect::{Dialect, IS_UNSETTLED};
pub(crate) use draft::{Draft, NewOperation};
pub(crate) use effects::{Effect, Original, Precedent, refuses_duplicates};
pub(crate) use entry::{Details, Entry, Kind};
pub(crate) use links::{HOLDS_KEY, Link};
pub(crate) use locked::Locked;
pub(crate) use response::{DEFAULT_STORED_BYTES, StoredResponse, buffer};
