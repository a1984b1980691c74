//! The client's type, with its plain calls and its tool list.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::action::Action;
use super::arguments::Arguments;
use super::call::Call;
use super::connection::{Connection, is_passing};
use super::error::Error;
use super::tool::Tool;
use crate::report::Report;

/// A connection to one MCP endpoint, with one credential. Clones share it.
///
/// It connects on first use. It never repeats a write that may have run.
/// See the [module's example](crate::client).
#[derive(Clone)]
pub struct Client(pub(super) Arc<Connection>);

impl Client {
    /// The revision of MCP agreed with the server, such as `2026-07-28`.
    ///
    /// # Errors
    ///
    /// The report of the request that failed.
    pub async fn revision(&self) -> Result<&'static str, Report> {
        Ok(self.0.session().await?.revision.as_str())
    }

    /// Fetches every page of the server's tool list.
    ///
    /// # Errors
    ///
    /// The report of the request that failed.
    pub async fn tools(&self) -> Result<Vec<Tool>, Report> {
        Ok(self.0.refresh_tools().await?.to_vec())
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
        let listed = match self.0.find_tool_if_listed(tool).await {
            Ok(listed) => listed,
            Err(report) => return Ok(report),
        };
        let read_only = listed.as_ref().is_some_and(Tool::is_read_only);
        let call = Call::new(tool, &arguments, read_only);
        Ok(call.send_as_listed(&self.0, listed).await)
    }

    /// Prepares an action for the tool of this name, and sends nothing.
    /// A tool that the server does not list counts as a write.
    ///
    /// # Errors
    ///
    /// If `arguments` is not a JSON object, or no connection can be made. Also if the tool list
    /// cannot be read and `arguments` has no operation key, since the tool may need one.
    pub async fn action(&self, tool: &str, arguments: impl Serialize) -> Result<Action, Error> {
        let arguments = Arguments::new(arguments)?;
        match self.0.find_tool(tool).await {
            Ok(Some(tool)) => Action::of_listed(&tool, arguments),
            Ok(None) => Action::of_unlisted(tool, arguments),
            Err(report) if arguments.key().is_some() && !is_passing(&report) => {
                self.0.session().await.map_err(Error::connection)?;
                Action::of_unlisted(tool, arguments)
            }
            Err(report) => Err(Error::connection(report)),
        }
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
