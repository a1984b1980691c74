//! What surrounds the content of each page. `html!` escapes each text that it is given.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::address::{Base, Page};
use super::problem::Problem;
use super::settings::Settings;
use super::text::text;
use super::visit::Visit;

/// The part of the navigation that a page belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Overview,
    Actions,
    Operations,
}

pub(super) fn page(visit: &Visit, section: Section, title: &str, content: Markup) -> Response {
    let bar = navigation(visit, Some(section));
    document(&visit.settings, &visit.base, title, bar, content).into_response()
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
) -> Html<String> {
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
    Html(document.into_string())
}
