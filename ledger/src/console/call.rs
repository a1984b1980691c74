//! What a page may say of a call: its masked texts, and the names that its ids stand for.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroute::Operation;
use toolroute::agent::Proposal;
use toolroute_model::json::Json;

use super::data::{folded, text};
use super::host::{Names, Settings, Subject};
use super::visit::{Problem, Visit};
use crate::Error;
use crate::record::budget::{MAX_SHOWN_BYTES, MAX_STATEMENT_BYTES, abridge, cut};
use crate::record::digest::digest;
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

const NAMING_TIME: Duration = Duration::from_secs(5);
const MAX_NAMES: usize = 32;

/// It is stored as JSON, so fields may only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Seen {
    /// The catalog's description of the operation.
    description: Option<String>,
    names: Names,
    /// Whether the API's function gave no answer.
    lacks_names: bool,
    #[serde(skip)]
    is_kept: bool,
}

impl Seen {
    /// What the catalog and the API say now.
    pub(super) async fn now(visit: &Visit, operation: &str, arguments: Option<&Value>) -> Self {
        let names = names(visit, operation, arguments).await;
        let known = visit.settings.operation(operation);
        Self {
            description: known.map(|operation| operation.description().to_owned()),
            lacks_names: names.is_none(),
            names: names.unwrap_or_default(),
            is_kept: false,
        }
    }

    /// What the person who decided this action saw, if they decided it in the console.
    pub(super) async fn kept(visit: &Visit, action_id: &str) -> Result<Option<Self>, Error> {
        let stored =
            crate::store::actions::seen(&visit.settings.ledger.0.database, action_id).await?;
        let seen = stored.and_then(|json| serde_json::from_str(&json).ok());
        Ok(seen.map(|seen| Self {
            is_kept: true,
            ..seen
        }))
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// A card's form carries this, so that a grant keeps the very names that were on the card.
    pub(super) fn digest(&self) -> String {
        digest([self.to_json().as_bytes()])
    }

    pub(super) fn description(&self) -> Markup {
        html! {
            p.description { @match &self.description {
                Some(description) => (description),
                None => "This operation is no longer in the catalog.",
            } }
        }
    }

    /// Rows of a `dl`.
    pub(super) fn rows(&self) -> Markup {
        html! {
            @for (label, name) in &self.names {
                dt { (text(label)) }
                dd { div.name { (folded(name)) } @if self.is_kept { " " span.quiet { "as the approver saw it" } } }
            }
            @if self.lacks_names { dt { "Names" } dd.fault { "The API did not say what the ids stand for." } }
        }
    }
}

/// `None` if the API's function panicked or took too long.
async fn names(visit: &Visit, operation: &str, arguments: Option<&Value>) -> Option<Names> {
    let Some((name, arguments)) = visit.settings.name.as_ref().zip(arguments) else {
        return Some(Names::new());
    };
    let subject = Subject {
        tenant: visit.person.tenant().to_owned(),
        operation: operation.to_owned(),
        arguments: arguments.clone(),
    };
    let naming = AssertUnwindSafe(async { name(subject).await }).catch_unwind();
    let Ok(Ok(names)) = tokio::time::timeout(NAMING_TIME, naming).await else {
        tracing::warn!(
            operation,
            "the function that names ids panicked or took too long"
        );
        return None;
    };
    let shorten = |text| cut(text, MAX_STATEMENT_BYTES);
    let names = names.into_iter().take(MAX_NAMES);
    Some(
        names
            .map(|(label, name)| (shorten(label), shorten(name)))
            .collect(),
    )
}
