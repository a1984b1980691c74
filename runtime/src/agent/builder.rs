//! Sets up the agent, and opens a session for each customer's request.

use std::fmt;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;

use super::session::Session;
use crate::approval::{ActionLog, ActionRunner, Approvals, Principal, scope_of};
use crate::call::ToolResult;
use crate::generated::serving::Boxed;
use crate::report::Report;
use crate::{Channel, SetupError, Tools};

type Identify = dyn Fn(Parts) -> Boxed<Result<Principal, StatusCode>> + Send + Sync;

/// A catalog's tools, for an assistant in the API's own process. Clones share it.
///
/// See the [module's example](crate::agent).
#[derive(Clone)]
pub struct Agent {
    tools: Tools,
    approvals: Option<(Arc<dyn Approvals>, Arc<Identify>)>,
}

/// An [`Agent`]'s settings, from [`Agent::builder`].
#[derive(Debug)]
#[must_use]
pub struct AgentBuilder(Agent);

impl AgentBuilder {
    /// Keeps actions in `store`, under the principal that `identify` finds for a credential.
    ///
    /// `identify` sees what a tool call inherits of the customer's request, before
    /// any middleware, so it authenticates as `Scope` does. It must name the principal as the API's operation keys do.
    pub fn approvals<F, P, E>(
        mut self,
        store: impl Approvals,
        identify: impl Fn(Parts) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<P, E>> + Send + 'static,
        P: Into<Principal>,
        E: IntoResponse,
    {
        let identify = move |parts| -> Boxed<_> {
            let found = identify(parts);
            Box::pin(async {
                (found.await.map(P::into)).map_err(|refusal| refusal.into_response().status())
            })
        };
        self.0.approvals = Some((Arc::new(store), Arc::new(identify)));
        self
    }

    /// Checks the settings, and makes the agent.
    ///
    /// # Errors
    ///
    /// Without [`approvals`](Self::approvals), if a tool needs approval or an operation key.
    pub fn build(self) -> Result<Agent, SetupError> {
        let unserved: Vec<_> = (self.0.tools.operations())
            .filter(|tool| tool.needs_approval() || tool.takes_key())
            .map(|tool| format!("`{}`", tool.name()))
            .collect();
        if self.0.approvals.is_some() || unserved.is_empty() {
            return Ok(self.0);
        }
        Err(SetupError::new(format!(
            "the agent has nowhere to keep the approvals and operation keys of {}; \
             call `.approvals(ledger, identify)`, or leave those tools out with `Tools::read_only` or `Tools::groups`",
            unserved.join(", ")
        )))
    }
}

impl Agent {
    /// Starts an agent that offers `tools`.
    pub fn builder(tools: Tools) -> AgentBuilder {
        AgentBuilder(Self {
            tools,
            approvals: None,
        })
    }

    /// Authenticates a customer's request, as an MCP request would be.
    ///
    /// # Errors
    ///
    /// A rejected report, if the API refuses the credential.
    pub async fn session(&self, request: &Parts) -> Result<Session, Report> {
        let refused = |status| Report::from_result(ToolResult::refused(status), false);
        let identity =
            (self.tools.identify(request).await).map_err(|refusal| refused(refusal.status()))?;
        let mut log = None;
        if let Some((store, identify)) = &self.approvals {
            let (mut inherited, ()) = axum::http::Request::new(()).into_parts();
            inherited.headers = identity.headers.clone();
            inherited.extensions = identity.extensions.clone();
            log = Some(ActionLog {
                store: Arc::clone(store),
                principal: identify(inherited).await.map_err(refused)?,
                scope: scope_of(&self.tools, &identity),
            });
        }
        Ok(Session {
            runner: ActionRunner {
                tools: self.tools.clone(),
                identity,
                channel: Channel::Agent,
                log,
            },
        })
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Agent").field("tools", &self.tools)).finish_non_exhaustive()
    }
}
