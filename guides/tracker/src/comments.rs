//! Comments on issues.

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::AppState;
use crate::auth::User;
use crate::store::{Answer, Store};

#[derive(Clone, Serialize)]
pub struct Comment {
    id: u64,
    issue: u64,
    text: String,
}

#[derive(Deserialize, ToSchema)]
struct CommentText {
    text: String,
}

pub fn router() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_comments, add_comment))
        .routes(routes!(edit_comment, delete_comment))
}

/// List an issue's comments.
#[utoipa::path(get, path = "/issues/{id}/comments", tag = "comments")]
async fn list_comments(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Vec<Comment>> {
    store.of(user, |all| {
        let comments = all.comments.values().filter(|comment| comment.issue == id);
        Some(comments.cloned().collect())
    })
}

/// Comment on an issue.
#[utoipa::path(post, path = "/issues/{id}/comments", tag = "comments")]
#[toolroute::handler(add_comment)]
async fn add_comment(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
    Json(new): Json<CommentText>,
) -> Answer<Comment> {
    store.of(user, |all| {
        all.issues.get(&id)?;
        let comment = Comment {
            id: all.next_id(),
            issue: id,
            text: new.text,
        };
        Some(all.comments.entry(comment.id).or_insert(comment).clone())
    })
}

/// Replace a comment's text.
#[utoipa::path(put, path = "/comments/{id}", tag = "comments")]
async fn edit_comment(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
    Json(new): Json<CommentText>,
) -> Answer<Comment> {
    store.of(user, |all| {
        let comment = all.comments.get_mut(&id)?;
        comment.text = new.text;
        Some(comment.clone())
    })
}

/// Delete a comment.
#[utoipa::path(delete, path = "/comments/{id}", tag = "comments")]
async fn delete_comment(
    State(store): State<Store>,
    Extension(user): Extension<User>,
    Path(id): Path<u64>,
) -> Answer<Comment> {
    store.of(user, |all| all.comments.remove(&id))
}
