//! From a catalog and a router to `Tools`, with the checks of start-up; and the router that a catalog makes.

pub(crate) mod builder;
#[allow(missing_docs)]
pub(crate) mod from_catalog;
pub(crate) mod route_check;
pub(crate) mod safeguards;
#[allow(missing_docs)]
pub(crate) mod scope_check;
