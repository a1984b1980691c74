//! The owner's console: HTML from the server, with no script.
//!
//! It is the only place in the mailroom where an action is granted, and it takes
//! only the owner's session, never an API key.

mod access;
mod decide;
mod home;
mod page;
mod story;
mod value;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::{Redirect, Response};
use axum::routing::{get, post};

use crate::AppState;

pub fn router() -> Router<AppState> {
    let style = (
        [(header::CONTENT_TYPE, "text/css")],
        include_str!("style.css"),
    );
    Router::new()
        .route("/console", get(home::show))
        .route("/console/", get(Redirect::to("/console")))
        .route("/console/style.css", get(style))
        .route(
            "/console/sign-in",
            get(access::sign_in_page).post(access::sign_in),
        )
        .route(
            "/console/claim",
            get(access::claim_page).post(access::claim),
        )
        .route("/console/sign-out", post(access::sign_out))
        .route("/console/actions/{id}", get(story::of_action))
        .route("/console/actions/{id}/grant", post(decide::grant))
        .route("/console/actions/{id}/refuse", post(decide::refuse))
        .route("/console/operations/{id}", get(story::of_operation))
        .layer(map_response(harden))
}

/// No script runs, no other site frames the Grant button, and no cache keeps a private argument.
async fn harden(mut response: Response) -> Response {
    let policy = "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (response.headers_mut())
        .extend(headers.map(|(name, text)| (name, HeaderValue::from_static(text))));
    response
}
