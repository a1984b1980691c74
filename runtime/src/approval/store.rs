//! The trait of a store that keeps actions.

use std::fmt;
use std::pin::Pin;

use axum::BoxError;

use super::action::Action;
use super::event::Event;
use super::proposal::Proposal;

/// The answer of an [`Approvals`] store. Its error is logged, so it must hold no argument.
pub type StoreFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T, BoxError>> + Send + 'a>>;

/// A durable, append-only record of actions. `toolroute-ledger` has one.
///
/// The agent applies the rules, and the store settles races by refusing the
/// second of two writers. The agent never appends a decision: the store offers
/// that to the code that authenticates a person.
pub trait Approvals: Send + Sync + 'static {
    /// Stores a proposal. `false` if one with the same [subject](Proposal::subject)
    /// and `ordinal` is stored already. A store that has no room for it fails with [`TooManyPending`].
    fn insert<'a>(&'a self, proposal: &'a Proposal) -> StoreFuture<'a, bool>;

    /// Of the actions with this proposal's [subject](Proposal::subject), the one with the highest `ordinal`.
    fn latest<'a>(&'a self, like: &'a Proposal) -> StoreFuture<'a, Option<Action>>;

    /// The action with this id, whoever proposed it.
    fn get<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<Action>>;

    /// Stores the event that follows `action`'s last. `false` if another has been appended since it was read.
    fn append<'a>(&'a self, action: &'a Action, event: &'a Event) -> StoreFuture<'a, bool>;
}

/// The error with which a store declines a proposal, because too much of its principal's already
/// waits for a person. The caller is told `too_many_pending_actions`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TooManyPending;

impl fmt::Display for TooManyPending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("this principal's pending actions would be too many, or too large")
    }
}

impl std::error::Error for TooManyPending {}

/// The error with which the ledger declines a proposal that `same_effect` would refuse. It holds
/// the JSON that the caller is told.
#[derive(Debug)]
pub struct DuplicateProposal(pub String);

impl fmt::Display for DuplicateProposal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an earlier call has had the same effect")
    }
}

impl std::error::Error for DuplicateProposal {}
