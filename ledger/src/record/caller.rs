//! Whose operation it is.

use toolroute::agent::Principal;

/// Tells the ledger who makes a call, in the API's own ids. Your `identify` function returns one.
///
/// The journal keeps the ids for good, so none may be a secret.
///
/// ```
/// let caller = toolroute_ledger::Caller::new("acme", "ann").with_credential_id("key_7");
/// assert_eq!(caller.principal(), "ann");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub(crate) tenant: String,
    pub(crate) principal: String,
    pub(crate) credential: Option<String>,
    pub(crate) is_exempt: bool,
}

impl Caller {
    /// The `tenant` owns the audit and sets the retention. The `principal`, within
    /// it, has keys of its own, and must stay the same when a credential is rotated.
    pub fn new(tenant: impl Into<String>, principal: impl Into<String>) -> Self {
        Self {
            tenant: tenant.into(),
            principal: principal.into(),
            credential: None,
            is_exempt: false,
        }
    }

    /// The id of the credential that was presented, never the credential itself.
    #[must_use]
    pub fn with_credential_id(self, id: impl Into<String>) -> Self {
        Self {
            credential: Some(id.into()),
            ..self
        }
    }

    /// Lets this caller's requests run without a grant. It is meant for a person in the API's own web app.
    ///
    /// Decide it from the credential, never from anything else that a request says. Keys and
    /// `same_effect` still hold, and the consumer agent still waits.
    #[must_use]
    pub fn exempt_from_approval(self, is_exempt: bool) -> Self {
        Self { is_exempt, ..self }
    }

    /// The tenant's id.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The principal's id.
    pub fn principal(&self) -> &str {
        &self.principal
    }
}

impl From<Caller> for Principal {
    fn from(caller: Caller) -> Self {
        Self::new(caller.tenant, caller.principal)
    }
}
