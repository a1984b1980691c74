//! What a provider of apps must do, and what it is given.

use std::fmt;
use std::pin::Pin;

use serde_json::Value;

/// A provider's answer. An error promises that nothing changed there.
pub type ProviderFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T, Unavailable>> + Send + 'a>>;

/// A service that has tools for connected accounts, such as [`McpProvider`](super::McpProvider).
pub trait Provider: Send + Sync + 'static {
    /// The account's tools as they are now, never from a cache.
    fn tools<'a>(&'a self, connection: &'a Connection) -> ProviderFuture<'a, Vec<AppTool>>;

    /// Sends one call of `tool`, at its version, and never retries it.
    ///
    /// A call that may have arrived is [`Execution::unsuccessful`], not an error.
    fn execute<'a>(
        &'a self,
        connection: &'a Connection,
        tool: &'a AppTool,
        arguments: &'a Value,
        operation_id: &'a str,
    ) -> ProviderFuture<'a, Execution>;
}

/// A customer's account at a provider. Make it from the API's own records, never from arguments.
#[derive(Clone, PartialEq, Eq)]
pub struct Connection {
    pub(super) tenant: String,
    pub(super) id: String,
    pub(super) revision: i64,
    pub(super) toolkit: String,
    user: Option<String>,
    credential: Option<String>,
}

impl Connection {
    /// The API must raise `revision` whenever the account behind `id` may have changed.
    pub fn new(
        tenant: impl Into<String>,
        id: impl Into<String>,
        revision: i64,
        toolkit: impl Into<String>,
    ) -> Self {
        Self {
            tenant: tenant.into(),
            id: id.into(),
            revision,
            toolkit: toolkit.into(),
            user: None,
            credential: None,
        }
    }

    /// Names the account at the provider. The audit shows it.
    #[must_use]
    pub fn with_user(mut self, user: impl Into<String>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// The secret with which the provider is called. The ledger never stores it.
    #[must_use]
    pub fn with_credential(mut self, credential: impl Into<String>) -> Self {
        self.credential = Some(credential.into()).filter(|secret| !secret.is_empty());
        self
    }

    /// The API's id for the connection.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The account's name at the provider.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    /// The account's secret.
    pub fn credential(&self) -> Option<&str> {
        self.credential.as_deref()
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Connection")
            .field("id", &self.id)
            .field("revision", &self.revision)
            .field("toolkit", &self.toolkit)
            .finish_non_exhaustive()
    }
}

/// A tool as its provider describes it. All of it is untrusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AppTool {
    /// Its name at the provider.
    pub slug: String,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
    /// What the provider says that it does.
    pub description: Option<String>,
    /// Its version, if the provider has versions. `latest` counts as none.
    pub version: Option<String>,
    /// Whether the provider reports this version as deprecated.
    pub deprecated: bool,
}

impl AppTool {
    /// A tool with no description and no version.
    pub fn new(slug: impl Into<String>, input_schema: Value) -> Self {
        Self {
            slug: slug.into(),
            input_schema,
            description: None,
            version: None,
            deprecated: false,
        }
    }
}

/// What a provider answered to a call.
#[must_use]
pub struct Execution {
    pub(super) successful: bool,
    pub(super) data: Value,
    pub(super) log_id: Option<String>,
}

impl Execution {
    /// The provider reports success.
    pub fn successful(data: Value) -> Self {
        Self {
            successful: true,
            data,
            log_id: None,
        }
    }

    /// The provider reports a failure, or gave no answer. Either way, an effect may exist.
    pub fn unsuccessful(data: Value) -> Self {
        Self {
            successful: false,
            ..Self::successful(data)
        }
    }

    /// The reference by which the call is found in the provider's logs.
    pub fn log_id(mut self, log_id: impl Into<String>) -> Self {
        self.log_id = Some(log_id.into());
        self
    }
}

impl fmt::Debug for Execution {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Execution")
            .field("successful", &self.successful)
            .finish_non_exhaustive()
    }
}

/// The provider could not be asked, and nothing changed there.
#[derive(Clone, Debug)]
pub struct Unavailable(pub(super) String);

impl Unavailable {
    /// The caller reads `reason`, so it must hold no URL or secret.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unavailable {}
