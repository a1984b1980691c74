//! The ledger on a small API whose handler does what each test tells it to.

#[macro_use]
mod database;
mod agent;
mod audit;
mod budget;
mod enforced;
mod head;
mod keys;
mod setup;
mod support;
mod uncertainty;
mod waits;

toolroute::catalog!(pub mod catalog, file = "generated/catalog.rs", state = support::Shop);
