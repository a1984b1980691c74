//! The mailroom's tests, in one binary.

mod agent;
mod ceremonies;
mod client;
mod connect;
mod connected;
mod console;
mod coverage;
mod ledger;
mod mail;
mod official_clients;
mod openapi;
mod parity;
mod process;
mod released;
mod scopes;
mod search;
mod support;
