//! One effect for each operation key, honest uncertainty, and an audit that explains it.
//!
//! A [`Ledger`] lives in SQLite or PostgreSQL. Its [layer](Ledger::layer) sits
//! on the API's router, so REST, MCP and the consumer agent share one key
//! space. It records each call's intent before the handler runs, replays the
//! result to a repeat, and never runs again an operation that may have had its
//! effect.
//!
//! ```no_run
//! use axum::http::{StatusCode, request::Parts};
//! use toolroute_ledger::{Call, Caller, Ledger};
//! # mod catalog { pub const OPERATIONS: &[toolroute::Operation] = &[]; }
//! # #[derive(Clone)] struct User { account: String, name: String, key_id: String, may_send: bool }
//! # async fn example(routes: axum::Router) -> Result<(), toolroute_ledger::Error> {
//!
//! // `User` is what the API's own authentication layer puts on a request.
//! async fn identify(request: Parts) -> Result<Caller, StatusCode> {
//!     let user: &User = request.extensions.get().ok_or(StatusCode::UNAUTHORIZED)?;
//!     Ok(Caller::new(&user.account, &user.name).with_credential_id(&user.key_id))
//! }
//!
//! // The check that the handler makes. A replay skips the handler, and not this.
//! async fn authorize(call: Call) -> Result<(), StatusCode> {
//!     let user = call.request().extensions.get::<User>();
//!     user.filter(|user| user.may_send).map(drop).ok_or(StatusCode::FORBIDDEN)
//! }
//!
//! let ledger = Ledger::connect("sqlite:ledger.db").await?;
//! let routes = routes.layer(ledger.layer(catalog::OPERATIONS, identify, authorize));
//! # Ok(()) }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | write the operation's id into its effect | the [`Attempt`] extractor |
//! | settle an uncertain operation | [`LedgerBuilder::reconcile_with`], [`Ledger::reconcile`], [`Ledger::decide`] |
//! | leave no doubt about a write to the ledger's own database | [`Attempt::commit`] |
//! | act on each change | [`Ledger::wait_for_changes`] |
//! | read what happened | [`Ledger::audit`] |
//! | make calls wait for a person, in every channel | [`LedgerLayer::enforce_approval`], for the page's address |
//! | grant or refuse them, or allow a duplicate | [`Ledger::actions`] |
//! | give people pages for all that | `console::Console`, with the feature `console` |
//! | delete old payloads | [`Ledger::set_retention`] |
//!
//! The features are `sqlite` (default), `postgres`, `rustls` for TLS to it, `console` for pages on which
//! people decide, `metrics` for gauges, and `connected` for pinned calls of other apps' tools.

pub mod approvals;
pub mod audit;
pub mod changes;
#[cfg(feature = "connected")]
pub mod connected;
#[cfg(feature = "console")]
pub mod console;
mod error;
mod layer;
mod ledger;
mod record;
mod settle;
mod shared;
mod store;

pub use error::{Error, ErrorKind};
pub use layer::{Attempt, Call, LedgerLayer, LedgerService};
pub use ledger::{Ledger, LedgerBuilder};
pub use record::caller::Caller;
pub use record::finding::{Finding, Inquiry};
pub use record::state::State;
