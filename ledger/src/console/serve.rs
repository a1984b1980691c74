//! Takes each request through sign-in and the check of forms, to its page.

use std::sync::Arc;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::address::{Address, Base, Form, Page, with_query};
use super::layout::{bare_problem_page, problem_page, style_sheet};
use super::problem::Problem;
use super::settings::Settings;
use super::visit::Visit;
use super::{
    action_list, action_page, deciding, forgery, home, operation_list, operation_page, settling,
};

const MAX_FORM_BYTES: usize = 64 * 1024;

pub(super) async fn serve(State(settings): State<Arc<Settings>>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    let (base, address) = (Base::of(&request), Address::parse(request.uri.path()));
    let is_read = matches!(request.method, Method::GET | Method::HEAD);
    let (page, form) = match address {
        None => return bare_problem_page(&settings, &base, &Problem::not_found()),
        Some(Address::Style) if is_read => return style_sheet(),
        Some(Address::Page(page)) if is_read => (page, None),
        Some(Address::Form(form)) if request.method == Method::POST => (form.page(), Some(form)),
        Some(Address::Form(_)) => return wrong_method(&settings, &base, "POST"),
        Some(_) => return wrong_method(&settings, &base, "GET, HEAD"),
    };
    let person = match (settings.identify)(request.clone()).await {
        Ok(person) => person,
        Err(refusal) => {
            let next = match request.uri.query() {
                Some(query) => format!("{}?{query}", base.page(page)),
                None => base.page(page),
            };
            return turn_away(&settings, &base, refusal, &next);
        }
    };
    let token = forgery::issue(&settings, &person);
    let mut visit = Visit {
        settings,
        person,
        base,
        token,
        fields: fields(request.uri.query().unwrap_or_default().as_bytes()),
    };
    let answer = match form {
        None => show(&visit, page).await,
        Some(form) => submit(&mut visit, form, &request, body).await,
    };
    answer.unwrap_or_else(|problem| problem_page(&visit, &problem))
}

fn fields(encoded: &[u8]) -> Vec<(String, String)> {
    form_urlencoded::parse(encoded).into_owned().collect()
}

fn wrong_method(settings: &Settings, base: &Base, allowed: &'static str) -> Response {
    let message = "This address cannot be used in that way. Nothing changed.";
    let problem = Problem::new(StatusCode::METHOD_NOT_ALLOWED, message);
    let page = bare_problem_page(settings, base, &problem);
    ([(header::ALLOW, allowed)], page).into_response()
}

/// Answers for a refusal by `identify`. `next` is the page to come back to.
fn turn_away(settings: &Settings, base: &Base, refusal: Response, next: &str) -> Response {
    let status = refusal.status();
    let message = match (status, &settings.sign_in) {
        (StatusCode::UNAUTHORIZED, Some(address)) => {
            return Redirect::to(&with_query(address, &[("next", next)])).into_response();
        }
        _ if status.as_u16() < 400 || !refusal.body().is_end_stream() => return refusal,
        (StatusCode::UNAUTHORIZED, None) => "Sign in, and then open this page again.",
        _ if status.is_client_error() => "You have no access to the console.",
        _ => "The server could not check who you are. Try again in a moment.",
    };
    // The refusal's headers stay, since one may be the challenge that makes a browser ask for a password.
    let mut headers = refusal.into_parts().0.headers;
    headers.remove(header::CONTENT_TYPE);
    headers.remove(header::CONTENT_LENGTH);
    let page = bare_problem_page(settings, base, &Problem::new(status, message));
    (headers, page).into_response()
}

async fn show(visit: &Visit, page: Page<'_>) -> Result<Response, Problem> {
    match page {
        Page::Home => home::show(visit).await,
        Page::Actions => action_list::show(visit).await,
        Page::Action(id) => action_page::show(visit, id, None).await,
        Page::Operations => operation_list::show(visit).await,
        Page::Export => operation_list::export(visit),
        Page::Operation(id) => operation_page::show(visit, id, None).await,
    }
}

async fn submit(
    visit: &mut Visit,
    form: Form<'_>,
    request: &Parts,
    body: Body,
) -> Result<Response, Problem> {
    let body = to_bytes(body, MAX_FORM_BYTES).await.map_err(|_| {
        let message = "This form is too long. Nothing changed.";
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    })?;
    visit.fields = fields(&body);
    let sent = visit.field("csrf").unwrap_or_default();
    if !forgery::is_genuine(&visit.settings, &visit.person, &request.headers, sent) {
        let message =
            "This form did not come from the console, or is out of date. Nothing changed.";
        return Err(Problem::new(StatusCode::FORBIDDEN, message));
    }
    match form {
        Form::Grant(id) => deciding::grant(visit, id).await,
        Form::Refuse(id) => deciding::refuse(visit, id).await,
        Form::Reconcile(id) => settling::reconcile(visit, id).await,
        Form::Decide(id) => settling::decide(visit, id).await,
        Form::AllowRepeat(id) => settling::allow_repeat(visit, id).await,
        Form::WithdrawRepeat(id) => settling::withdraw_repeat(visit, id).await,
    }
}
