//! Sends one attempt at a call.

use axum::http::HeaderName;
use toolroute_model::json::quote;

use super::action::{Context, Entry, Repeat};
use super::arguments::Arguments;
use super::session::{HEADER_MISMATCH, Params, Session};
use super::tool::find;
use super::{Action, Client, Error, ErrorKind, mirror};
use crate::Outcome;
use crate::report::{NextStep, ProtocolError, Report, Sent};

/// An attempt that its action already counts as uncertain, from [`Client::begin`].
#[must_use = "the action stays uncertain unless the attempt is sent"]
#[derive(Debug)]
pub struct Attempt<'a> {
    client: &'a Client,
    action: &'a mut Action,
    after_uncertain: bool,
}

struct Call<'a> {
    tool: &'a str,
    arguments: &'a Arguments,
    context: &'a Context,
    read_only: bool,
    after_uncertain: bool,
}

impl Attempt<'_> {
    /// The action as it must be stored before [`send`](Self::send), for a crash to leave it uncertain.
    pub fn action(&self) -> &Action {
        self.action
    }

    /// Sends the call, and records its outcome in the action.
    pub async fn send(self) -> Report {
        let state = &mut self.action.state;
        let call = Call {
            tool: &state.tool,
            arguments: &state.arguments,
            context: &state.context,
            read_only: state.repeat == Repeat::ReadOnly,
            after_uncertain: self.after_uncertain,
        };
        let report = self.client.run(&call).await;
        state.history.pop();
        state.history.push(Entry::of_report(&report));
        report
    }
}

impl Client {
    /// The first half of [`send`](Self::send): records an attempt as uncertain,
    /// so that the action can be stored before anything leaves.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub fn begin<'a>(&'a self, action: &'a mut Action) -> Result<Attempt<'a>, Error> {
        let known = action.outcome();
        if action.needs_review() {
            let message =
                "a correction changed this action's effect: review it, then call `mark_reviewed`";
            return Err(Error::new(ErrorKind::NeedsReview, message));
        }
        match known.filter(|_| !action.is_repeatable()) {
            Some(Outcome::Uncertain) => {
                let message = "this write may have taken effect, and has no operation key: \
                    find out what happened, then call `settle`";
                return Err(Error::new(ErrorKind::Uncertain, message));
            }
            Some(Outcome::Completed) => {
                let message =
                    "this write has completed, and has no operation key: it would happen twice";
                return Err(Error::new(ErrorKind::WrongOutcome, message));
            }
            _ => {}
        }
        let unanswered = match action.state.repeat {
            Repeat::ReadOnly => Outcome::Failed,
            _ => Outcome::Uncertain,
        };
        action.state.history.push(Entry::bare(unanswered));
        Ok(Attempt {
            client: self,
            action,
            after_uncertain: known == Some(Outcome::Uncertain),
        })
    }

    pub(super) async fn call_once(
        &self,
        tool: &str,
        arguments: &Arguments,
        read_only: bool,
    ) -> Report {
        self.run(&Call {
            tool,
            arguments,
            context: &Context::default(),
            read_only,
            after_uncertain: false,
        })
        .await
    }

    async fn run(&self, call: &Call<'_>) -> Report {
        let report = self.exchange(call).await.unwrap_or_else(|report| {
            let sent = call.sent(report.call_id());
            report.prevented(sent)
        });
        tracing::debug!(tool = call.tool, ?report, "called a tool");
        report
    }

    /// An error is the report of a request that had to come first.
    async fn exchange(&self, call: &Call<'_>) -> Result<Report, Report> {
        let mut renewals = 0..1;
        loop {
            let session = match call.read_only {
                true => self.session().await?,
                false => self.live_session().await?,
            };
            let params = self.params(&session, call).await?;
            let reply = (session.request(&self.0.endpoint, "tools/call", params)).await;
            let expired = self.has_expired(&session, &reply).await;
            if expired && call.read_only && renewals.next().is_some() {
                continue;
            }
            let report = reply.decode(call.sent(reply.id));
            let code = report.protocol_error().map(ProtocolError::code);
            if report.next_step() == Some(NextStep::RefreshTools) || code == Some(HEADER_MISMATCH) {
                session.memory().tools = None;
            }
            return Ok(report);
        }
    }

    async fn params(&self, session: &Session, call: &Call<'_>) -> Result<Params, Report> {
        let arguments = call.arguments.json();
        let mut params = Params::default();
        params.members.member("name", &quote(call.tool));
        params.members.member("arguments", arguments.text());
        if *call.context != Context::default() {
            let context = serde_json::to_string(call.context).unwrap_or_default();
            params.meta.push(("toolroute/context", context));
        }
        if session.is_modern() {
            let name = HeaderName::from_static("mcp-name");
            mirror::insert(&mut params.headers, name, call.tool);
            let listed = session.memory().tools.clone();
            let tool = match listed {
                Some(tools) => find(&tools, call.tool),
                None => self.find_tool(call.tool).await?,
            };
            if let Some(tool) = tool {
                tool.mirrors().write(arguments, &mut params.headers);
            }
        }
        Ok(params)
    }
}

impl Call<'_> {
    fn sent(&self, id: u64) -> Sent {
        let sent = if self.read_only {
            Sent::read(id)
        } else {
            Sent::write(id)
        };
        sent.after_uncertain(self.after_uncertain)
    }
}
