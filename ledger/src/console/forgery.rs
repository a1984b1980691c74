//! The defence against forms that another site sends in a person's name.
//!
//! Each form carries a token that is signed for that person, with a secret from the database. So
//! any replica can check it, and the console needs no cookie and no storage of its own.

use axum::http::HeaderMap;
use jiff::Timestamp;

use super::person::Person;
use super::settings::Settings;
use crate::record::digest::{digest, fingerprint};

const TOKEN_SECONDS: i64 = 24 * 3600;

/// The token for the forms of a page that is made now.
pub(super) fn issue(settings: &Settings, person: &Person) -> String {
    token(
        settings,
        person,
        Timestamp::now().as_second() + TOKEN_SECONDS,
    )
}

/// Whether a form with these headers and this token came from one of the person's own pages.
pub(super) fn is_genuine(
    settings: &Settings,
    person: &Person,
    headers: &HeaderMap,
    sent: &str,
) -> bool {
    // A sibling subdomain can set cookies, but no page can set this header.
    if (headers.get("sec-fetch-site")).is_some_and(|site| site != "same-origin") {
        return false;
    }
    let expiry = (sent.split_once('.')).and_then(|(expiry, _)| expiry.parse().ok());
    let expiry = expiry.unwrap_or_default();
    let is_live = person.csrf_token.is_some() || Timestamp::now().as_second() < expiry;
    let expected = token(settings, person, expiry);
    // Digests are compared, so that the time of the comparison tells nothing.
    is_live && digest([sent.as_bytes()]) == digest([expected.as_bytes()])
}

fn token(settings: &Settings, person: &Person, expiry: i64) -> String {
    if let Some(token) = &person.csrf_token {
        return token.clone();
    }
    let secret = &settings.ledger.0.database.salt;
    let expiry = expiry.to_string();
    let claim = digest([person.tenant(), person.name(), &expiry].map(str::as_bytes));
    let signature = fingerprint(secret, "console form", &claim);
    format!("{expiry}.{signature}")
}

#[cfg(test)]
mod tests {
    use axum::http::StatusCode;

    use super::*;
    use crate::Ledger;
    use crate::console::Console;

    #[tokio::test]
    async fn a_token_ends_at_its_time_and_cannot_be_extended() {
        let ledger = Ledger::connect("sqlite::memory:").await.unwrap();
        let nobody = |_| async { Err(StatusCode::UNAUTHORIZED) };
        let (settings, ann) = (Console::new(ledger, &[], nobody).0, Person::new("t", "Ann"));
        let fresh = issue(&settings, &ann);
        let expired = token(&settings, &ann, 1000);
        let extended = expired.replace("1000.", "99999999999.");

        for (sent, expected) in [(fresh, true), (expired, false), (extended, false)] {
            let verdict = is_genuine(&settings, &ann, &HeaderMap::new(), &sent);

            assert_eq!(verdict, expected, "{sent}");
        }
    }
}
