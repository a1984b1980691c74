//! The consumer agent: the assistant that an API's owner hosts for its own customers.
//!
//! It calls the same [`Tools`] as MCP, in the process and with the customer's
//! own credential. It calls no model and has no loop: the host gives
//! [`Session::definitions`] to its model, passes each tool call to
//! [`Session::call`], and returns [`Reply::for_model`].
//!
//! A write becomes an [`Action`], which is stored before it runs. One with
//! `approval: required` waits for a person, and then for [`Session::resume`].
//!
//! ```
//! # use axum::http::request::Parts;
//! use toolroute::CallContext;
//! use toolroute::agent::{Agent, Format};
//!
//! async fn turn(agent: &Agent, customer: &Parts) -> Result<String, toolroute::report::Report> {
//!     let session = agent.session(customer).await?;
//!     let tools = session.definitions(Format::Anthropic);
//!     // The model is shown `tools`, and calls one.
//!     let context = CallContext::default().with_task("chat-7").with_purpose("Find the note");
//!     let reply = session.call("get_note", r#"{"id": "n1"}"#, &context).await;
//!     Ok(reply.for_model())
//! }
//! ```

mod action;
mod approvals;
mod arguments;
mod definitions;
mod propose;
mod reply;
mod resume;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use toolroute_model::json::quote;

pub use self::action::{Action, ActionState, Event, EventKind, Proposal};
pub use self::approvals::{Approvals, Grant, Principal, StoreFuture};
pub use self::definitions::Format;
pub use self::reply::Reply;
use crate::call::{Identity, ToolResult};
use crate::generated::serving::Boxed;
use crate::report::Report;
use crate::{Idempotency, SetupError, Tools};

type Identify = dyn Fn(Parts) -> Boxed<Result<Principal, StatusCode>> + Send + Sync;

/// A catalog's tools, for an assistant in the API's own process. Clones share it.
#[derive(Clone)]
pub struct Agent {
    tools: Tools,
    approvals: Option<(Arc<dyn Approvals>, Arc<Identify>)>,
}

/// From [`Agent::builder`].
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

    /// # Errors
    ///
    /// Without [`approvals`](Self::approvals), if a tool needs approval or an operation key.
    pub fn build(self) -> Result<Agent, SetupError> {
        let unserved: Vec<_> = (self.0.tools.operations())
            .filter(|tool| tool.needs_approval() || tool.idempotency() == Idempotency::Key)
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
        let refused = |status| reply::report(&ToolResult::refused(status), false);
        let identity =
            (self.tools.identify(request).await).map_err(|refusal| refused(refusal.status()))?;
        let mut books = None;
        if let Some((store, identify)) = &self.approvals {
            let (mut own, ()) = axum::http::Request::new(()).into_parts();
            own.headers = identity.headers.clone();
            own.extensions = identity.extensions.clone();
            books = Some(Books {
                store: Arc::clone(store),
                principal: identify(own).await.map_err(refused)?,
                scope: self.scope_of(&identity),
            });
        }
        Ok(Session {
            tools: self.tools.clone(),
            identity,
            books,
        })
    }

    /// The scope's name and its ids, in the order of their names, as a JSON array. It is stored, so its
    /// form may never change.
    fn scope_of(&self, identity: &Identity) -> String {
        let (caller, (_, name)) = (&identity.caller, identity.caller.kind());
        let ids = BTreeSet::from_iter(self.tools.catalog().scopes.get(name).into_iter().flatten());
        let parts = std::iter::once(name).chain(ids.iter().filter_map(|id| caller.id(id)));
        format!("[{}]", parts.map(quote).collect::<Vec<_>>().join(","))
    }
}

/// The agent, with one customer's credential. It is held in memory only, and
/// the API checks it again on every call.
#[derive(Clone)]
pub struct Session {
    tools: Tools,
    identity: Identity,
    books: Option<Books>,
}

/// Where a session's actions are kept, and whose they are.
#[derive(Clone)]
struct Books {
    store: Arc<dyn Approvals>,
    principal: Principal,
    scope: String,
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Agent").field("tools", &self.tools)).finish_non_exhaustive()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}
