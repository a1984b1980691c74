//! A browser's cookie, and the defence of the sign-in's forms against forgery.
//!
//! Each browser has a random secret in a cookie, and each form repeats a hash
//! of it, which no other site can know. Signing in replaces the secret with one
//! that the database knows.

use std::convert::Infallible;

use axum::Form;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;

use crate::ids;

const COOKIE: &str = "mailroom_console=";

/// A browser, signed in or not.
pub struct Browser {
    secret: String,
    is_https: bool,
}

impl Browser {
    pub fn of(headers: &HeaderMap) -> Self {
        let lines = headers.get_all(header::COOKIE).iter();
        let secret = (lines.filter_map(|line| std::str::from_utf8(line.as_bytes()).ok()))
            .flat_map(|line| line.split(';'))
            .filter_map(|cookie| cookie.trim().strip_prefix(COOKIE))
            .find(|secret| {
                secret.len() >= 32 && secret.bytes().all(|byte| byte.is_ascii_graphic())
            });
        Self {
            secret: secret.map_or_else(|| ids::new_secret("ms"), str::to_owned),
            is_https: (headers.get("x-forwarded-proto")).is_some_and(|scheme| scheme == "https"),
        }
    }

    /// This browser once it has signed in. Both clicks of a double click get the same secret, so
    /// they open one session. Someone who planted the old cookie lacks the token, and so the new one.
    pub fn signed_in_with(&self, owner_token: &str) -> Self {
        let secret = ids::hash(&format!("session:{}:{owner_token}", self.secret));
        Self { secret, ..*self }
    }

    pub fn signed_out(&self) -> Self {
        let secret = ids::new_secret("ms");
        Self { secret, ..*self }
    }

    /// What the database knows a session by.
    pub fn secret_hash(&self) -> String {
        ids::hash(&self.secret)
    }

    pub fn cookie(&self) -> [(HeaderName, String); 1] {
        let secure = if self.is_https { "; Secure" } else { "" };
        let attributes = "Path=/console; HttpOnly; SameSite=Lax";
        [(
            header::SET_COOKIE,
            format!("{COOKIE}{}; {attributes}{secure}", self.secret),
        )]
    }

    pub fn form_token(&self) -> String {
        ids::hash(&format!("form:{}", self.secret))
    }

    /// The hidden field that each form needs.
    pub fn token_field(&self) -> Markup {
        html! { input type="hidden" name="csrf" value=(self.form_token()); }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    pub csrf: String,
    pub password: String,
    pub code: String,
    pub name: String,
    pub next: String,
}

/// A form that a browser sent.
pub struct Submitted {
    pub browser: Browser,
    pub fields: Fields,
    /// Whether it came from one of our pages, made for the browser's present cookie. Any other form
    /// may change nothing.
    pub is_genuine: bool,
    is_foreign: bool,
}

impl Submitted {
    /// Answers with the form again. Another site's form comes without our cookie, and gets none,
    /// since a new one would sign the owner out.
    pub fn refuse(&self, status: StatusCode, form: Response) -> Response {
        let cookie = (!self.is_foreign).then(|| self.browser.cookie());
        (status, cookie, form).into_response()
    }
}

impl<S: Send + Sync> FromRequest<S> for Submitted {
    type Rejection = Infallible;

    async fn from_request(request: Request, state: &S) -> Result<Self, Infallible> {
        let browser = Browser::of(request.headers());
        // A sibling subdomain or port can set our cookie, but not this header.
        let is_foreign =
            (request.headers().get("sec-fetch-site")).is_some_and(|site| site != "same-origin");
        let form = Form::<Fields>::from_request(request, state).await;
        let fields = form.map(|Form(fields)| fields).unwrap_or_default();
        // Hashes are compared, so that the time of the comparison tells nothing.
        let has_token = ids::hash(&fields.csrf) == ids::hash(&browser.form_token());
        Ok(Self {
            browser,
            fields,
            is_genuine: has_token && !is_foreign,
            is_foreign,
        })
    }
}
