//! Who is at the console: claiming, signing in, and the defence against forged forms.
//!
//! Each browser has a random secret in a cookie, and each form repeats a hash
//! of it, which no other site can know. Signing in replaces the secret with one
//! that the database knows.

use axum::Form;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use jiff::{SignedDuration, Timestamp};
use maud::{Markup, html};
use serde::Deserialize;

use super::page::{Problem, page};
use crate::{AppState, Error, ceremonies, ids};

const COOKIE: &str = "mailroom_console=";
const SESSION_LIFETIME: SignedDuration = SignedDuration::from_hours(12);

/// A browser, signed in or not.
pub struct Browser {
    secret: String,
    is_https: bool,
}

impl Browser {
    fn of(headers: &HeaderMap) -> Self {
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

    fn renewed(self) -> Self {
        let secret = ids::new_secret("ms");
        Self { secret, ..self }
    }

    fn cookie(&self) -> [(HeaderName, String); 1] {
        let secure = if self.is_https { "; Secure" } else { "" };
        let attributes = "Path=/console; HttpOnly; SameSite=Lax";
        [(
            header::SET_COOKIE,
            format!("{COOKIE}{}; {attributes}{secure}", self.secret),
        )]
    }

    fn form_token(&self) -> String {
        ids::hash(&format!("form:{}", self.secret))
    }

    /// The hidden field that each form needs.
    pub fn token_field(&self) -> Markup {
        html! { input type="hidden" name="csrf" value=(self.form_token()); }
    }
}

/// The signed-in owner.
pub struct Person {
    pub name: String,
    pub workspace_id: String,
    pub workspace_name: String,
    pub browser: Browser,
}

impl FromRequestParts<AppState> for Person {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, Response> {
        let browser = Browser::of(&parts.headers);
        let (name, workspace_id, workspace_name) = sqlx::query_as(
            "SELECT o.name, w.id, w.name FROM console_sessions s JOIN owners o ON o.token_hash = s.owner_token_hash
             JOIN workspaces w ON w.id = o.workspace_id WHERE s.secret_hash = $1 AND s.expires_at > $2",
        )
        .bind(ids::hash(&browser.secret))
        .bind(ids::now())
        .fetch_optional(&state.database)
        .await
        .map_err(|error| Problem::from(Error::from(error)).into_response())?
        .ok_or_else(|| Redirect::to("/console/sign-in").into_response())?;
        Ok(Self {
            name,
            workspace_id,
            workspace_name,
            browser,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    csrf: String,
    password: String,
    code: String,
    name: String,
}

/// A form that came from one of the console's own pages.
pub struct Submitted(Browser, Fields);

impl FromRequest<AppState> for Submitted {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &AppState) -> Result<Self, Problem> {
        let browser = Browser::of(request.headers());
        // A sibling subdomain or port can set our cookie, but not this header.
        let is_foreign =
            (request.headers().get("sec-fetch-site")).is_some_and(|site| site != "same-origin");
        match Form::<Fields>::from_request(request, state).await {
            // Hashed, so that the comparison's time tells nothing.
            Ok(Form(fields))
                if !is_foreign && ids::hash(&fields.csrf) == ids::hash(&browser.form_token()) =>
            {
                Ok(Self(browser, fields))
            }
            _ => Err(Problem::new(
                StatusCode::FORBIDDEN,
                "This form did not come from the console, or is out of date. Nothing changed.",
            )),
        }
    }
}

pub async fn sign_in_page(headers: HeaderMap) -> Response {
    sign_in_form(&Browser::of(&headers), None)
}

fn sign_in_form(browser: &Browser, fault: Option<&str>) -> Response {
    let form = html! {
        form.card.narrow method="post" action="/console/sign-in" {
            h1 { "Sign in" }
            @if let Some(fault) = fault { p.fault role="alert" { (fault) } }
            (browser.token_field())
            label { "Owner token" input type="password" name="password" autocomplete="current-password" required autofocus; }
            button.primary { "Sign in" }
            p.quiet { "Have a claim code? " a href="/console/claim" { "Claim a workspace" } }
        }
    };
    (browser.cookie(), page("Sign in", None, form)).into_response()
}

pub async fn sign_in(
    State(state): State<AppState>,
    Submitted(browser, fields): Submitted,
) -> Result<Response, Problem> {
    let browser = browser.renewed();
    if open_session(&state, &browser, fields.password.trim()).await? {
        return Ok((browser.cookie(), Redirect::to("/console")).into_response());
    }
    let fault = "This is no owner's token. An API key cannot sign in.";
    Ok((StatusCode::FORBIDDEN, sign_in_form(&browser, Some(fault))).into_response())
}

/// `false` unless `token` is an owner's.
async fn open_session(state: &AppState, browser: &Browser, token: &str) -> Result<bool, Error> {
    let opened = sqlx::query(
        "INSERT INTO console_sessions (secret_hash, owner_token_hash, expires_at)
         SELECT $1, token_hash, $2 FROM owners WHERE token_hash = $3",
    )
    .bind(ids::hash(&browser.secret))
    .bind(ids::format_time(Timestamp::now() + SESSION_LIFETIME))
    .bind(ids::hash(token))
    .execute(&state.database)
    .await?;
    sqlx::query("DELETE FROM console_sessions WHERE expires_at <= $1")
        .bind(ids::now())
        .execute(&state.database)
        .await?;
    Ok(opened.rows_affected() == 1)
}

pub async fn sign_out(
    State(state): State<AppState>,
    Submitted(browser, _): Submitted,
) -> Result<Redirect, Problem> {
    sqlx::query("DELETE FROM console_sessions WHERE secret_hash = $1")
        .bind(ids::hash(&browser.secret))
        .execute(&state.database)
        .await
        .map_err(Error::from)?;
    Ok(Redirect::to("/console/sign-in"))
}

pub async fn claim_page(headers: HeaderMap) -> Response {
    claim_form(&Browser::of(&headers), "", None)
}

fn claim_form(browser: &Browser, name: &str, fault: Option<&str>) -> Response {
    let form = html! {
        form.card.narrow method="post" action="/console/claim" {
            h1 { "Claim a workspace" }
            @if let Some(fault) = fault { p.fault role="alert" { (fault) } }
            (browser.token_field())
            label { "Claim code" input name="code" autocomplete="off" required autofocus; }
            label { "Your name" input name="name" value=(name) maxlength="100" autocomplete="name" required; }
            button.primary { "Claim" }
            p.quiet { "The operator makes a code with " code { "mailroom claim" } ". Your name goes on each decision." }
        }
    };
    (browser.cookie(), page("Claim a workspace", None, form)).into_response()
}

pub async fn claim(
    State(state): State<AppState>,
    Submitted(browser, fields): Submitted,
) -> Result<Response, Problem> {
    let token = match ceremonies::redeem(&state, &fields.code, Some(fields.name.trim())).await {
        Ok((_, token)) => token,
        Err(Error::Refused {
            status, message, ..
        }) => {
            return Ok((status, claim_form(&browser, &fields.name, Some(&message))).into_response());
        }
        Err(error) => return Err(error.into()),
    };
    let browser = browser.renewed();
    open_session(&state, &browser, &token).await?;
    let notice = html! {
        section.card.narrow {
            h1 { "The workspace is yours" }
            p { "This is your owner token. It is your password here, and is shown only now. Never give it to an agent." }
            p { code #owner-token { (token) } }
            a href="/console" { "Continue to the console" }
        }
    };
    Ok((browser.cookie(), page("Claimed", None, notice)).into_response())
}
