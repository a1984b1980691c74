//! The searchable view: a few tools that find the catalog's operations and call them by name.

mod call_tool;
mod definitions;
mod directory;
mod resolve;
mod results;
mod view;

pub(super) use directory::Directory;
pub(super) use resolve::{Resolved, resolve};
