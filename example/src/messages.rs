//! Reading messages and their attachments.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde_json::{Value, json};
use toolroute::{Input, Metadata};

use crate::auth::{Key, Permission};
use crate::error::{Error, Result};
use crate::{AppState, catalog, inboxes};

/// `id, sender, recipients, subject, is_sent, is_received, created_at`.
type Row = (String, String, String, String, i64, i64, String);

fn summary((id, sender, recipients, subject, is_sent, is_received, created_at): Row) -> Value {
    let labels = [("sent", is_sent), ("received", is_received)]
        .into_iter()
        .filter(|(_, flag)| *flag != 0);
    json!({
        "id": id,
        "from": sender,
        "to": recipients.parse::<Value>().unwrap_or_default(),
        "subject": subject,
        "labels": labels.map(|(label, _)| label).collect::<Vec<_>>(),
        "created_at": created_at,
    })
}

#[toolroute::handler(list_messages)]
async fn list(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(page): Input<catalog::ListMessages>,
) -> Result<Json<Value>> {
    let inbox = inboxes::authorize(&state, &key, Permission::ReadMessages, &page.inbox_id).await?;
    let wants = |label: &str| {
        i64::from(
            page.label
                .as_ref()
                .is_none_or(|labels| labels.iter().any(|own| own == label)),
        )
    };
    // One row more than the page tells whether another page follows. Every id sorts before "n".
    let mut rows: Vec<Row> = sqlx::query_as(
        "SELECT id, sender, recipients, subject, is_sent, is_received, created_at FROM messages
         WHERE inbox_id = $1 AND id < $2 AND is_sent * $3 + is_received * $4 > 0
         ORDER BY id DESC LIMIT $5",
    )
    .bind(&inbox.id)
    .bind(page.cursor.as_deref().unwrap_or("n"))
    .bind(wants("sent"))
    .bind(wants("received"))
    .bind(page.limit + 1)
    .fetch_all(&state.database)
    .await?;
    let has_more = rows.len() as i64 > page.limit;
    rows.truncate(page.limit as usize);
    let next_cursor = rows.last().filter(|_| has_more).map(|(id, ..)| id.clone());
    Ok(Json(
        json!({ "messages": rows.into_iter().map(summary).collect::<Vec<_>>(), "next_cursor": next_cursor }),
    ))
}

#[toolroute::handler(get_message)]
async fn get(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(wanted): Input<catalog::GetMessage>,
) -> Result<Json<Value>> {
    let inbox =
        inboxes::authorize(&state, &key, Permission::ReadMessages, &wanted.inbox_id).await?;
    let (id, sender, recipients, subject, is_sent, is_received, created_at, text): (_, _, _, _, _, _, _, String) = sqlx::query_as(
        "SELECT id, sender, recipients, subject, is_sent, is_received, created_at, body FROM messages
         WHERE id = $1 AND inbox_id = $2",
    )
    .bind(&wanted.message_id.0)
    .bind(&inbox.id)
    .fetch_optional(&state.database)
    .await?
    .ok_or(Error::not_found("message"))?;
    let attachments: Vec<(String, String, String, i64)> = sqlx::query_as(
        "SELECT id, filename, content_type, CAST(LENGTH(content) AS BIGINT) FROM attachments WHERE message_id = $1 ORDER BY id",
    )
    .bind(&wanted.message_id.0)
    .fetch_all(&state.database)
    .await?;
    let attachment = |(id, filename, content_type, size)| json!({ "id": id, "filename": filename, "content_type": content_type, "size": size });
    let mut message = summary((
        id,
        sender,
        recipients,
        subject,
        is_sent,
        is_received,
        created_at,
    ));
    message["text"] = text.into();
    message["attachments"] = attachments.into_iter().map(attachment).collect();
    Ok(Json(message))
}

#[toolroute::handler(get_attachment)]
async fn attachment(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(wanted): Input<catalog::GetAttachment>,
) -> Result<impl IntoResponse> {
    let inbox =
        inboxes::authorize(&state, &key, Permission::ReadMessages, &wanted.inbox_id).await?;
    let (filename, content_type, content): (String, String, Vec<u8>) = sqlx::query_as(
        "SELECT filename, content_type, content FROM attachments JOIN messages ON messages.id = message_id
         WHERE attachments.id = $1 AND message_id = $2 AND inbox_id = $3",
    )
    .bind(&wanted.attachment_id.0)
    .bind(&wanted.message_id.0)
    .bind(&inbox.id)
    .fetch_optional(&state.database)
    .await?
    .ok_or(Error::not_found("attachment"))?;
    // The sender chose these bytes and their type, so a browser must not run them.
    let inert = [
        (header::CONTENT_DISPOSITION, "attachment"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let metadata = Metadata::new()
        .with("id", wanted.attachment_id.0)
        .with("filename", filename);
    Ok((
        metadata,
        inert,
        [(header::CONTENT_TYPE, content_type)],
        content,
    ))
}
