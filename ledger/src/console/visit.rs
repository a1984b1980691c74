//! One request of a signed-in person.

use std::str::FromStr;
use std::sync::Arc;

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::address::{Base, Form, Page};
use super::person::Person;
use super::problem::Problem;
use super::settings::Settings;
use crate::approvals::{Actions, Decision};
use crate::audit::Audit;

pub(super) struct Visit {
    pub settings: Arc<Settings>,
    pub person: Person,
    pub base: Base,
    /// For the forms of the page that answers this request.
    pub token: String,
    /// The query of a page, or the body of a form.
    pub fields: Vec<(String, String)>,
}

impl Visit {
    pub(super) fn actions(&self) -> Actions {
        self.settings.ledger.actions(self.person.tenant())
    }

    pub(super) fn audit(&self) -> Audit {
        self.settings.ledger.audit(self.person.tenant())
    }

    pub(super) fn decision(&self) -> Decision {
        Decision::new(self.person.name(), "console").valid_for(self.settings.grants_last_for)
    }

    pub(super) async fn may_settle(&self) -> bool {
        match &self.settings.may_settle {
            Some(is_allowed) => is_allowed(self.person.clone()).await,
            None => false,
        }
    }

    pub(super) async fn may_allow_repeat(&self) -> bool {
        self.settings.may_settle.is_none() || self.may_settle().await
    }

    /// A browser sends a field that was left empty, which counts as absent.
    pub(super) fn field(&self, name: &str) -> Option<&str> {
        let (_, value) = self.fields.iter().find(|(known, _)| known == name)?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    /// `expected` completes the sentence "It must be …".
    pub(super) fn parsed<T: FromStr>(
        &self,
        name: &str,
        expected: &str,
    ) -> Result<Option<T>, Problem> {
        let parsed = self.field(name).map(str::parse).transpose();
        parsed.map_err(|_| Problem::unreadable(name, expected))
    }

    /// Those of these fields that are set, to carry them into a link.
    pub(super) fn carried<'a>(&'a self, names: &[&'a str]) -> Vec<(&'a str, &'a str)> {
        let set = |&name: &&'a str| Some((name, self.field(name)?));
        names.iter().filter_map(set).collect()
    }

    pub(super) fn redirect(&self, page: Page<'_>) -> Response {
        Redirect::to(&self.base.page(page)).into_response()
    }

    pub(super) fn form(&self, form: Form<'_>, content: Markup) -> Markup {
        self.form_to(&self.base.form(form), content)
    }

    pub(super) fn form_to(&self, address: &str, content: Markup) -> Markup {
        html! {
            form method="post" action=(address) {
                input type="hidden" name="csrf" value=(self.token);
                (content)
            }
        }
    }
}
