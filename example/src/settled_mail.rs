//! Keeps the stored mail in step with the ledger, wherever a send was settled: in the console, or by `toolroute ledger`.

use std::time::Duration;

use toolroute_ledger::State;
use toolroute_ledger::changes::ChangeKind;

use crate::error::Result;
use crate::{AppState, sends};

const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(5);

/// Follows the ledger's changes, and never returns. Each replica may run it.
pub async fn keep_in_step(state: AppState) {
    loop {
        if let Err(error) = follow_next(&state).await {
            tracing::warn!(%error, "the ledger's changes could not be followed");
            tokio::time::sleep(PAUSE_AFTER_ERROR).await;
        }
    }
}

async fn follow_next(state: &AppState) -> Result<()> {
    let stored = sqlx::query_scalar("SELECT last_change FROM feed_cursor");
    let mut cursor: i64 = stored.fetch_one(&state.database).await?;
    for change in state.ledger.wait_for_changes(cursor).await? {
        if matches!(
            change.kind,
            ChangeKind::Operation(State::Completed | State::DidNotHappen)
        ) && change.name == "send_message"
        {
            tidy(state, &change.tenant, &change.id).await?;
        }
        cursor = change.cursor;
    }
    let advance = sqlx::query("UPDATE feed_cursor SET last_change = $1 WHERE last_change < $1");
    advance.bind(cursor).execute(&state.database).await?;
    Ok(())
}

/// Delivers or discards what a settled send has left waiting. It goes by the present state, so a repeat does no harm.
pub async fn tidy(state: &AppState, workspace_id: &str, id: &str) -> Result<()> {
    let waiting = sqlx::query("SELECT 1 FROM sends WHERE operation_id = $1 AND state = 'sending'");
    if waiting
        .bind(id)
        .fetch_optional(&state.database)
        .await?
        .is_none()
    {
        return Ok(());
    }
    let Some(record) = state.ledger.audit(workspace_id).operation(id).await? else {
        return Ok(());
    };
    let mut transaction = state.database.begin().await?;
    match record.summary.state {
        State::Completed => sends::confirm(&mut transaction, id).await?,
        State::DidNotHappen => {
            sends::discard(&mut transaction, id, record.summary.attempt_count).await?
        }
        _ => {}
    }
    Ok(transaction.commit().await?)
}
