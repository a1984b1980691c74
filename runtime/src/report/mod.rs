//! What an answer to a tool call establishes.
//!
//! A call crosses three layers: HTTP, JSON-RPC and the operation. HTTP 200 can
//! hold a protocol error, and a valid result can hold `isError`. [`decode`] is
//! the one function that reads them, and its [`Report`] keeps them apart.
//!
//! ```
//! use axum::http::StatusCode;
//! use toolroute::Outcome;
//! use toolroute::report::{Answer, NextStep, Sent, decode};
//!
//! let body = br#"{"jsonrpc":"2.0","id":7,"error":{"code":-32603,"message":"Internal error"}}"#;
//! let report = decode(Sent::write(7), Answer::http(StatusCode::OK, body));
//!
//! assert_eq!(report.outcome(), Outcome::Uncertain);
//! assert_eq!(report.next_step(), Some(NextStep::Reconcile));
//! ```

mod after_handler;
mod answer;
mod content;
mod decode;
#[cfg(feature = "agent")]
mod direct;
mod facts;
mod handle;
mod json;
mod next_step;
mod protocol_error;
mod result;
mod wording;

pub use self::answer::{Answer, Fault, Sent};
pub use self::content::{Content, JsonText, Media, Output};
pub use self::decode::decode;
#[cfg(feature = "agent")]
pub(crate) use self::direct::report_of;
pub use self::facts::{Stage, Violation};
pub use self::handle::{Report, Verdict};
pub use self::next_step::NextStep;
pub use self::protocol_error::ProtocolError;
