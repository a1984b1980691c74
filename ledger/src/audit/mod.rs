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
//!     if let Some(record) = audit.operation(&summary.id).await? {
//!         println!("{} for {:?}: {} attempts", summary.name, record.purpose, record.attempts.len());
//!     }
//! }
//! # Ok(()) }
//! ```

mod csv;
mod export;
#[cfg(feature = "metrics")]
pub(crate) mod gauges;
mod reader;

pub use self::reader::Audit;
pub use crate::record::audit::{
    Approval, AttemptRecord, Backlog, Conclusion, Counts, Evidence, Handling, OperationRecord,
    Page, PendingAction, Reconciliation, RepeatAllowance, ResultRecord, Summary,
};
pub use crate::record::query::Query;
pub use crate::record::time::Timestamp;
