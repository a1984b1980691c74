//! What the host application tells the console, and what it is asked.

use std::fmt;
use std::time::Duration;

use axum::http::request::Parts;
use axum::response::Response;
use futures_util::future::BoxFuture;
use serde_json::Value;
use toolroute::Operation;

use crate::Ledger;

/// A shorter token could be guessed.
const MIN_TOKEN_BYTES: usize = 16;

/// Someone whom your sign-in has authenticated. They see one tenant's records, and decide its actions.
///
/// Never make one from an API key: an agent that holds the key could then grant its own calls.
#[derive(Clone)]
#[must_use]
pub struct Person {
    tenant: String,
    name: String,
    pub(super) tenant_name: Option<String>,
    pub(super) csrf_token: Option<String>,
}

impl Person {
    /// `tenant` is the id that the layer's [`Caller`](crate::Caller) has. `name` has 1 to 512 bytes,
    /// and the journal keeps it for good with each decision.
    pub fn new(tenant: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            tenant: tenant.into(),
            name: name.into(),
            tenant_name: None,
            csrf_token: None,
        }
    }

    /// What the top of each page calls the tenant. By default it shows the id.
    pub fn with_tenant_name(self, name: impl Into<String>) -> Self {
        Self {
            tenant_name: Some(name.into()),
            ..self
        }
    }

    /// Puts your session's token in each form's `csrf` field, in place of the console's own.
    ///
    /// One token then serves your forms and the console's, and ends with the session. No other site
    /// may be able to learn it. A token of fewer than 16 bytes is not used.
    pub fn with_csrf_token(self, token: impl Into<String>) -> Self {
        Self {
            csrf_token: Some(token.into()).filter(|token| token.len() >= MIN_TOKEN_BYTES),
            ..self
        }
    }

    /// The tenant's id.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The name that goes on their decisions.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for Person {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Person")
            .field("tenant", &self.tenant)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// A call that a page shows, as [`Console::name_with`](super::Console::name_with) gets it.
///
/// A model chose its ids, and they may be another tenant's. Look them up within [`tenant`](Self::tenant).
#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) tenant: String,
    pub(super) operation: String,
    pub(super) arguments: Value,
}

impl Subject {
    /// The tenant's id.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The tool's name.
    pub fn operation(&self) -> &str {
        &self.operation
    }

    /// The call's arguments, with private values masked.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }
}

pub(super) type Hook<In, Out> = Box<dyn Fn(In) -> BoxFuture<'static, Out> + Send + Sync>;

/// Labels, each with the name of something that a call's ids stand for.
pub(super) type Names = Vec<(String, String)>;

pub(super) struct Settings {
    pub ledger: Ledger,
    pub tools: Vec<Operation>,
    pub identify: Hook<Parts, Result<Person, Response>>,
    pub name: Option<Hook<Subject, Names>>,
    pub may_settle: Option<Hook<Person, bool>>,
    pub title: String,
    pub sign_in: Option<String>,
    pub sign_out: Option<String>,
    pub grants_last_for: Duration,
}

impl Settings {
    /// `None` for a tool that has left the catalog.
    pub(super) fn tool(&self, name: &str) -> Option<Operation> {
        self.tools.iter().copied().find(|tool| tool.name() == name)
    }
}
