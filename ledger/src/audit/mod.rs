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

mod backlog;
mod csv;
mod export;
mod history;
mod list;
mod query;
mod records;
mod selection;
mod tenant;
mod time;

pub use backlog::{Backlog, PendingAction};
pub use list::{Counts, Page};
pub use query::Query;
pub use records::{
    Approval, AttemptRecord, Conclusion, Evidence, Handling, OperationRecord, Reconciliation,
    RepeatAllowance, ResultRecord, Summary,
};
pub use tenant::Audit;
pub use time::Timestamp;
