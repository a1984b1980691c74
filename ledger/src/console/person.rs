//! Who is at the console.

use std::fmt;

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
