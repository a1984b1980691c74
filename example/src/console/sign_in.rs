//! Signing in with the owner's token, and out again.

use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;

use super::browser::{Browser, Submitted};
use super::page::{Failure, OUT_OF_DATE, fault, page, problem};
use super::sessions;
use crate::{AppState, ids};

/// Anyone can make a link with `next`, so it leads only to the console's own pages.
fn destination(next: &str) -> &str {
    let path = next.split('?').next().unwrap_or_default();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/_-.:".contains(&byte);
    let is_ours = (path == "/console" || path.starts_with("/console/"))
        && path.bytes().all(is_plain)
        && !path.contains("..");
    match is_ours && next.bytes().all(|byte| byte.is_ascii_graphic()) {
        true => next,
        false => "/console",
    }
}

pub async fn show(headers: HeaderMap, RawQuery(query): RawQuery) -> Response {
    let query = query.unwrap_or_default();
    let next = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "next");
    let (browser, (_, next)) = (Browser::of(&headers), next.unwrap_or_default());
    let unsent = (next.ends_with("?unsent=1"))
        .then_some("You were signed out, so nothing was recorded. Sign in, and decide again.");
    (browser.cookie(), form(&browser, &next, unsent)).into_response()
}

fn form(browser: &Browser, next: &str, message: Option<&str>) -> Response {
    let form = html! {
        (fault(message))
        form method="post" action="/console/sign-in" {
            (browser.token_field())
            input type="hidden" name="next" value=(destination(next));
            label { "Owner token" input type="password" name="password" autocomplete="current-password" required autofocus; }
            button.primary { "Sign in" }
        }
        span.quiet { "Have a claim code? " a href="/console/claim" { "Claim a workspace" } }
    };
    page("Sign in", form)
}

pub async fn submit(State(state): State<AppState>, sent: Submitted) -> Result<Response, Failure> {
    let (browser, token) = (&sent.browser, sent.fields.password.trim());
    let onward = Redirect::to(destination(&sent.fields.next));
    if !sent.is_genuine {
        // The first click of a double click has changed the cookie, and so outdated the second's form.
        if sessions::owner_of(&state.database, browser).await? == Some(ids::hash(token)) {
            return Ok(onward.into_response());
        }
        return Ok(refuse(&sent, OUT_OF_DATE));
    }
    let mut connection = state.database.acquire().await?;
    Ok(
        match sessions::open(&mut connection, browser, token).await? {
            Some(browser) => (browser.cookie(), onward).into_response(),
            None => refuse(
                &sent,
                "This is no owner's token. An API key cannot sign in.",
            ),
        },
    )
}

fn refuse(sent: &Submitted, message: &str) -> Response {
    let form = form(&sent.browser, &sent.fields.next, Some(message));
    sent.refuse(StatusCode::FORBIDDEN, form)
}

pub async fn sign_out(State(state): State<AppState>, sent: Submitted) -> Result<Response, Failure> {
    let onward = Redirect::to("/console/sign-in");
    if sent.is_genuine {
        sessions::close(&mut *state.database.acquire().await?, &sent.browser).await?;
        return Ok((sent.browser.signed_out().cookie(), onward).into_response());
    }
    Ok(
        match sessions::owner_of(&state.database, &sent.browser).await? {
            Some(_) => problem(StatusCode::FORBIDDEN, "Still signed in", OUT_OF_DATE),
            None => onward.into_response(),
        },
    )
}
