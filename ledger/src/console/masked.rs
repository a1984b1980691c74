//! An action without its private values, for every view but the approver's exact one.
//!
//! An action stores its texts as they came, and a purpose or another argument can quote a private value.

use serde_json::Value;
use toolroute::Operation;
use toolroute::agent::Proposal;
use toolroute_model::json::Json;

use super::problem::Problem;
use super::settings::Settings;
use crate::budget::{MAX_SHOWN_BYTES, abridge};
use crate::json;
use crate::scrub::Private;

#[derive(Default)]
pub(super) struct Masked {
    pub purpose: Option<String>,
    pub task: Option<String>,
    pub arguments: Option<Value>,
    /// The arguments for the API's function that names ids. Quotations are left in, since
    /// otherwise a call could hide a name from its approver by quoting the id in a private value.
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
        let abridged = (subject.clone()).map(|value| abridge(value, MAX_SHOWN_BYTES).to_string());
        Self {
            purpose: (proposal.context.purpose()).map(|text| scrubber.statement(text)),
            task: (proposal.context.task()).map(|text| scrubber.statement(text)),
            arguments: abridged.map(|json| scrubber.body(json.as_bytes())),
            subject,
        }
    }
}
