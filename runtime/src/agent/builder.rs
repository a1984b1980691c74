//! Sets up the agent, and opens a session for each customer's request.

use std::fmt;
use std::sync::Arc;

use axum::http::request::Parts;

use super::session::{ActionStore, Session};
use crate::call::setup::safeguards::ADD_THE_LAYER;
use crate::call::{ToolResult, identify};
use crate::report::Report;
use crate::{SetupError, Tools};

/// A catalog's tools, for an assistant in the API's own process. Clones share it.
///
/// See the [module's example](crate::agent).
#[derive(Clone)]
pub struct Agent {
    tools: Tools,
    actions: Option<Arc<dyn ActionStore>>,
}

/// An [`Agent`]'s settings, from [`Agent::builder`].
#[derive(Debug)]
#[must_use]
pub struct AgentBuilder(Agent);

impl AgentBuilder {
    /// Gives the agent the `toolroute_ledger::Ledger` whose layer is on the API's router. It reads its actions there.
    pub fn approvals(mut self, ledger: impl ActionStore) -> Self {
        self.0.actions = Some(Arc::new(ledger));
        self
    }

    /// Checks the settings, and makes the agent.
    ///
    /// # Errors
    ///
    /// If a tool writes or needs approval, and the ledger's layer is not on its route, or
    /// [`approvals`](Self::approvals) was not called.
    pub fn build(self) -> Result<Agent, SetupError> {
        const OR_LEAVE_OUT: &str =
            "leave those tools out with `Tools::read_only` or `Tools::groups`";
        let tools = &self.0.tools;
        let recorded =
            || (tools.operations()).filter(|tool| tool.needs_approval() || !tool.is_read());
        let unwatched: String = recorded()
            .filter_map(|tool| Some((tool.name(), tools.route_without_ledger(tool)?)))
            .map(|(name, route)| format!("\n    `{route}`, for `{name}`"))
            .collect();
        let mut faults = Vec::new();
        if !unwatched.is_empty() {
            faults.push(format!(
                "the ledger records each of the agent's writes and asks for its approvals, and its layer is not on these routes:{unwatched}\n\
                 {ADD_THE_LAYER}\nhelp: or {OR_LEAVE_OUT}"
            ));
        }
        let names: Vec<_> = recorded()
            .map(|tool| format!("`{}`", tool.name()))
            .collect();
        if self.0.actions.is_none() && !names.is_empty() {
            faults.push(format!(
                "the agent has nowhere to read the actions of {}; call `.approvals(ledger)`, or {OR_LEAVE_OUT}",
                names.join(", ")
            ));
        }
        match faults.is_empty() {
            true => Ok(self.0),
            false => Err(SetupError(faults)),
        }
    }
}

impl Agent {
    /// Starts an agent that offers `tools`.
    pub fn builder(tools: Tools) -> AgentBuilder {
        AgentBuilder(Self {
            tools,
            actions: None,
        })
    }

    /// Authenticates a customer's request, as an MCP request would be.
    ///
    /// # Errors
    ///
    /// A rejected report, if the API refuses the credential.
    pub async fn session(&self, request: &Parts) -> Result<Session, Report> {
        match identify(&self.tools, request).await {
            Ok(identity) => Ok(Session {
                tools: self.tools.clone(),
                identity,
                actions: self.actions.clone(),
            }),
            Err(refusal) => Err(crate::report::report_of(
                ToolResult::refused(refusal.status()),
                false,
            )),
        }
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Agent").field("tools", &self.tools)).finish_non_exhaustive()
    }
}
