//! Which browsers are signed in, and as whom.

use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::{SignedDuration, Timestamp};
use sqlx::{AnyConnection, AnyPool};
use toolroute_ledger::console::Person;

use super::browser::Browser;
use crate::error::Result;
use crate::ids;

const LIFETIME: SignedDuration = SignedDuration::from_hours(12);

pub async fn identify(
    database: AnyPool,
    request: Parts,
) -> std::result::Result<Person, StatusCode> {
    let browser = Browser::of(&request.headers);
    let query = sqlx::query_as(
        "SELECT o.name, w.id, w.name FROM console_sessions s JOIN owners o ON o.token_hash = s.owner_token_hash
         JOIN workspaces w ON w.id = o.workspace_id WHERE s.secret_hash = $1 AND s.expires_at > $2",
    );
    let query = query.bind(browser.secret_hash()).bind(ids::now());
    let found = query.fetch_optional(&database).await.map_err(|error| {
        tracing::error!(%error, "a session could not be read");
        StatusCode::INTERNAL_SERVER_ERROR
    })?;
    let (name, workspace_id, workspace_name): (String, String, String) =
        found.ok_or(StatusCode::UNAUTHORIZED)?;
    let name = Some(name.trim()).filter(|name| !name.is_empty());
    Ok(Person::new(workspace_id, name.unwrap_or("Owner"))
        .with_tenant_name(workspace_name)
        .with_csrf_token(browser.form_token()))
}

/// Signs the browser in, and ends any session that it had. `None` unless `token` is an owner's.
pub async fn open(
    database: &mut AnyConnection,
    browser: &Browser,
    token: &str,
) -> Result<Option<Browser>> {
    let signed_in = browser.signed_in_with(token);
    let opened = sqlx::query(
        "INSERT INTO console_sessions (secret_hash, owner_token_hash, expires_at)
         SELECT $1, token_hash, $2 FROM owners WHERE token_hash = $3
         ON CONFLICT (secret_hash) DO UPDATE SET expires_at = excluded.expires_at",
    )
    .bind(signed_in.secret_hash())
    .bind(ids::format_time(Timestamp::now() + LIFETIME))
    .bind(ids::hash(token))
    .execute(&mut *database)
    .await?;
    if opened.rows_affected() == 0 {
        return Ok(None);
    }
    close(database, browser).await?;
    Ok(Some(signed_in))
}

/// Ends the browser's session, and those that have expired.
pub async fn close(database: &mut AnyConnection, browser: &Browser) -> Result<()> {
    sqlx::query("DELETE FROM console_sessions WHERE secret_hash = $1 OR expires_at <= $2")
        .bind(browser.secret_hash())
        .bind(ids::now())
        .execute(database)
        .await?;
    Ok(())
}

/// The hash of the token with which the browser is signed in, if it is.
pub async fn owner_of(database: &AnyPool, browser: &Browser) -> Result<Option<String>> {
    let query = sqlx::query_scalar(
        "SELECT o.token_hash FROM console_sessions s JOIN owners o ON o.token_hash = s.owner_token_hash
         WHERE s.secret_hash = $1 AND s.expires_at > $2",
    );
    let query = query.bind(browser.secret_hash()).bind(ids::now());
    Ok(query.fetch_optional(database).await?)
}
