//! Each change of an action or an operation, in one order, for a program to act on.
//!
//! The reader keeps the [cursor](Change::cursor) of the last change that it has dealt with. If it
//! stores that after it acts, it gets each change at least once, whenever it is killed. If it stores
//! it in the transaction in which it acts, each counts once.
//!
//! ```
//! use toolroute_ledger::{Ledger, State, changes::ChangeKind};
//! # async fn store(_: i64) {}
//!
//! async fn follow(ledger: Ledger, mut cursor: i64) -> Result<(), toolroute_ledger::Error> {
//!     loop {
//!         for change in ledger.wait_for_changes(cursor).await? {
//!             match change.kind {
//!                 ChangeKind::ActionPending => println!("{} waits for {}", change.id, change.tenant),
//!                 ChangeKind::Operation(State::Uncertain) => println!("look into {}", change.id),
//!                 _ => {}
//!             }
//!             cursor = change.cursor;
//!             store(cursor).await;
//!         }
//!     }
//! }
//! ```

pub use crate::record::change::{Change, ChangeKind};
