//! What all pages share. `html!` escapes each text that it is given.

use std::time::SystemTime;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use serde::Serialize;
use toolroute_ledger::ErrorKind;

use super::access::Person;
use super::value::text;
use crate::Error;

pub fn page(title: &str, person: Option<&Person>, content: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Mailroom" }
                link rel="stylesheet" href="/console/style.css";
            }
            body {
                header {
                    a.brand href="/console" { "Mailroom" }
                    @if let Some(person) = person {
                        span.quiet { (text(&person.workspace_name)) " · " (text(&person.name)) }
                        form method="post" action="/console/sign-out" {
                            (person.browser.token_field())
                            button { "Sign out" }
                        }
                    }
                }
                main { (content) }
            }
        }
    };
    Html(page.into_string())
}

pub fn time(at: impl Into<SystemTime>) -> Markup {
    let at = jiff::Timestamp::try_from(at.into()).unwrap_or_default();
    html! { time datetime=(format!("{at:.3}")) { (at.strftime("%Y-%m-%d %H:%M:%S UTC")) } }
}

/// A state or an outcome, by its name in JSON.
pub fn badge(state: impl Serialize) -> Markup {
    let state = serde_json::json!(state);
    let word = state.as_str().unwrap_or_default();
    html! { span.badge.(word) { (word.replace('_', " ")) } }
}

/// An error, as a page.
pub struct Problem(StatusCode, String);

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self(status, message.into())
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "This workspace has no such record.")
    }

    fn internal(error: &dyn std::fmt::Display) -> Self {
        tracing::error!(%error, "a console request failed");
        let message = "The server could not finish the request.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused {
                status, message, ..
            } => Self(status, message),
            error => Self::internal(&error),
        }
    }
}

impl From<toolroute_ledger::Error> for Problem {
    fn from(error: toolroute_ledger::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::not_found(),
            ErrorKind::Conflict => Self::new(
                StatusCode::CONFLICT,
                "This action no longer waits for that decision. Nothing changed.",
            ),
            _ => Self::internal(&error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let title = self.0.canonical_reason().unwrap_or("Error");
        let content = html! {
            section.card.narrow { h1 { (title) } p { (self.1) } a href="/console" { "Back to the console" } }
        };
        (self.0, page(title, None, content)).into_response()
    }
}
