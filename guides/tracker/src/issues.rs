//! Issues.

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::AppState;
use crate::auth::User;
use crate::store::{Answer, Store};

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    Low,
    #[default]
    Normal,
    Urgent,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Issue {
    pub id: u64,
    pub project: u64,
    title: String,
    priority: Priority,
    assignee: Option<String>,
    closed: bool,
}

#[derive(Deserialize, ToSchema)]
struct NewIssue {
    /// What is wrong, in one line.
    title: String,
    #[serde(default)]
    priority: Priority,
}

#[derive(Deserialize, ToSchema)]
struct IssueChange {
    title: Option<String>,
    priority: Option<Priority>,
}

#[derive(Deserialize, IntoParams)]
struct Search {
    /// Part of the title.
    text: Option<String>,
    /// Only closed issues, or only open ones.
    closed: Option<bool>,
}

pub fn router() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(search_issues))
        .routes(routes!(create_issue))
        .routes(routes!(get_issue, update_issue, delete_issue))
        .routes(routes!(close_issue))
        .routes(routes!(reopen_issue))
        .routes(routes!(assign_issue))
        .routes(routes!(unassign_issue))
}

fn edit(store: &Store, user: User, id: u64, change: impl FnOnce(&mut Issue)) -> Answer<Issue> {
    store.of(user, |all| {
        let issue = all.issues.get_mut(&id)?;
        change(issue);
        Some(issue.clone())
    })
}

/// Search the issues of all your projects.
#[utoipa::path(get, path = "/issues", tag = "issues", params(Search), responses((status = OK, body = Vec<Issue>)))]
#[toolroute::handler(search_issues)]
async fn search_issues(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Query(search): Query<Search>,
) -> Answer<Vec<Issue>> {
    let text = search.text.unwrap_or_default();
    let is_wanted = |issue: &&Issue| {
        issue.title.contains(&text) && search.closed.is_none_or(|closed| closed == issue.closed)
    };
    store.of(user, |all| {
        Some(all.issues.values().filter(is_wanted).cloned().collect())
    })
}

/// Open an issue in a project.
#[utoipa::path(post, path = "/projects/{id}/issues", tag = "issues", responses((status = OK, body = Issue)))]
#[toolroute::handler(create_issue)]
async fn create_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
    Json(new): Json<NewIssue>,
) -> Answer<Issue> {
    store.of(user, |all| {
        all.projects.get(&id)?;
        let issue = Issue {
            id: all.next_id(),
            project: id,
            title: new.title,
            priority: new.priority,
            assignee: None,
            closed: false,
        };
        Some(all.issues.entry(issue.id).or_insert(issue).clone())
    })
}

/// Get an issue.
#[utoipa::path(get, path = "/issues/{id}", tag = "issues", responses((status = OK, body = Issue)))]
#[toolroute::handler(get_issue)]
async fn get_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Issue> {
    store.of(user, |all| all.issues.get(&id).cloned())
}

/// Change an issue's title or priority.
#[utoipa::path(patch, path = "/issues/{id}", tag = "issues", responses((status = OK, body = Issue)))]
#[toolroute::handler(update_issue)]
async fn update_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
    Json(change): Json<IssueChange>,
) -> Answer<Issue> {
    edit(&store, user, id, |issue| {
        issue.priority = change.priority.unwrap_or(issue.priority);
        if let Some(title) = change.title {
            issue.title = title;
        }
    })
}

/// Delete an issue.
#[utoipa::path(delete, path = "/issues/{id}", tag = "issues")]
async fn delete_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Issue> {
    store.of(user, |all| all.issues.remove(&id))
}

/// Close an issue.
#[utoipa::path(post, path = "/issues/{id}/close", tag = "issues")]
#[toolroute::handler(close_issue)]
async fn close_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Issue> {
    edit(&store, user, id, |issue| issue.closed = true)
}

/// Reopen an issue.
#[utoipa::path(post, path = "/issues/{id}/reopen", tag = "issues")]
async fn reopen_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Issue> {
    edit(&store, user, id, |issue| issue.closed = false)
}

/// Assign an issue to someone.
#[utoipa::path(put, path = "/issues/{id}/assignee/{name}", tag = "issues")]
#[toolroute::handler(assign_issue)]
async fn assign_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path((id, name)): Path<(u64, String)>,
) -> Answer<Issue> {
    edit(&store, user, id, |issue| issue.assignee = Some(name))
}

/// Leave an issue to no one.
#[utoipa::path(delete, path = "/issues/{id}/assignee", tag = "issues")]
async fn unassign_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Issue> {
    edit(&store, user, id, |issue| issue.assignee = None)
}
