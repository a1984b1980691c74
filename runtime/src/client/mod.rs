//! A client for toolroute's servers and anyone else's, over Streamable HTTP.
//!
//! Every call ends in a [`Report`], whatever the network or the server does.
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
mod builder;
mod correction;
mod error;
mod http;
mod mirror;
mod sending;
mod session;
mod stored;
mod tool;
mod typed;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

pub use self::action::{Action, Entry, Evidence};
use self::arguments::Arguments;
pub use self::builder::Builder;
pub use self::correction::Change;
pub use self::error::{Error, ErrorKind};
use self::http::Endpoint;
pub use self::sending::Attempt;
use self::session::Session;
pub use self::tool::Tool;
use crate::report::Report;

/// A connection to one MCP endpoint, with one credential. Clones share it.
///
/// It connects on first use, and never repeats a write by itself.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    endpoint: Endpoint,
    trust_hints: bool,
    session: tokio::sync::Mutex<Option<Arc<Session>>>,
}

impl Client {
    /// Starts a client for the endpoint at `url`.
    pub fn builder(url: impl Into<String>) -> Builder {
        Builder::new(url.into())
    }

    /// The revision of MCP agreed with the server, such as `2026-07-28`.
    ///
    /// # Errors
    ///
    /// The report of the request that failed.
    pub async fn revision(&self) -> Result<&'static str, Report> {
        Ok(self.session().await?.revision)
    }

    /// Fetches every page of the server's tool list.
    ///
    /// # Errors
    ///
    /// The report of the request that failed.
    pub async fn tools(&self) -> Result<Vec<Tool>, Report> {
        Ok(self.refresh_tools().await?.to_vec())
    }

    /// Calls a tool once, with `arguments` as they are.
    ///
    /// It makes no operation key, since a key that the caller never saw could
    /// not be sent again: pass one, or use [`action`](Self::action).
    ///
    /// # Errors
    ///
    /// If `arguments` is not a JSON object. All else is in the report.
    pub async fn call(&self, tool: &str, arguments: impl Serialize) -> Result<Report, Error> {
        let arguments = Arguments::new(arguments)?;
        Ok(match self.find_tool(tool).await {
            Ok(listed) => {
                let read_only = listed.is_some_and(|tool| tool.is_read_only());
                self.call_once(tool, &arguments, read_only).await
            }
            Err(report) => report,
        })
    }

    /// Prepares an action for the tool of this name, and sends nothing.
    /// A tool that the server does not list counts as a write.
    ///
    /// # Errors
    ///
    /// If `arguments` is not a JSON object, or no connection can be made.
    pub async fn action(&self, tool: &str, arguments: impl Serialize) -> Result<Action, Error> {
        let arguments = Arguments::new(arguments)?;
        match self.find_tool(tool).await.map_err(Error::connection)? {
            Some(tool) => Action::of_listed(&tool, arguments),
            None => Action::of_unlisted(tool, arguments),
        }
    }

    /// Makes one attempt at `action`, under its operation key, and records it there.
    ///
    /// The report is this attempt's; [`Action::outcome`] is that of them all.
    /// If the future is dropped, a write stays uncertain.
    ///
    /// # Errors
    ///
    /// If the attempt could cause a second effect, or the action awaits review.
    pub async fn send(&self, action: &mut Action) -> Result<Report, Error> {
        Ok(self.begin(action)?.send().await)
    }

    /// Ends the session of a stateful server. A later call opens a new one.
    pub async fn close(&self) {
        let session = self.0.session.lock().await.take();
        if let Some(session) = session {
            session.close(&self.0.endpoint).await;
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Some servers take a credential in the path or the query.
        let origin = self.0.endpoint.url.origin().ascii_serialization();
        formatter
            .debug_struct("Client")
            .field("origin", &origin)
            .finish_non_exhaustive()
    }
}

/// A new operation key: 128 random bits, as text.
///
/// # Errors
///
/// If the operating system gives no random numbers.
pub fn new_operation_key() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::new(
            ErrorKind::Configuration,
            format!("cannot make an operation key: {error}"),
        )
    })?;
    Ok(format!("op_{:032x}", u128::from_be_bytes(bytes)))
}
