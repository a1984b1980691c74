//! What a console was built with.

use std::time::Duration;

use axum::http::request::Parts;
use axum::response::Response;
use futures_util::future::BoxFuture;
use toolroute::Operation;

use super::person::Person;
use super::subject::Subject;
use crate::Ledger;

pub(super) type Hook<In, Out> = Box<dyn Fn(In) -> BoxFuture<'static, Out> + Send + Sync>;

/// Labels, each with the name of something that a call's ids stand for.
pub(super) type Names = Vec<(String, String)>;

pub(super) struct Settings {
    pub ledger: Ledger,
    pub operations: Vec<Operation>,
    pub identify: Hook<Parts, Result<Person, Response>>,
    pub name: Option<Hook<Subject, Names>>,
    pub may_settle: Option<Hook<Person, bool>>,
    pub title: String,
    pub sign_in: Option<String>,
    pub sign_out: Option<String>,
    pub grants_last_for: Duration,
}

impl Settings {
    /// `None` for an operation that has left the catalog.
    pub(super) fn operation(&self, name: &str) -> Option<Operation> {
        (self.operations.iter().copied()).find(|operation| operation.name() == name)
    }
}
