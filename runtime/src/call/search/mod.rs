//! The searchable view: a few tools that find the catalog's operations and call them by name.

pub(super) mod call_tool;
mod definitions;
mod directory;
mod results;

pub(super) use definitions::{SEARCH_TOOL, is_reserved};
pub(super) use directory::Directory;
