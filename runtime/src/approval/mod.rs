//! Actions: calls that are recorded before they run, and that may wait for a person's grant.
//!
//! Nothing here knows a channel or its wording. There are three levels:
//!
//! - `proposal`, `event` and `action` are the record, and `store` is the trait that keeps it.
//! - `log`, `admit` and `unanswered` are the rules: which action a call is, and whether it may be
//!   sent. They need a store, but no router.
//! - `runner`, `propose` and `attempt` apply those rules to calls that go through [`Tools`](crate::Tools).

mod action;
mod admit;
mod arguments;
mod attempt;
mod event;
mod log;
mod principal;
mod proposal;
mod propose;
mod runner;
mod serialize;
mod store;
mod unanswered;

pub use self::action::{Action, ActionState};
pub use self::event::{Event, EventKind};
pub(crate) use self::log::ActionLog;
pub use self::principal::{Grant, Principal};
pub use self::proposal::Proposal;
pub(crate) use self::propose::Replacement;
pub(crate) use self::runner::{ActionAnswer, ActionRunner, scope_of};
pub use self::store::{Approvals, DuplicateProposal, StoreFuture, TooManyPending};
