//! What the pages of the sign-in share. They take their style from the console.

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use crate::Error;

pub const OUT_OF_DATE: &str = "This form is out of date. Nothing changed, so try again.";

pub fn page(title: &str, content: Markup) -> Response {
    // No script runs, no other site frames a form, and no cache keeps a token.
    let policy = "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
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
                header { a.brand href="/console" { "Mailroom" } }
                main { section.card.narrow { h1 { (title) } (content) } }
            }
        }
    };
    (headers, Html(page.into_string())).into_response()
}

pub fn fault(message: Option<&str>) -> Markup {
    html! { @if let Some(message) = message { p.notice.bad role="alert" { (message) } } }
}

pub fn problem(status: StatusCode, title: &str, message: &str) -> Response {
    let content = html! { p { (message) } a href="/console" { "Back to the console" } };
    (status, page(title, content)).into_response()
}

/// An error of the server's, as a page.
pub struct Failure(Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        tracing::error!(error = %self.0, "a sign-in failed");
        let message = "The server could not finish the request.";
        problem(
            StatusCode::INTERNAL_SERVER_ERROR,
            "Something went wrong",
            message,
        )
    }
}
