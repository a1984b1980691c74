//! Works out which values of a request are private, and what the audit may show of it.

use axum::http::request::Parts;
use toolroute::__private::RestArguments;
use toolroute::CallContext;
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::{Json, ObjectWriter};

use super::choose::Reading;
use crate::budget::{MAX_BRIEF_BYTES, MAX_BRIEF_STATEMENT_BYTES, abridge, cut};
use crate::json::string;
use crate::scrub::Private;
use crate::store::Details;

pub(super) fn describe(
    reading: &Reading,
    context: &CallContext,
    parts: &Parts,
    body: &[u8],
) -> (Private, Details) {
    let mut private = Private::default();
    let masked = reading.arguments.as_ref().map(RestArguments::masked);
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
    if let (Some(arguments), Some(masked)) = (&reading.arguments, &masked) {
        private.add_masked(Json::assume(&arguments.canonical()), Json::assume(masked));
    }
    add_credentials(&mut private, parts);

    let scrubber = private.scrubber();
    let arguments = masked.map(|masked| scrubber.body(without_key(&masked).as_bytes()));
    let statement = |text: Option<&str>| Some(scrubber.statement(text?));
    let details = Details {
        task: statement(context.task()),
        purpose: statement(context.purpose()),
        authorization: statement(context.authorization()),
        arguments,
        outside_catalog,
        ..Details::default()
    };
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

fn add_credentials(private: &mut Private, parts: &Parts) {
    for name in ["authorization", "x-api-key", "cookie"] {
        let lines = parts
            .headers
            .get_all(name)
            .iter()
            .filter_map(|line| line.to_str().ok());
        let words = lines.flat_map(|line| line.split([' ', ';', '=']));
        words
            .filter(|word| word.len() >= 16)
            .for_each(|word| private.add(word));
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
