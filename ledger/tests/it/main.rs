//! The ledger on a small API whose handler does what each test tells it to.

#[macro_use]
mod database;
mod agent;
mod audit;
mod background;
mod batches;
mod budget;
mod changes;
mod enforced;
mod head;
mod keys;
mod local;
mod outages;
mod reports;
mod setup;
mod streams;
mod support;
mod uncertainty;
mod upgrade;
mod waits;

toolroute::catalog!(pub mod catalog, file = "catalog.rs", state = support::Shop);
