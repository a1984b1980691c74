//! Works out which values of a request are private, and what the audit may show of it.

use axum::http::request::Parts;
use toolroute::__private::ledger::{RestArguments, definition_of};
use toolroute::CallContext;
use toolroute::agent::Proposal;
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::{Json, ObjectWriter};
use toolroute_model::mask::mask;

use super::reading::{Reading, Sent};
use crate::record::budget::{MAX_BRIEF_BYTES, MAX_BRIEF_STATEMENT_BYTES, abridge, cut};
use crate::record::entry::Details;
use crate::record::json::string;
use crate::record::scrub::Private;

/// `replaced` is an action whose task and purpose the call has taken over, and may quote.
pub(super) fn describe(
    reading: &Reading,
    context: &CallContext,
    sent: &Sent,
    replaced: Option<&Proposal>,
) -> (Private, Details) {
    let (mut private, mut credentials) = (Private::default(), Private::default());
    let ((types, definition), Sent { parts, body, .. }) = (definition_of(reading.tool), sent);
    let masked = reading
        .arguments
        .as_ref()
        .map(|_| mask(types, &definition.input, reading.json()));
    let outside_catalog = reading.valid().is_none();
    if reading.valid().is_none_or(RestArguments::has_opaque_body) {
        private.add_unknown(body);
    }
    if outside_catalog {
        // Parts of such a request may belong to no argument. All of it is private, except what the catalog shows.
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        pairs.for_each(|(_, value)| private.add(&value));
        private.remove_all(masked.as_deref().map_or(Json::NULL, Json::assume));
    }
    if let Some(masked) = &masked {
        private.add_masked(reading.json(), Json::assume(masked));
    }
    if let Some(whole) = replaced
        .and_then(|proposal| proposal.arguments.as_deref())
        .map(Json::assume)
    {
        private.add_masked(whole, Json::assume(&mask(types, &definition.input, whole)));
    }
    for word in credential_words(parts) {
        private.add_credential(word);
        credentials.add_credential(word);
    }

    // An argument that is not private is shown, also if a private one repeats it.
    let arguments =
        masked.map(|masked| credentials.scrubber().body(without_key(&masked).as_bytes()));
    let scrubber = std::cell::LazyCell::new(|| private.scrubber());
    let statement = |text: Option<&str>| Some(scrubber.statement(text?));
    let details = Details {
        task: statement(context.task()),
        purpose: statement(context.purpose()),
        authorization: statement(context.authorization()),
        arguments,
        outside_catalog,
        ..Details::default()
    };
    drop(scrubber);
    (private, details)
}

/// The key must go before scrubbing, which could mask a part of its name and so disguise it.
pub(super) fn without_key(arguments: &str) -> String {
    let mut kept = ObjectWriter::default();
    for (name, value) in Json::assume(arguments).members() {
        let name = string(name);
        if name != OPERATION_KEY {
            kept.member(&name, value.text());
        }
    }
    kept.finish()
}

fn credential_words(parts: &Parts) -> impl Iterator<Item = &str> {
    let lines = ["authorization", "x-api-key", "cookie"]
        .into_iter()
        .flat_map(|name| parts.headers.get_all(name));
    let words = lines
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split([' ', ';', '=']));
    words.filter(|word| word.len() >= 16)
}

/// Runs `work` on a thread of its own if it `is_long`, so that it holds up no other call. `None` if it panicked there.
pub(super) async fn aside<T: Send + 'static>(
    is_long: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    match is_long {
        true => tokio::task::spawn_blocking(work).await.ok(),
        false => Some(work()),
    }
}

/// What is kept of a call that did not reach the handler.
pub(super) fn brief(details: Details) -> Details {
    let shorten = |text: Option<String>| Some(cut(text?, MAX_BRIEF_STATEMENT_BYTES));
    Details {
        task: shorten(details.task),
        purpose: shorten(details.purpose),
        authorization: shorten(details.authorization),
        arguments: (details.arguments).map(|arguments| abridge(arguments, MAX_BRIEF_BYTES)),
        ..details
    }
}
