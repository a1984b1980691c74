//! Keeps the consumer agent from asking a person for what `same_effect` would then refuse.

use axum::http::StatusCode;
use toolroute::__private::{DuplicateProposal, codes};
use toolroute::agent::Proposal;
use toolroute::{Channel, Operation};

use crate::audit::Handling;
use crate::refusal::Refusal;
use crate::same_effect::effect_of_proposal;
use crate::store::{Entry, Kind, Locked, Precedent};
use crate::{Error, Ledger};

impl Ledger {
    /// Only the principal's own operations count here. `authorize` has not yet seen this caller, who
    /// must learn nothing of another's. The layer checks them all when the call starts.
    pub(super) async fn duplicate_of(
        &self,
        proposal: &Proposal,
    ) -> Result<Option<DuplicateProposal>, Error> {
        let is_called = |operation: &Operation| operation.name() == proposal.operation;
        let operation = self.operations().iter().copied().find(is_called);
        let effect = effect_of_proposal(operation.filter(|_| proposal.needs_approval), proposal);
        let original = match self.precedent_of(effect.as_ref()).await? {
            Precedent::Original(original) if original.principal == proposal.principal.id() => {
                original
            }
            _ => return Ok(None),
        };
        let entry = Entry {
            name: Some(&proposal.operation),
            channel: Some(Channel::Agent.as_str()),
            verdict: Some(Handling::Duplicate.as_str()),
            status: Some(StatusCode::CONFLICT),
            code: Some(codes::DUPLICATE_OPERATION.to_owned()),
            ..Entry::default()
        };
        let mut first = Locked::by_id(self.database(), &original.id).await?;
        first.attempts += 1;
        first.append_to_latest(Kind::Attempt, &entry);
        first.commit().await?;
        let body = Refusal::Duplicate(original.state).body(&[("operation_id", &original.id)]);
        Ok(Some(DuplicateProposal(body.to_string())))
    }
}
