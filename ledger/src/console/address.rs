//! The console's addresses, below whichever path it is nested at.

use axum::extract::OriginalUri;
use axum::http::request::Parts;

use crate::record::digest::is_identifier;

/// The query parameter of a page to which someone returns whose form was turned away by the sign-in.
pub(super) const UNSENT: &str = "unsent";

/// A page, which is read with `GET`.
#[derive(Clone, Copy)]
pub(super) enum Page<'a> {
    Home,
    Search,
    Actions,
    Action(&'a str),
    Operations,
    Export,
    Operation(&'a str),
}

/// A form, which is sent with `POST`.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Grant(&'a str),
    Refuse(&'a str),
    Reconcile(&'a str),
    Decide(&'a str),
    AllowRepeat(&'a str),
    WithdrawRepeat(&'a str),
}

#[derive(Clone, Copy)]
pub(super) enum Address<'a> {
    Style,
    Page(Page<'a>),
    Form(Form<'a>),
}

impl<'a> Address<'a> {
    pub(super) fn parse(path: &'a str) -> Option<Self> {
        let segments: Vec<_> = path.split_terminator('/').skip(1).collect();
        if !segments.iter().copied().all(is_identifier) {
            return None;
        }
        Some(match segments[..] {
            ["style.css"] => Self::Style,
            [] => Self::Page(Page::Home),
            ["search"] => Self::Page(Page::Search),
            ["actions"] => Self::Page(Page::Actions),
            ["actions", id] => Self::Page(Page::Action(id)),
            ["actions", id, "grant"] => Self::Form(Form::Grant(id)),
            ["actions", id, "refuse"] => Self::Form(Form::Refuse(id)),
            ["operations"] => Self::Page(Page::Operations),
            ["operations.csv"] => Self::Page(Page::Export),
            ["operations", id] => Self::Page(Page::Operation(id)),
            ["operations", id, "reconcile"] => Self::Form(Form::Reconcile(id)),
            ["operations", id, "decide"] => Self::Form(Form::Decide(id)),
            ["operations", id, "allow-repeat"] => Self::Form(Form::AllowRepeat(id)),
            ["operations", id, "withdraw-repeat"] => Self::Form(Form::WithdrawRepeat(id)),
            _ => return None,
        })
    }
}

impl<'a> Form<'a> {
    /// The page of the record that the form is about.
    pub(super) fn page(self) -> Page<'a> {
        match self {
            Self::Grant(id) | Self::Refuse(id) => Page::Action(id),
            Self::Reconcile(id)
            | Self::Decide(id)
            | Self::AllowRepeat(id)
            | Self::WithdrawRepeat(id) => Page::Operation(id),
        }
    }
}

/// The path that the console is nested at, with no slash at its end.
pub(super) struct Base(String);

impl Base {
    pub(super) fn of(request: &Parts) -> Self {
        let inner = request.uri.path();
        let whole = (request.extensions.get::<OriginalUri>()).map_or(inner, |uri| uri.path());
        // A browser reads a backslash as a slash, and a link that starts with two as another site.
        let base = whole.strip_suffix(inner).unwrap_or(whole).trim_matches('/');
        match base {
            "" => Self(String::new()),
            _ => Self(format!("/{}", base.replace('\\', "%5C"))),
        }
    }

    pub(super) fn style(&self) -> String {
        format!("{}/style.css", self.0)
    }

    pub(super) fn page(&self, page: Page<'_>) -> String {
        let base = &self.0;
        match page {
            Page::Home if base.is_empty() => "/".to_owned(),
            Page::Home => base.clone(),
            Page::Search => format!("{base}/search"),
            Page::Actions => format!("{base}/actions"),
            Page::Action(id) => format!("{base}/actions/{id}"),
            Page::Operations => format!("{base}/operations"),
            Page::Export => format!("{base}/operations.csv"),
            Page::Operation(id) => format!("{base}/operations/{id}"),
        }
    }

    pub(super) fn page_with(&self, page: Page<'_>, query: &[(&str, &str)]) -> String {
        with_query(&self.page(page), query)
    }

    pub(super) fn form(&self, form: Form<'_>) -> String {
        let verb = match form {
            Form::Grant(_) => "grant",
            Form::Refuse(_) => "refuse",
            Form::Reconcile(_) => "reconcile",
            Form::Decide(_) => "decide",
            Form::AllowRepeat(_) => "allow-repeat",
            Form::WithdrawRepeat(_) => "withdraw-repeat",
        };
        format!("{}/{verb}", self.page(form.page()))
    }
}

pub(super) fn with_query(address: &str, query: &[(&str, &str)]) -> String {
    let mut encoder = form_urlencoded::Serializer::new(String::new());
    let separator = if address.contains('?') { '&' } else { '?' };
    match query {
        [] => address.to_owned(),
        _ => format!(
            "{address}{separator}{}",
            encoder.extend_pairs(query).finish()
        ),
    }
}
