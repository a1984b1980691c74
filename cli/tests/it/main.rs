//! The command, run as a user runs it.

mod call;
mod command;
mod diff;
mod import;
mod install;
mod support;
