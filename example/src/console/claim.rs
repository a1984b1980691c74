//! Claiming a workspace with the operator's code.
//!
//! A code works once, but a browser sends a form twice on a double click or a reload. So the owner's
//! token is derived from the code and the form's own secret. The same form then gets the same page,
//! for as long as the session that it opened lasts, and the token is still stored nowhere.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use maud::html;

use super::browser::{Browser, Submitted};
use super::page::{Failure, OUT_OF_DATE, fault, page};
use super::sessions;
use crate::{AppState, Error, ceremonies, ids};

pub async fn show(headers: HeaderMap) -> Response {
    let browser = Browser::of(&headers);
    (browser.cookie(), form(&browser, "", None)).into_response()
}

fn form(browser: &Browser, name: &str, message: Option<&str>) -> Response {
    let form = html! {
        (fault(message))
        form method="post" action="/console/claim" {
            (browser.token_field())
            label { "Claim code" input name="code" autocomplete="off" required autofocus; }
            label { "Your name" input name="name" value=(name) maxlength="100" autocomplete="name" required; }
            button.primary { "Claim" }
        }
        span.quiet { "The operator makes a code with " code { "mailroom claim" } ". Your name goes on each decision." }
    };
    page("Claim a workspace", form)
}

pub async fn submit(State(state): State<AppState>, sent: Submitted) -> Result<Response, Failure> {
    let (browser, fields) = (&sent.browser, &sent.fields);
    let seed = format!("owner:{}:{}", fields.csrf, fields.code.trim());
    let token = format!("mo_{}", &ids::hash(&seed)[..48]);
    let (status, message) = match sent.is_genuine {
        false => (StatusCode::FORBIDDEN, OUT_OF_DATE.to_owned()),
        true => match claim(&state, &sent, &token).await {
            Ok(()) => return Ok(claimed(&browser.signed_in_with(&token), &token)),
            Err(Error::Refused {
                status, message, ..
            }) => (status, message),
            Err(error) => return Err(error.into()),
        },
    };
    // If this form has claimed before, its answer was either lost, or has changed the cookie.
    for browser in [&browser.signed_in_with(&token), browser] {
        if sessions::owner_of(&state.database, browser).await? == Some(ids::hash(&token)) {
            return Ok(claimed(browser, &token));
        }
    }
    Ok(sent.refuse(status, form(browser, &fields.name, Some(&message))))
}

/// One transaction does both, since a browser drops the first request of a double click.
async fn claim(state: &AppState, sent: &Submitted, token: &str) -> Result<(), Error> {
    let (code, name) = (&sent.fields.code, sent.fields.name.trim());
    let mut transaction = state.database.begin().await?;
    ceremonies::redeem(&mut transaction, code, Some(name), token).await?;
    sessions::open(&mut transaction, &sent.browser, token).await?;
    Ok(transaction.commit().await?)
}

fn claimed(browser: &Browser, token: &str) -> Response {
    let notice = html! {
        p { "This is your owner token. It is your password here, and only this page shows it. Never give it to an agent." }
        p.exact { code #owner-token { (token) } }
        a.button.primary href="/console" { "Continue to the console" }
    };
    (browser.cookie(), page("The workspace is yours", notice)).into_response()
}
