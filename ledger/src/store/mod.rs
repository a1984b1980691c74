//! All of the ledger's SQL, for SQLite and for PostgreSQL. Most files serve one table.
//!
//! A query never spells out a state's word. It asks [`dialect::is_one_of`], so a new state reaches each of them.

pub(crate) mod actions;
pub(crate) mod backlog;
pub(crate) mod batch;
pub(crate) mod calls;
pub(crate) mod database;
mod dialect;
pub(crate) mod draft;
pub(crate) mod effects;
mod events;
pub(crate) mod feed;
pub(crate) mod history;
mod line;
pub(crate) mod links;
pub(crate) mod local;
mod migrations;
mod open;
pub(crate) mod operations;
mod pace;
mod queues;
pub(crate) mod retention;
#[cfg(feature = "connected")]
pub(crate) mod reviews;
mod save;
pub(crate) mod selection;
pub(crate) mod unsettled;
