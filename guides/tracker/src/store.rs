//! Each user's records, in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::http::StatusCode;

use crate::auth::User;
use crate::comments::Comment;
use crate::issues::Issue;
use crate::projects::Project;

pub type Answer<T> = Result<Json<T>, StatusCode>;

#[derive(Default)]
pub struct Records {
    last_id: u64,
    pub projects: BTreeMap<u64, Project>,
    pub issues: BTreeMap<u64, Issue>,
    pub comments: BTreeMap<u64, Comment>,
    /// Each export's issues, once it has finished.
    pub exports: BTreeMap<u64, Option<Vec<Issue>>>,
}

impl Records {
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

#[derive(Clone, Default)]
pub struct Store(Arc<Mutex<BTreeMap<String, Records>>>);

impl Store {
    pub fn all<T>(&self, work: impl FnOnce(&mut BTreeMap<String, Records>) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(|poison| poison.into_inner()))
    }

    /// Works on one user's records. `None` is a 404.
    pub fn of<T>(&self, user: User, work: impl FnOnce(&mut Records) -> Option<T>) -> Answer<T> {
        let found = self.all(|all| work(all.entry(user.name).or_default()));
        found.map(Json).ok_or(StatusCode::NOT_FOUND)
    }
}
