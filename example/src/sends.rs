//! What became of each message that was handed to the mail server: the evidence that reconciliation reads.
//!
//! A message to local inboxes alone has no row here, since the ledger itself knows what became of it.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use sqlx::{AnyConnection, AnyPool};
use toolroute_ledger::{Attempt, Finding, Inquiry};

use crate::error::Result;
use crate::inboxes::Inbox;
use crate::{smtp, usage};

/// The answer to a send that went through.
pub fn accepted(operation_id: &str, message_id: &str) -> Response {
    let body = json!({ "id": message_id, "status": "accepted", "operation_id": operation_id });
    (StatusCode::ACCEPTED, Json(body)).into_response()
}

/// Notes that the message is about to be handed over.
pub async fn begin(
    database: &mut AnyConnection,
    attempt: &Attempt,
    sender: &Inbox,
    message_id: &str,
) -> Result<()> {
    sqlx::query(
        "INSERT INTO sends (operation_id, attempt, state, message_id, workspace_id, project_id, inbox_id)
         VALUES ($1, $2, 'sending', $3, $4, $5, $6)",
    )
    .bind(attempt.operation_id())
    .bind(attempt.number().cast_signed())
    .bind(message_id)
    .bind(attempt.caller().tenant())
    .bind(&sender.project_id)
    .bind(&sender.id)
    .execute(&mut *database)
    .await?;
    Ok(())
}

/// Notes that the message went, and delivers its local copies.
pub async fn confirm(database: &mut AnyConnection, operation_id: &str) -> Result<()> {
    for sql in [
        "UPDATE sends SET state = 'accepted' WHERE operation_id = $1 AND state = 'sending'",
        "UPDATE messages SET is_received = 1, is_held = 0 WHERE operation_id = $1 AND is_held = 1",
    ] {
        sqlx::query(sql)
            .bind(operation_id)
            .execute(&mut *database)
            .await?;
    }
    Ok(())
}

/// Removes what the attempts up to `attempt` stored for a message that did not go.
pub async fn discard(database: &mut AnyConnection, operation_id: &str, attempt: u64) -> Result<()> {
    let voided: Vec<(String, String, String)> = sqlx::query_as(
        "UPDATE sends SET state = 'void' WHERE operation_id = $1 AND attempt <= $2 AND state = 'sending'
         RETURNING workspace_id, project_id, inbox_id",
    )
    .bind(operation_id)
    .bind(attempt.cast_signed())
    .fetch_all(&mut *database)
    .await?;
    for (workspace_id, project_id, inbox_id) in voided {
        usage::refund(database, &workspace_id, &project_id, &inbox_id).await?;
        sqlx::query("DELETE FROM messages WHERE operation_id = $1")
            .bind(operation_id)
            .execute(&mut *database)
            .await?;
    }
    Ok(())
}

/// The sender's copy of the operation's message, unless none was stored or it was discarded.
pub async fn message_of(database: &AnyPool, operation_id: &str) -> Result<Option<String>> {
    Ok(sqlx::query_scalar(
        "SELECT message_id FROM sends WHERE operation_id = $1 AND state <> 'void'",
    )
    .bind(operation_id)
    .fetch_optional(database)
    .await?)
}

pub async fn reconcile(database: &AnyPool, inquiry: &Inquiry) -> Result<Finding> {
    let (id, attempt) = (inquiry.operation_id(), inquiry.attempt().cast_signed());
    // Only an attempt of an older release can lack its row. Taking its place stops one that has stalled.
    sqlx::query("INSERT INTO sends (operation_id, attempt, state) VALUES ($1, $2, 'void') ON CONFLICT DO NOTHING")
        .bind(id)
        .bind(attempt)
        .execute(database)
        .await?;
    let (state, message_id): (String, Option<String>) = sqlx::query_as(
        "SELECT state, message_id FROM sends WHERE operation_id = $1 AND attempt = $2",
    )
    .bind(id)
    .bind(attempt)
    .fetch_one(database)
    .await?;
    Ok(match (state.as_str(), message_id) {
        ("accepted", Some(message_id)) => Finding::happened(&message_id)
            .response(accepted(id, &message_id))
            .note("The message is stored as accepted."),
        ("void", _) => Finding::did_not_happen().note("The attempt sent nothing, and now cannot."),
        _ => Finding::unknown().note(format!(
            "SMTP cannot be asked. Look for Message-ID {} in the mail server's log.",
            smtp::message_id(id)
        )),
    })
}
