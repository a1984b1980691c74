//! What a handler can learn about the tool call that it serves.

use std::fmt;
use std::sync::Arc;

use axum::http::request::Parts;

use crate::{Operation, Route};

/// The way by which a tool call arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channel {
    /// An MCP client.
    Mcp,
    /// The API's own consumer agent.
    Agent,
}

impl Channel {
    /// `"mcp"` or `"agent"`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Agent => "agent",
        }
    }
}

/// What a call is made for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// A caller wants its result, and that of any job that it starts.
    Whole,
    /// The test kit wants the result of this one request.
    #[cfg(feature = "testing")]
    Alone,
    /// It starts a job or asks about one, so toolroute reads its answer before a caller does.
    Status,
    /// Another tool's handler makes it, and reads its answer.
    Step,
}

/// An extension of each request that a tool call makes. A plain REST request
/// has none, and no network client can add one.
///
/// ```
/// use axum::http::Extensions;
/// use toolroute::Invocation;
///
/// async fn handler(extensions: Extensions) -> &'static str {
///     extensions.get::<Invocation>().map_or("rest", |invocation| invocation.channel().as_str())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Invocation {
    pub(crate) operation: Operation,
    pub(crate) route: Route,
    pub(crate) channel: Channel,
    pub(crate) context: CallContext,
}

impl Invocation {
    /// The operation that was called.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// The way by which the call arrived.
    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// What the caller stated about the call.
    pub fn context(&self) -> &CallContext {
        &self.context
    }
}

/// What a caller says that a call is for. It is a statement for the audit, and grants nothing.
///
/// An MCP client sends it as `_meta["toolroute/context"]`, and a REST client as
/// the headers `Toolroute-Task` and `Toolroute-Purpose`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct CallContext {
    task: Option<Arc<str>>,
    purpose: Option<Arc<str>>,
    authorization: Option<Arc<str>>,
}

impl CallContext {
    /// The context of a request, whether it is a tool call or plain REST.
    pub fn of(request: &Parts) -> Self {
        if let Some(invocation) = request.extensions.get::<Invocation>() {
            return invocation.context.clone();
        }
        let header = |name: &str| {
            request
                .headers
                .get(name)
                .map(|value| String::from_utf8_lossy(value.as_bytes()).into())
        };
        Self {
            task: header("toolroute-task"),
            purpose: header("toolroute-purpose"),
            authorization: None,
        }
    }

    /// Names the piece of work that the call belongs to.
    #[must_use]
    pub fn with_task(self, task: impl Into<Arc<str>>) -> Self {
        Self {
            task: Some(task.into()),
            ..self
        }
    }

    /// Says why the call is made.
    #[must_use]
    pub fn with_purpose(self, purpose: impl Into<Arc<str>>) -> Self {
        Self {
            purpose: Some(purpose.into()),
            ..self
        }
    }

    /// Says how the caller obtained authorization. No one verifies it.
    #[must_use]
    pub fn with_authorization(self, statement: impl Into<Arc<str>>) -> Self {
        Self {
            authorization: Some(statement.into()),
            ..self
        }
    }

    /// The piece of work that the call belongs to.
    pub fn task(&self) -> Option<&str> {
        self.task.as_deref()
    }

    /// Why the call is made.
    pub fn purpose(&self) -> Option<&str> {
        self.purpose.as_deref()
    }

    /// How the caller says that it obtained authorization.
    pub fn authorization(&self) -> Option<&str> {
        self.authorization.as_deref()
    }
}

/// Shows no text, which may quote a customer.
impl fmt::Debug for CallContext {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CallContext")
            .finish_non_exhaustive()
    }
}
