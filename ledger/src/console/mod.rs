//! Web pages on which a tenant's people grant actions, settle uncertain operations and read the audit.
//!
//! Start with [`Console`]. The pages need no JavaScript, and load nothing from another site.

mod action;
mod address;
mod call;
mod card;
mod data;
mod history;
mod home;
mod host;
mod layout;
mod lists;
mod operation;
mod precedents;
mod router;
mod visit;

pub use self::host::{Person, Subject};
pub use self::router::Console;
