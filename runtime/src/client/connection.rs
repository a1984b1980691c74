//! What a client's clones share: the current session, which is renewed when the server ends it, and
//! the list of tools.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use tokio::time::Instant;

use super::http::Endpoint;
use super::reply::Reply;
use super::session::{Session, ToolList, newest_known, offered_instead};
use super::tool::Tool;
use crate::protocol::client::outgoing::Request;
use crate::protocol::client::results::ToolsPage;
use crate::protocol::rpc_codes::UNSUPPORTED_VERSION;
use crate::report::{Fault, NextStep, Report, Sent};

const MAX_PAGES: usize = 1000;

pub(super) struct Connection {
    pub endpoint: Endpoint,
    pub trust_hints: bool,
    pub session: tokio::sync::Mutex<Option<Arc<Session>>>,
}

impl Connection {
    /// The current session, which is opened if there is none.
    pub async fn session(&self) -> Result<Arc<Session>, Report> {
        self.session_or(Session::open(&self.endpoint)).await
    }

    async fn session_or(
        &self,
        open: impl Future<Output = Result<Session, Report>>,
    ) -> Result<Arc<Session>, Report> {
        let opening = async {
            let mut slot = self.session.lock().await;
            if let Some(session) = &*slot {
                return Ok(session.clone());
            }
            Ok(slot.insert(Arc::new(open.await?)).clone())
        };
        // The limit includes the wait for the lock, or each queued caller would time out in turn.
        let opened = tokio::time::timeout(self.endpoint.timeout, opening).await;
        opened
            .unwrap_or_else(|_| Err(Reply::lost(0, Fault::Timeout).decode(Sent::read(0))))
            .map_err(not_sent)
    }

    /// A write that meets an expired session cannot be sent again, so an idle one is pinged first.
    pub async fn live_session(&self) -> Result<Arc<Session>, Report> {
        let session = self.session().await?;
        if session.may_have_expired() {
            let reply = (session.request(&self.endpoint, Request::Ping, HeaderMap::new())).await;
            if self.drop_if_ended(&session, &reply).await {
                return self.session().await;
            }
        }
        Ok(session)
    }

    /// Stops using `session` if `reply` says that the server has forgotten it, or no longer speaks
    /// its revision. Says whether it did.
    pub async fn drop_if_ended(&self, session: &Arc<Session>, reply: &Reply) -> bool {
        let version_error = (reply.refusal()).filter(|error| error.code == UNSUPPORTED_VERSION);
        if version_error.is_none() && !session.is_forgotten(reply) {
            return false;
        }
        (self.session.lock().await).take_if(|current| Arc::ptr_eq(current, session));
        let offered = version_error.and_then(|error| newest_known(&offered_instead(&error)?));
        if let Some(revision) = offered {
            // If this fails, the next request starts again from discovery and reports its failure.
            let _ = (self.session_or(session.reopen_in(&self.endpoint, revision))).await;
        }
        true
    }

    /// The tool of this name. The list is fetched again unless the last one is fresh and has it.
    pub async fn find_tool(&self, name: &str) -> Result<Option<Tool>, Report> {
        let find = |tools: Arc<[Tool]>| tools.iter().find(|tool| tool.name() == name).cloned();
        match self.session().await?.tools().and_then(find) {
            Some(tool) => Ok(Some(tool)),
            None => self.refresh_tools().await.map(find).map_err(not_sent),
        }
    }

    /// As [`Self::find_tool`], for a call that can go out without the tool's definition. A server
    /// that refuses to list its tools may still run one.
    pub async fn find_tool_if_listed(&self, name: &str) -> Result<Option<Tool>, Report> {
        self.session().await?;
        match self.find_tool(name).await {
            Err(report) if !is_passing(&report) => Ok(None),
            found => found,
        }
    }

    pub async fn refresh_tools(&self) -> Result<Arc<[Tool]>, Report> {
        let mut renewals = 0..1;
        loop {
            let session = self.session().await?;
            match self.list(&session).await {
                Ok(list) => {
                    let tools = list.tools.clone();
                    session.set_tools(Some(list));
                    return Ok(tools);
                }
                Err((_, true)) if renewals.next().is_some() => {}
                Err((report, _)) => return Err(report),
            }
        }
    }

    /// Fetches every page. An error also says whether the session has ended.
    async fn list(&self, session: &Arc<Session>) -> Result<ToolList, (Report, bool)> {
        let (mut tools, mut expires) = (Vec::new(), None);
        let (mut cursor, mut cursors, mut bytes) = (None::<String>, HashSet::new(), 0);
        loop {
            let request = Request::ListTools {
                cursor: cursor.as_deref(),
            };
            let reply = (session.request(&self.endpoint, request, HeaderMap::new())).await;
            let has_ended = self.drop_if_ended(session, &reply).await;
            let page: ToolsPage = reply.result().map_err(|report| (report, has_ended))?;
            bytes += reply.body.as_ref().map_or(0, |body| body.len());
            if bytes > self.endpoint.max_answer_bytes || cursors.len() == MAX_PAGES {
                return Err((reply.unusable(Fault::TooLarge), false));
            }
            for definition in page.tools {
                match Tool::parse(definition, session.revision.is_modern(), self.trust_hints) {
                    Some(tool) => tools.push(tool),
                    None => tracing::warn!("dropped a tool whose definition is not valid"),
                }
            }
            let page_expires = (page.ttl_ms)
                .and_then(|ttl| Instant::now().checked_add(Duration::from_millis(ttl as u64)));
            expires = expires.into_iter().chain(page_expires).min();
            let Some(next) = page.next_cursor else {
                let tools = tools.into();
                return Ok(ToolList { tools, expires });
            };
            if !cursors.insert(next.clone()) {
                return Err((reply.unusable(Fault::Malformed), false));
            }
            cursor = Some(next);
        }
    }
}

/// Whether the request that failed may work if it is sent again later.
pub(super) fn is_passing(report: &Report) -> bool {
    report.next_step() == Some(NextStep::Wait)
}

/// Restates the failure of a request that has to come before a call.
fn not_sent(report: Report) -> Report {
    let sent = Sent::read(report.call_id());
    report.prevented(sent)
}
