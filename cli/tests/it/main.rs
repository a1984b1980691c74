//! The command, run as a user runs it.

mod against;
mod call;
mod command;
mod diff;
mod gate;
mod import;
mod install;
mod other_readers;
mod outputs;
mod provider_limits;
mod search;
mod support;
