//! The mailroom's tests, in one binary.

mod ceremonies;
mod client;
mod coverage;
mod mail;
mod official_clients;
mod parity;
mod process;
mod support;
