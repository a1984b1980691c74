//! A catalog at run time: its entries, and the route that each takes for each scope.

mod dispatch;
pub(super) mod entry;

pub use dispatch::{Caller, Denial, deny, find_id, nth};
pub(crate) use entry::Mapping;
pub use entry::{Catalog, Entry, NthRoute};
