//! Acts on the ledger's changes.

use axum::BoxError;
use toolroute_ledger::changes::ChangeKind;

use crate::AppState;

/// Tells approvers what waits for them, and gives each refund's row its operation's state.
/// It returns only on an error, and can then be started again.
pub async fn follow(state: &AppState, notify: impl Fn(&str, String)) -> Result<(), BoxError> {
    let stored = sqlx::query_scalar("SELECT last_change FROM feed");
    let mut cursor = stored.fetch_one(&state.database).await?;
    loop {
        for change in state.ledger.wait_for_changes(cursor).await? {
            match change.kind {
                ChangeKind::ActionPending => {
                    let page = format!("{}/console/actions/{}", state.public_url, change.id);
                    notify(&change.tenant, format!("A refund waits for you: {page}"));
                }
                ChangeKind::Operation(now) => {
                    let update = sqlx::query("UPDATE refunds SET state = $1 WHERE id = $2");
                    let update = update.bind(now.as_str()).bind(&change.id);
                    update.execute(&state.database).await?;
                }
                _ => {}
            }
            // The cursor is stored last, so a crash repeats a change and never skips one.
            cursor = change.cursor;
            let store = sqlx::query("UPDATE feed SET last_change = $1").bind(cursor);
            store.execute(&state.database).await?;
        }
    }
}
