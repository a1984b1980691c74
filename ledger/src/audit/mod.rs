//! What happened, as linked records: a task, its operations, their attempts, and what settled each.
//!
//! Every record serializes, and has its private values masked.
//!
//! ```
//! use toolroute_ledger::{Ledger, State, audit::Query};
//!
//! # async fn example(ledger: Ledger) -> Result<(), toolroute_ledger::Error> {
//! let audit = ledger.audit("acme");
//! for summary in audit.list(&Query::new().state(State::Uncertain)).await?.operations {
//!     if let Some(story) = audit.operation(&summary.id).await? {
//!         println!("{} for {:?}: {} attempts", summary.name, story.purpose, story.attempts.len());
//!     }
//! }
//! # Ok(()) }
//! ```

mod export;
mod list;
mod records;
mod story;
mod time;

pub use list::{Counts, Page, Query};
pub use records::{
    Approval, AttemptRecord, Conclusion, Evidence, Handling, OperationRecord, Reconciliation,
    ResultRecord, Summary,
};
pub use time::Timestamp;

use crate::Ledger;

/// One tenant's records, from [`Ledger::audit`]. It never shows another's.
#[derive(Clone, Debug)]
pub struct Audit {
    pub(crate) ledger: Ledger,
    pub(crate) tenant: String,
}

impl Audit {
    pub(crate) fn new(ledger: Ledger, tenant: String) -> Self {
        Self { ledger, tenant }
    }
}
