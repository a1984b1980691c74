//! Sending a message.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde_json::{Value, json};
use sqlx::AnyConnection;
use toolroute::Input;

use crate::auth::{Key, Permission};
use crate::catalog::SendMessage;
use crate::error::{Error, Result};
use crate::inboxes::{DOMAIN, Inbox};
use crate::{AppState, ids, inboxes, usage};

#[toolroute::handler(send_message)]
async fn send(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(mail): Input<SendMessage>,
) -> Result<(StatusCode, Json<Value>)> {
    let sender = inboxes::authorize(&state, &key, Permission::SendMessages, &mail.inbox_id).await?;
    let recipients = local_recipients(&state, &mail.to).await?;

    let mut transaction = state.database.begin().await?;
    usage::charge(&mut transaction, &key.workspace_id, &sender).await?;
    let id = store(
        &mut transaction,
        &sender.id,
        &sender,
        &mail,
        recipients.contains(&sender.id),
    )
    .await?;
    for inbox_id in recipients.iter().filter(|&inbox_id| *inbox_id != sender.id) {
        store(&mut transaction, inbox_id, &sender, &mail, true).await?;
    }
    transaction.commit().await?;
    Ok((
        StatusCode::ACCEPTED,
        Json(json!({ "id": id, "status": "accepted" })),
    ))
}

/// The recipients' inboxes. One bad address refuses the message for all.
async fn local_recipients(state: &AppState, addresses: &[String]) -> Result<Vec<String>> {
    let refuse =
        |code, message: String| Error::refused(StatusCode::UNPROCESSABLE_ENTITY, code, message);
    let mut inbox_ids = Vec::new();
    for address in addresses.iter().map(|address| address.to_ascii_lowercase()) {
        if address
            .rsplit_once('@')
            .is_none_or(|(_, domain)| domain != DOMAIN)
        {
            return Err(refuse(
                "provider_not_configured",
                format!("No mail server is set up for outside addresses such as {address}."),
            ));
        }
        let found = sqlx::query_scalar("SELECT id FROM inboxes WHERE address = $1")
            .bind(&address)
            .fetch_optional(&state.database)
            .await?;
        inbox_ids.push(found.ok_or_else(|| {
            refuse(
                "unknown_recipient",
                format!("No inbox has the address {address}."),
            )
        })?);
    }
    inbox_ids.sort();
    inbox_ids.dedup();
    Ok(inbox_ids)
}

/// Puts a copy of the message in one inbox, and returns the copy's id.
async fn store(
    database: &mut AnyConnection,
    inbox_id: &str,
    sender: &Inbox,
    mail: &SendMessage,
    is_received: bool,
) -> Result<String> {
    let id = ids::new_id("msg");
    sqlx::query(
        "INSERT INTO messages (id, inbox_id, sender, recipients, subject, body, is_sent, is_received, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
    )
    .bind(&id)
    .bind(inbox_id)
    .bind(&sender.address)
    .bind(json!(mail.to).to_string())
    .bind(&mail.subject)
    .bind(&mail.text)
    .bind(i64::from(inbox_id == sender.id))
    .bind(i64::from(is_received))
    .bind(ids::now())
    .execute(&mut *database)
    .await?;
    for attachment in mail.attachments.iter().flatten() {
        sqlx::query("INSERT INTO attachments (id, message_id, filename, content_type, content) VALUES ($1, $2, $3, $4, $5)")
            .bind(ids::new_id("att"))
            .bind(&id)
            .bind(&attachment.filename)
            .bind(&attachment.content_type)
            .bind(&attachment.content)
            .execute(&mut *database)
            .await?;
    }
    Ok(id)
}
