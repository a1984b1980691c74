//! Acts on the ledger's changes.

use std::time::Duration;

use axum::BoxError;
use toolroute_ledger::changes::ChangeKind;

use crate::AppState;

/// Tells approvers what waits for them, and gives each refund's row its operation's state.
/// It outlasts a failing database, and returns only if that is closed or the stored cursor is wrong.
pub async fn follow(state: &AppState, notify: impl Fn(&str, String)) -> Result<(), BoxError> {
    let database = &state.database;
    let stored = || sqlx::query_scalar("SELECT last_change FROM feed").fetch_one(database);
    let mut cursor = retry(stored).await?;
    loop {
        for change in state.ledger.wait_for_changes(cursor).await? {
            match change.kind {
                ChangeKind::ActionPending => {
                    let page = format!("{}/console/actions/{}", state.public_url, change.id);
                    notify(&change.tenant, format!("A refund waits for you: {page}"));
                }
                ChangeKind::Operation(now) => {
                    let update = || sqlx::query("UPDATE refunds SET state = $1 WHERE id = $2");
                    let update = || update().bind(now.as_str()).bind(&change.id);
                    retry(|| update().execute(database)).await?;
                }
                _ => {}
            }
            // The cursor is stored last, so a crash repeats a change and never skips one.
            cursor = change.cursor;
            let store = || sqlx::query("UPDATE feed SET last_change = $1").bind(cursor);
            retry(|| store().execute(database)).await?;
        }
    }
}

/// Only the failed statement is tried again, so that no approver gets a notice twice.
async fn retry<T, F: Future<Output = sqlx::Result<T>>>(query: impl Fn() -> F) -> sqlx::Result<T> {
    loop {
        match query().await {
            ended @ (Ok(_) | Err(sqlx::Error::PoolClosed)) => return ended,
            Err(error) => eprintln!("The database failed, and will be tried again: {error}"),
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
