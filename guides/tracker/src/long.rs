//! The routes of docs/long-tools.md: one that calls others, a job, a slow one and a stream.

use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, Sse};
use axum::routing::post;
use axum::{Extension, Json};
use futures_util::{Stream, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;
use toolroute::{CallAnswer, CallError, Calls, Input, Progress};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::auth::User;
use crate::issues::Issue;
use crate::store::{Answer, Store};
use crate::{AppState, catalog};

/// The tracker keeps nothing on disk, so this stands in for real work on each issue.
const TIME_FOR_AN_ISSUE: Duration = Duration::from_secs(3);

pub fn router() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .route("/tools/close-issue", post(close_issue_by_name))
        .routes(routes!(find_issue))
        .routes(routes!(start_export))
        .routes(routes!(get_export))
        .routes(routes!(rescan))
        .routes(routes!(stream_issues))
}

fn issues_of(store: &Store, user: &User) -> Vec<Issue> {
    let issues = store.of(user.clone(), |all| {
        Some(all.issues.values().cloned().collect())
    });
    issues.map_or_else(|_| Vec::new(), |Json(issues)| issues)
}

#[derive(Deserialize)]
struct Found {
    id: i64,
}

#[toolroute::handler(close_issue_by_name)]
async fn close_issue_by_name(
    calls: Calls,
    Input(catalog::CloseIssueByName { name }): Input<catalog::CloseIssueByName>,
) -> Result<CallAnswer, CallError> {
    let Found { id } = calls.send(catalog::FindIssue { name }).await?.json()?;
    calls.send(catalog::CloseIssue { id }).await
}

/// Find an issue by its name. `LIF-1` is the first issue of the project whose name starts with "Lif".
#[utoipa::path(get, path = "/issue-names/{name}", tag = "issues")]
#[toolroute::handler(find_issue)]
async fn find_issue(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
) -> Answer<Issue> {
    store.of(user, |all| {
        let (prefix, number) = name.split_once('-')?;
        let project = (all.projects.values())
            .find(|project| project.name.to_uppercase().starts_with(prefix))?;
        let mut issues = all
            .issues
            .values()
            .filter(|issue| issue.project == project.id);
        issues
            .nth(number.parse::<usize>().ok()?.checked_sub(1)?)
            .cloned()
    })
}

/// Start an export of all your issues.
#[utoipa::path(post, path = "/exports", tag = "exports")]
#[toolroute::handler(start_export)]
async fn start_export(
    State(store): State<Store>,
    Extension(user): Extension<User>,
) -> Result<(StatusCode, Json<Value>), StatusCode> {
    let Json(id) = store.of(user.clone(), |all| {
        let id = all.next_id();
        all.exports.insert(id, None);
        Some(id)
    })?;
    tokio::spawn(async move {
        let issues = issues_of(&store, &user);
        for _ in &issues {
            sleep(TIME_FOR_AN_ISSUE).await;
        }
        store
            .of(user, |all| all.exports.insert(id, Some(issues)))
            .ok();
    });
    Ok((StatusCode::ACCEPTED, Json(json!({ "export_id": id }))))
}

/// Tell how an export stands.
#[utoipa::path(get, path = "/exports/{id}", tag = "exports")]
#[toolroute::handler(get_export)]
async fn get_export(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Value> {
    store.of(user, |all| {
        Some(match all.exports.get(&id)? {
            Some(issues) => json!({ "state": "finished", "issues": issues }),
            None => json!({ "state": "running" }),
        })
    })
}

/// Rebuild the search index of your issues.
#[utoipa::path(post, path = "/rescan", tag = "issues")]
#[toolroute::handler(rescan)]
async fn rescan(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    progress: Progress,
) -> Json<Value> {
    let total = issues_of(&store, &user).len() as u64;
    for done in 1..=total {
        sleep(TIME_FOR_AN_ISSUE).await;
        progress.report(done, total);
    }
    Json(json!({ "scanned": total }))
}

/// Stream your issues, each as one event.
#[utoipa::path(get, path = "/issue-stream", tag = "issues")]
#[toolroute::handler(stream_issues)]
async fn stream_issues(
    State(store): State<Store>,
    Extension(user): Extension<User>,
) -> Sse<impl Stream<Item = Result<Event, axum::Error>>> {
    let events = issues_of(&store, &user)
        .into_iter()
        .map(|issue| Event::default().json_data(issue));
    Sse::new(stream::iter(events))
}
