//! The ledger's tables, in SQLite or PostgreSQL.

mod database;
mod dialect;
mod entry;
mod locked;
mod migrations;
mod open;
mod queues;
mod response;

pub(crate) use database::{DEFAULT_MAX_WAIT, Database, Transaction, milliseconds};
pub(crate) use dialect::Dialect;
pub(crate) use entry::{Details, Entry, Kind};
pub(crate) use locked::{Locked, NewOperation};
pub(crate) use response::{DEFAULT_STORED_BYTES, StoredResponse, buffer};
