//! The command, run as a user runs it.

mod against;
mod against_answers;
mod call;
mod command;
mod diff;
mod gate;
mod import;
#[cfg(feature = "ledger")]
mod include;
mod install;
mod ledger;
mod openapi;
mod other_readers;
mod outputs;
mod provider_limits;
mod random_changes;
mod search;
mod support;
