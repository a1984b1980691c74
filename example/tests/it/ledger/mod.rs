//! Sending through the ledger, with real server processes.
//!
//! Each test runs on SQLite with an SMTP sink and, when ignored tests run, on PostgreSQL with Mailpit.

#![cfg(unix)]

#[macro_use]
#[path = "../../../../ledger/tests/it/database.rs"]
mod database;

mod approval;
mod assistant;
mod console;
mod crashes;
mod delivery;
mod mail_server;
mod mailpit;
mod office;
mod parity;
mod retries;
mod smtp;
