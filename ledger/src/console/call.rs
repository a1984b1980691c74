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

use super::data::{brief, folded, text};
use super::host::{Names, Subject};
use super::visit::{Problem, Visit};
use crate::Error;
use crate::record::budget::{MAX_SHOWN_BYTES, MAX_STATEMENT_BYTES, abridge, cut};
use crate::record::json;
use crate::record::scrub::Private;

/// How many earlier actions are read for one.
pub(super) const MAX_ANCESTORS: usize = 16;

/// An action without its private values, for every view but the approver's exact one.
pub(super) struct Masked {
    pub purpose: Option<String>,
    pub task: Option<String>,
    pub arguments: Option<Value>,
    /// The same without a limit on their size, for the API's function that names ids.
    pub subject: Option<Value>,
}

impl Masked {
    pub(super) async fn of(visit: &Visit, proposal: &Proposal) -> Result<Self, Problem> {
        let tool = visit.settings.tool(&proposal.operation);
        // Release 0.1 stored an agent's purpose as it came, and a revision took it over. Its actions have no request.
        let (mut earlier, mut next) = (Vec::new(), proposal.replaces.clone());
        while let Some(id) =
            next.filter(|_| proposal.request.is_none() && earlier.len() < MAX_ANCESTORS)
        {
            let action = visit.actions().get(&id).await?;
            next = action
                .as_ref()
                .and_then(|action| action.proposal().replaces.clone());
            earlier.extend(action.map(|action| action.proposal().clone()));
        }
        if earlier.is_empty()
            && proposal.arguments.as_ref().map_or(0, String::len) <= MAX_SHOWN_BYTES
        {
            return Ok(Self::new(proposal, &[], tool));
        }
        // A search for quotations of megabytes would hold up the other tasks of this thread.
        let proposal = proposal.clone();
        let masking = tokio::task::spawn_blocking(move || Self::new(&proposal, &earlier, tool));
        (masking.await).map_err(|_| Problem::internal(&"an action could not be masked"))
    }

    fn new(proposal: &Proposal, earlier: &[Proposal], tool: Option<Operation>) -> Self {
        let (mut private, mut is_known) = (Private::default(), true);
        let mut masked = None;
        for proposal in earlier.iter().chain([proposal]) {
            masked = proposal.masked_arguments(tool.as_slice());
            match (&proposal.arguments, &masked) {
                (Some(whole), Some(masked)) => {
                    private.add_masked(Json::assume(whole), Json::assume(masked))
                }
                (Some(whole), None) => private.add_unknown(whole.as_bytes()),
                (None, _) => is_known = false,
            }
        }
        let scrubber = private.scrubber();
        // Without the arguments, nobody can tell what the other texts quote.
        let statement = |text: Option<&str>| Some(scrubber.statement(text.filter(|_| is_known)?));
        let subject = masked.as_deref().and_then(json::parse);
        Self {
            purpose: statement(proposal.context.purpose()),
            task: statement(proposal.context.task()),
            arguments: subject.clone().map(|value| abridge(value, MAX_SHOWN_BYTES)),
            subject,
        }
    }
}

const NAMING_TIME: Duration = Duration::from_secs(5);
const MAX_NAMES: usize = 32;
const NO_NAMES: &str = "The API did not say what the ids stand for.";

/// What a page says about a call beside its arguments. A decision keeps it, since names change.
/// It is stored as JSON, so fields may only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Seen {
    /// The catalog's description of the tool.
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
        let known = visit.settings.tool(operation);
        Self {
            description: known.map(|operation| operation.description().to_owned()),
            lacks_names: names.is_none(),
            names: names.unwrap_or_default(),
            is_kept: false,
        }
    }

    /// What the person saw who decided this action in the console, or else what is said now.
    pub(super) async fn kept_or_now(
        visit: &Visit,
        action_id: Option<&str>,
        tool: &str,
        arguments: Option<&Value>,
    ) -> Result<Self, Error> {
        if let Some(id) = action_id
            && let Some(json) =
                crate::store::actions::seen(&visit.settings.ledger.0.database, id).await?
            && let Ok(seen) = serde_json::from_str(&json)
        {
            return Ok(Self {
                is_kept: true,
                ..seen
            });
        }
        Ok(Self::now(visit, tool, arguments).await)
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// The start of the first few names, for a row of a list.
    pub(super) fn line(&self) -> Markup {
        html! {
            @if !self.names.is_empty() {
                p.gist { @for (label, name) in self.names.iter().take(3) {
                    span { span.quiet { (brief(label, 40)) } " " span.name { (brief(name, 80)) } }
                } }
            }
            @if self.lacks_names { p.gist.fault { (NO_NAMES) } }
        }
    }

    pub(super) fn description(&self) -> Markup {
        html! {
            p.description { @match &self.description {
                Some(description) => (description),
                None => "This tool is no longer in the catalog.",
            } }
        }
    }

    /// Rows of a `dl`.
    pub(super) fn rows(&self) -> Markup {
        html! {
            @for (label, name) in &self.names {
                dt { (text(label)) }
                dd { div.name { (folded(name)) } }
            }
            @if self.is_kept && !self.names.is_empty() { dt {} dd.quiet { "As the approver saw it" } }
            @if self.lacks_names { dt { "Names" } dd.fault { (NO_NAMES) } }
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
