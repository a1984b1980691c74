//! What surrounds the content of each page. `html!` escapes each text that it is given.

use axum::http::{HeaderName, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::address::{Base, Page};
use super::problem::Problem;
use super::settings::Settings;
use super::text::text;
use super::visit::Visit;

/// For each answer with a tenant's data. No script runs, no other site frames the Grant button, and
/// no cache keeps a private argument. A `form-action` would stop the redirect to a sign-in on another site.
pub(super) const GUARDS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];

/// The part of the navigation that a page belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Overview,
    Actions,
    Operations,
}

pub(super) fn page(visit: &Visit, section: Section, title: &str, content: Markup) -> Response {
    let bar = navigation(visit, Some(section));
    document(&visit.settings, &visit.base, title, bar, content)
}

pub(super) fn problem_page(visit: &Visit, problem: &Problem) -> Response {
    explain(
        &visit.settings,
        &visit.base,
        navigation(visit, None),
        problem,
    )
}

/// For someone who is not known to be signed in.
pub(super) fn bare_problem_page(settings: &Settings, base: &Base, problem: &Problem) -> Response {
    explain(settings, base, html! {}, problem)
}

pub(super) fn style_sheet() -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/css; charset=utf-8"),
        (header::CACHE_CONTROL, "max-age=300"),
    ];
    (headers, include_str!("style.css")).into_response()
}

fn explain(settings: &Settings, base: &Base, bar: Markup, problem: &Problem) -> Response {
    let title = match problem.status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::UNAUTHORIZED => "Not signed in",
        StatusCode::FORBIDDEN => "Not allowed",
        status if status.is_client_error() => "That did not work",
        _ => "Something went wrong",
    };
    let content = html! {
        section.card.narrow {
            h1 { (title) }
            p { (problem.message) }
            a href=(base.page(Page::Home)) { "Back to the console" }
        }
    };
    (
        problem.status,
        document(settings, base, title, bar, content),
    )
        .into_response()
}

fn navigation(visit: &Visit, current: Option<Section>) -> Markup {
    let links = [
        (Section::Overview, Page::Home, "Overview"),
        (Section::Actions, Page::Actions, "Actions"),
        (Section::Operations, Page::Operations, "Operations"),
    ];
    let person = &visit.person;
    html! {
        nav {
            @for (section, page, label) in links {
                a href=(visit.base.page(page)) aria-current=[(current == Some(section)).then_some("page")] { (label) }
            }
        }
        span.who { (text(person.name())) " · " (text(person.tenant_name.as_deref().unwrap_or(person.tenant()))) }
        @if let Some(address) = &visit.settings.sign_out {
            (visit.form_to(address, html! { button { "Sign out" } }))
        }
    }
}

fn document(
    settings: &Settings,
    base: &Base,
    title: &str,
    bar: Markup,
    content: Markup,
) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · " (settings.title) }
                link rel="stylesheet" href=(base.style());
            }
            body {
                header { a.brand href=(base.page(Page::Home)) { (settings.title) } (bar) }
                main { (content) }
            }
        }
    };
    (GUARDS, Html(document.into_string())).into_response()
}
