//! What the agent needs of a store.

use std::pin::Pin;

use axum::BoxError;

use super::{Action, Event, Proposal};

/// The answer of an [`Approvals`] store. Its error is logged, so it must hold no argument.
pub type StoreFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T, BoxError>> + Send + 'a>>;

/// A durable, append-only record of actions. `toolroute-ledger` has one.
///
/// The agent applies the rules, and the store settles races by refusing the
/// second of two writers. The agent never appends a decision: the store offers
/// that to the code that authenticates a person.
pub trait Approvals: Send + Sync + 'static {
    /// Stores a proposal. `false` if one with the same [subject](Proposal::subject)
    /// and `ordinal` is stored already.
    fn insert<'a>(&'a self, proposal: &'a Proposal) -> StoreFuture<'a, bool>;

    /// Of the actions with this proposal's [subject](Proposal::subject), the one with the highest `ordinal`.
    fn latest<'a>(&'a self, like: &'a Proposal) -> StoreFuture<'a, Option<Action>>;

    /// The action with this id, whoever proposed it.
    fn get<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<Action>>;

    /// Stores the event that follows `action`'s last. `false` if another has been appended since it was read.
    fn append<'a>(&'a self, action: &'a Action, event: &'a Event) -> StoreFuture<'a, bool>;
}

/// Whom a credential stands for. It outlives the rotation of a credential.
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

/// An extension of each request that runs under a person's grant. Only the agent can make one.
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
