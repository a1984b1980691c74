//! An action without its private values, for every view but the approver's exact one.
//!
//! Release 0.1 stored an agent's purpose as it came, and a purpose can quote a private value.

use serde_json::Value;
use toolroute::Operation;
use toolroute::agent::Proposal;
use toolroute_model::json::Json;

use super::problem::Problem;
use super::settings::Settings;
use crate::record::budget::{MAX_SHOWN_BYTES, abridge};
use crate::record::json;
use crate::record::scrub::Private;

#[derive(Default)]
pub(super) struct Masked {
    pub purpose: Option<String>,
    pub task: Option<String>,
    pub arguments: Option<Value>,
    /// The same without a limit on their size, for the API's function that names ids.
    pub subject: Option<Value>,
}

impl Masked {
    pub(super) async fn of(settings: &Settings, proposal: &Proposal) -> Result<Self, Problem> {
        let operation = settings.operation(&proposal.operation);
        if proposal.arguments.as_ref().map_or(0, String::len) <= MAX_SHOWN_BYTES {
            return Ok(Self::new(proposal, operation));
        }
        // A search for quotations of megabytes would hold up the other tasks of this thread.
        let proposal = proposal.clone();
        let masking = tokio::task::spawn_blocking(move || Self::new(&proposal, operation));
        (masking.await).map_err(|_| Problem::internal(&"an action could not be masked"))
    }

    fn new(proposal: &Proposal, operation: Option<Operation>) -> Self {
        // Without the arguments, nobody can tell what the other texts quote.
        let Some(whole) = &proposal.arguments else {
            return Self::default();
        };
        let masked = proposal.masked_arguments(operation.as_slice());
        let mut private = Private::default();
        match &masked {
            Some(masked) => private.add_masked(Json::assume(whole), Json::assume(masked)),
            None => private.add_unknown(whole.as_bytes()),
        }
        let scrubber = private.scrubber();
        let subject = masked.as_deref().and_then(json::parse);
        Self {
            purpose: (proposal.context.purpose()).map(|text| scrubber.statement(text)),
            task: (proposal.context.task()).map(|text| scrubber.statement(text)),
            arguments: subject.clone().map(|value| abridge(value, MAX_SHOWN_BYTES)),
            subject,
        }
    }
}
