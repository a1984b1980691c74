//! Who proposes an action, and the proof that a person granted it.

/// The user or service that a credential stands for. It stays the same when the credential is rotated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Principal {
    tenant: String,
    id: String,
}

impl Principal {
    /// The principal `id` within `tenant`, whose people decide on its actions.
    pub fn new(tenant: impl Into<String>, id: impl Into<String>) -> Self {
        Self {
            tenant: tenant.into(),
            id: id.into(),
        }
    }

    /// The tenant.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The principal's name within the tenant.
    pub fn id(&self) -> &str {
        &self.id
    }
}

/// Tells a handler or a layer that a person granted this very request.
///
/// It is an extension of the request. Only toolroute can make one.
#[derive(Clone, Debug)]
pub struct Grant {
    pub(super) action_id: String,
    pub(super) principal: Principal,
}

impl Grant {
    /// The action that was granted.
    pub fn action_id(&self) -> &str {
        &self.action_id
    }

    /// Who proposed it.
    pub fn principal(&self) -> &Principal {
        &self.principal
    }
}
