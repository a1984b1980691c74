//! Calls that wait for a person, and the decisions that people make on them.
//!
//! A [`Ledger`](crate::Ledger) is the agent's [`Approvals`](toolroute::agent::Approvals) store.
//! The agent and [the layer](crate::LedgerLayer::enforce_approval) can only propose.
//! [`Actions::grant`] is for the code that has
//! authenticated a person and shown them the exact arguments.
//!
//! ```
//! use toolroute_ledger::{Ledger, approvals::Decision};
//!
//! # async fn example(ledger: Ledger, action_id: &str) -> Result<(), toolroute_ledger::Error> {
//! let actions = ledger.actions("acme");
//! for action in actions.pending(None).await?.actions {
//!     println!("{}: {}", action.id(), action.proposal().operation);
//! }
//! actions.grant(action_id, &Decision::new("ann", "console")).await?;
//! # Ok(()) }
//! ```

mod actions;
mod decision;
mod duplicate;
mod events;
mod follow;
mod limits;
mod repeat;
mod requested;
mod store;

pub use self::actions::{ActionPage, Actions};
pub use self::decision::Decision;
#[cfg(feature = "console")]
pub(crate) use self::decision::MAX_GRANT_TIME;
pub(crate) use self::follow::REQUEST_SCOPE;
pub(crate) use self::limits::PendingLimits;
pub(crate) use self::requested::live_approver;
pub(crate) use self::store::Insertion;
