//! Calls that wait for a person, and the decisions that people make on them.
//!
//! [The layer](crate::LedgerLayer) can only propose. [`Actions::grant`] is for the code that has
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

pub use self::actions::{ActionPage, Actions};
pub use self::decision::Decision;
#[cfg(feature = "console")]
pub(crate) use self::{actions::Repeats, decision::MAX_GRANT_TIME};
