//! Sends one tool call, with the further requests that the protocol asks for.
//!
//! A write is sent again only where the server has shown that it did not run it, or has itself
//! asked the client to continue it.

use std::time::Duration;

use axum::http::HeaderMap;

use super::arguments::Arguments;
use super::connection::Connection;
use super::mirror;
use super::reply::Reply;
use super::session::Session;
use super::task;
use super::tool::Tool;
use crate::protocol::client::incoming::Response;
use crate::protocol::client::outgoing::Request;
use crate::protocol::client::results::continuation;
use crate::protocol::headers;
use crate::protocol::rpc_codes::{HEADER_MISMATCH, UNSUPPORTED_VERSION};
use crate::report::{NextStep, ProtocolError, Report, Sent};

/// How often a call is continued when the server asks for that, and the pause before each time.
const MAX_CONTINUATIONS: usize = 10;
const CONTINUATION_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Call<'a> {
    pub tool: &'a str,
    pub arguments: &'a Arguments,
    /// A JSON object that says what the call is for.
    pub context: Option<&'a str>,
    pub read_only: bool,
    pub after_uncertain: bool,
}

impl<'a> Call<'a> {
    pub fn new(tool: &'a str, arguments: &'a Arguments, read_only: bool) -> Self {
        Self {
            tool,
            arguments,
            context: None,
            read_only,
            after_uncertain: false,
        }
    }

    pub async fn send(&self, connection: &Connection) -> Report {
        self.finish(self.exchange(connection, None).await)
    }

    /// As [`Self::send`], for a caller that has just looked the tool up.
    pub async fn send_as_listed(&self, connection: &Connection, listed: Option<Tool>) -> Report {
        self.finish(self.exchange(connection, Some(listed)).await)
    }

    fn finish(&self, exchanged: Result<Report, Report>) -> Report {
        let report = exchanged.unwrap_or_else(|report| {
            let sent = self.sent(report.call_id());
            report.prevented(sent)
        });
        tracing::debug!(tool = self.tool, ?report, "called a tool");
        report
    }

    /// An error is the report of a request that had to come first.
    async fn exchange(
        &self,
        connection: &Connection,
        mut looked_up: Option<Option<Tool>>,
    ) -> Result<Report, Report> {
        let mut retries = 0..1;
        loop {
            let mut session = match self.read_only {
                true => connection.session().await?,
                false => connection.live_session().await?,
            };
            let listed = match looked_up.take() {
                Some(listed) => listed,
                None if session.revision.is_modern() => {
                    let listed = connection.find_tool_if_listed(self.tool).await?;
                    // Fetching the list may have renewed the session.
                    session = connection.session().await?;
                    listed
                }
                None => None,
            };
            let (reply, was_continued) = self.rounds(connection, &session, listed.as_ref()).await;
            let has_ended = connection.drop_if_ended(&session, &reply).await;
            let report = reply.decode(self.sent(reply.id));
            let code = report.protocol_error().map(ProtocolError::code);
            if report.next_step() == Some(NextStep::RefreshTools) || code == Some(HEADER_MISMATCH) {
                session.set_tools(None);
            }
            if was_continued {
                return Ok(report.after_earlier_round());
            }
            // Nothing ran, and a new tool list or another revision may put the request right.
            let is_outdated = (reply.refusal())
                .is_some_and(|error| matches!(error.code, HEADER_MISMATCH | UNSUPPORTED_VERSION));
            let may_retry = is_outdated || has_ended && self.read_only;
            if !may_retry || retries.next().is_none() {
                return Ok(report);
            }
        }
    }

    /// Sends the call, and continues it while the server asks for that. Gives the last reply, and
    /// whether others came before it.
    async fn rounds(
        &self,
        connection: &Connection,
        session: &Session,
        listed: Option<&Tool>,
    ) -> (Reply, bool) {
        let mut mirrored = HeaderMap::new();
        mirror::insert(&mut mirrored, headers::NAME, self.tool);
        if let Some(tool) = listed {
            tool.mirrors().write(self.arguments.json(), &mut mirrored);
        }
        let mut state = None::<String>;
        let mut continuations = 0..MAX_CONTINUATIONS;
        loop {
            let request = Request::CallTool {
                name: self.tool,
                arguments: self.arguments.json(),
                context: self.context,
                request_state: state.as_deref(),
                wants_progress: connection.endpoint.on_progress.is_some(),
                own_time: listed.map_or(Duration::ZERO, Tool::own_time),
            };
            let reply = (session.request(&connection.endpoint, request, mirrored.clone())).await;
            if let Some(id) = task::task_in(&reply) {
                return (
                    task::follow(&connection.endpoint, session, (self.tool, &id), reply).await,
                    true,
                );
            }
            let next = match reply.response() {
                Some(Response::Result(result)) => continuation(result),
                _ => None,
            };
            if next.is_none() || continuations.next().is_none() {
                return (reply, state.is_some());
            }
            state = next;
            tokio::time::sleep(CONTINUATION_PAUSE).await;
        }
    }

    fn sent(&self, id: u64) -> Sent {
        let sent = match self.read_only {
            true => Sent::read(id),
            false => Sent::write(id),
        };
        sent.after_uncertain(self.after_uncertain)
    }
}
