//! One request of a signed-in person, the check of its form, and why it may get an error page.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;
use maud::{Markup, html};

use super::address::{Base, Form, Page};
use super::host::{Person, Settings};
use crate::approvals::{Actions, Decision};
use crate::audit::Audit;
use crate::record::digest::{digest, fingerprint};
use crate::{Error, ErrorKind};

pub(super) struct Visit {
    pub settings: Arc<Settings>,
    pub person: Person,
    pub base: Base,
    /// For the forms of the page that answers this request.
    pub token: String,
    /// The query of a page, or the body of a form.
    pub fields: Vec<(String, String)>,
}

impl Visit {
    pub(super) fn actions(&self) -> Actions {
        self.settings.ledger.actions(self.person.tenant())
    }

    pub(super) fn audit(&self) -> Audit {
        self.settings.ledger.audit(self.person.tenant())
    }

    pub(super) fn decision(&self) -> Decision {
        Decision::new(self.person.name(), "console").valid_for(self.settings.grants_last_for)
    }

    pub(super) async fn may_settle(&self) -> bool {
        match &self.settings.may_settle {
            Some(is_allowed) => is_allowed(self.person.clone()).await,
            None => false,
        }
    }

    pub(super) async fn may_allow_repeat(&self) -> bool {
        self.settings.may_settle.is_none() || self.may_settle().await
    }

    /// A browser sends a field that was left empty, which counts as absent.
    pub(super) fn field(&self, name: &str) -> Option<&str> {
        let (_, value) = self.fields.iter().find(|(known, _)| known == name)?;
        // A principal is the API's own text, and may begin or end with a space.
        let value = if name == "principal" {
            value
        } else {
            value.trim()
        };
        Some(value).filter(|value| !value.is_empty())
    }

    /// `expected` completes the sentence "It must be …".
    pub(super) fn parsed<T: FromStr>(
        &self,
        name: &str,
        expected: &str,
    ) -> Result<Option<T>, Problem> {
        let parsed = self.field(name).map(str::parse).transpose();
        parsed.map_err(|_| Problem::unreadable(name, expected))
    }

    /// Those of these fields that are set, to carry them into a link.
    pub(super) fn carried<'a>(&'a self, names: &[&'a str]) -> Vec<(&'a str, &'a str)> {
        let set = |&name: &&'a str| Some((name, self.field(name)?));
        names.iter().filter_map(set).collect()
    }

    pub(super) fn redirect(&self, page: Page<'_>) -> Response {
        Redirect::to(&self.base.page(page)).into_response()
    }

    pub(super) fn form(&self, form: Form<'_>, content: Markup) -> Markup {
        self.form_to(&self.base.form(form), content)
    }

    pub(super) fn form_to(&self, address: &str, content: Markup) -> Markup {
        html! {
            form method="post" action=(address) {
                input type="hidden" name="csrf" value=(self.token);
                (content)
            }
        }
    }
}

pub(super) struct Problem {
    pub status: StatusCode,
    pub message: Cow<'static, str>,
}

impl Problem {
    pub(super) fn new(status: StatusCode, message: impl Into<Cow<'static, str>>) -> Self {
        let message = message.into();
        Self { status, message }
    }

    /// Another tenant's record gets this too, so that nobody learns that it exists.
    pub(super) fn not_found() -> Self {
        let message = "There is no such page or record in this account.";
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(super) fn unreadable(field: &str, expected: &str) -> Self {
        let message = format!("The value of “{field}” must be {expected}.");
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(super) fn internal(error: &dyn std::fmt::Display) -> Self {
        tracing::error!(%error, "a console request failed");
        let message = "The server could not finish the request. Try again in a moment.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::not_found(),
            _ => Self::internal(&error),
        }
    }
}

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
