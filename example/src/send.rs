//! Sending a message. The ledger's layer has already made sure that this key has not sent one.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;
use sqlx::AnyConnection;
use toolroute::{Input, Outcome};
use toolroute_ledger::{Attempt, Finding};

use crate::auth::{Key, Permission};
use crate::catalog::SendMessage;
use crate::error::{Error, Result};
use crate::inboxes::{DOMAIN, Inbox};
use crate::smtp::Handover;
use crate::{AppState, InboxId, ids, inboxes, sends, smtp, usage};

/// The handler's check, which the ledger also makes before it replays a result.
pub async fn authorize(state: &AppState, key: &Key, inbox_id: &InboxId) -> Result<Inbox> {
    inboxes::authorize(state, key, Permission::SendMessages, inbox_id).await
}

#[toolroute::handler(send_message)]
async fn send(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    attempt: Attempt,
    Input(mail): Input<SendMessage>,
) -> Result<Response> {
    let operation_id = attempt.operation_id();
    let sender = authorize(&state, &key, &mail.inbox_id).await?;
    let (local, outside) = recipients(&state, &mail.to).await?;
    let outgoing = match (outside.first(), &state.smtp) {
        (None, _) => None,
        (Some(address), None) => {
            let message =
                format!("No mail server is set up for outside addresses such as {address}.");
            return Err(Error::refused(
                StatusCode::UNPROCESSABLE_ENTITY,
                "provider_not_configured",
                message,
            ));
        }
        (Some(_), Some(server)) => {
            let message = smtp::compose(operation_id, &sender.address, &mail, &outside)?;
            Some((server.open(&message.envelope).await?, message))
        }
    };

    let id = ids::new_id("msg");
    let letter = Letter {
        operation_id,
        sender: &sender,
        mail: &mail,
        local: &local,
    };
    let mut transaction = state.database.begin().await?;
    if attempt.number() > 1 {
        // The ledger ran this attempt, so each earlier one is known to have sent nothing.
        sends::discard(&mut transaction, operation_id, attempt.number() - 1).await?;
    }
    usage::charge(&mut transaction, &key.workspace_id, &sender).await?;
    letter.store(&mut transaction, &id, &sender.id).await?;
    for inbox_id in local.iter().filter(|&inbox_id| *inbox_id != sender.id) {
        letter
            .store(&mut transaction, &ids::new_id("msg"), inbox_id)
            .await?;
    }
    let Some((connection, message)) = outgoing else {
        // This transaction is the whole effect, so no crash can leave it in doubt.
        sends::confirm(&mut transaction, operation_id).await?;
        let delivered = Finding::happened(&id).response(sends::accepted(operation_id, &id));
        attempt.commit(transaction, delivered).await?;
        return Ok(sends::accepted(operation_id, &id));
    };

    // From this commit until the next, a crash leaves the outcome unknown.
    sends::begin(&mut transaction, &attempt, &sender, &id).await?;
    attempt.commit(transaction, Finding::unknown()).await?;
    attempt.add_evidence("message_id_header", &smtp::message_id(operation_id));
    match connection.transmit(&message.bytes).await {
        Handover::Accepted(reply) => {
            let queue_id = reply.rsplit("queued as ").next().unwrap_or_default();
            if !queue_id.is_empty() {
                attempt.set_reference(queue_id);
            }
            attempt.add_evidence("smtp_reply", &reply);
        }
        Handover::Refused(refusal) => {
            let mut transaction = state.database.begin().await?;
            sends::discard(&mut transaction, operation_id, attempt.number()).await?;
            transaction.commit().await?;
            return Err(refusal);
        }
        Handover::Unknown => return Ok(uncertain(operation_id)),
    }
    let mut transaction = state.database.begin().await?;
    sends::confirm(&mut transaction, operation_id).await?;
    transaction.commit().await?;
    Ok(sends::accepted(operation_id, &id))
}

fn uncertain(operation_id: &str) -> Response {
    let body = json!({
        "code": "operation_uncertain",
        "message": "The mail server did not say whether it took the message. A new key could send it twice.",
        "operation_id": operation_id,
    });
    (StatusCode::BAD_GATEWAY, Outcome::Uncertain, Json(body)).into_response()
}

/// The local recipients' inboxes, and the outside addresses. One bad address refuses the message for all.
async fn recipients<'a>(
    state: &AppState,
    addresses: &'a [String],
) -> Result<(Vec<String>, Vec<&'a str>)> {
    let (mut local, mut outside) = (Vec::new(), Vec::new());
    for address in addresses {
        let lowercase = address.to_ascii_lowercase();
        if lowercase
            .rsplit_once('@')
            .is_none_or(|(_, domain)| domain != DOMAIN)
        {
            outside.push(address.as_str());
            continue;
        }
        let found = sqlx::query_scalar("SELECT id FROM inboxes WHERE address = $1")
            .bind(&lowercase)
            .fetch_optional(&state.database)
            .await?;
        local.push(found.ok_or_else(|| {
            let message = format!("No inbox has the address {lowercase}.");
            Error::refused(
                StatusCode::UNPROCESSABLE_ENTITY,
                "unknown_recipient",
                message,
            )
        })?);
    }
    local.sort();
    local.dedup();
    outside.sort();
    outside.dedup();
    Ok((local, outside))
}

/// A message, of which the sender and each local recipient get a copy.
struct Letter<'a> {
    operation_id: &'a str,
    sender: &'a Inbox,
    mail: &'a SendMessage,
    local: &'a [String],
}

impl Letter<'_> {
    /// A recipient sees its copy only after `sends::confirm`.
    async fn store(&self, database: &mut AnyConnection, id: &str, inbox_id: &str) -> Result<()> {
        let Self { sender, mail, .. } = self;
        sqlx::query(
            "INSERT INTO messages (id, inbox_id, sender, recipients, subject, body, is_sent, is_received, is_held, operation_id, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8, $9, $10)",
        )
        .bind(id)
        .bind(inbox_id)
        .bind(&sender.address)
        .bind(json!(mail.to).to_string())
        .bind(&mail.subject)
        .bind(&mail.text)
        .bind(i64::from(inbox_id == sender.id))
        .bind(i64::from(self.local.iter().any(|recipient| recipient == inbox_id)))
        .bind(self.operation_id)
        .bind(ids::now())
        .execute(&mut *database)
        .await?;
        for attachment in mail.attachments.iter().flatten() {
            sqlx::query("INSERT INTO attachments (id, message_id, filename, content_type, content) VALUES ($1, $2, $3, $4, $5)")
            .bind(ids::new_id("att"))
            .bind(id)
            .bind(&attachment.filename)
            .bind(&attachment.content_type)
            .bind(&attachment.content)
            .execute(&mut *database)
            .await?;
        }
        Ok(())
    }
}
