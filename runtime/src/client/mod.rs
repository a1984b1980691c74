//! A client for toolroute's servers and anyone else's, over Streamable HTTP.
//!
//! Every call ends in a [`Report`](crate::report::Report), whatever the network or the server does.
//! A write that may have to be repeated is sent as an [`Action`].
//!
//! ```no_run
//! # async fn demo() -> Result<(), Box<dyn std::error::Error>> {
//! use serde_json::{Value, json};
//! use toolroute::client::Client;
//!
//! let client = Client::builder("https://api.example.com/mcp").bearer("key").build()?;
//! let report = client.call("list_messages", json!({ "inbox_id": "support" })).await?;
//! let messages: Value = report.into_output()?.json()?;
//! # Ok(()) }
//! ```

mod action;
mod arguments;
mod attempt;
mod call;
mod connection;
mod correction;
mod error;
mod handle;
mod http;
mod mirror;
mod reply;
mod security;
mod session;
mod stored;
mod task;
mod tool;

pub use self::action::{Action, Entry, Evidence};
pub use self::arguments::new_operation_key;
pub use self::attempt::Attempt;
pub use self::correction::Change;
pub use self::error::{Error, ErrorKind};
pub use self::handle::{Builder, Client};
pub use self::http::ProgressUpdate;
pub use self::tool::Tool;
