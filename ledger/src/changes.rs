//! Each change of an action or an operation, in one order, for a program to act on.
//!
//! The reader keeps the [cursor](Change::cursor) of the last change that it has dealt with. If it
//! stores that after it acts, it gets each change at least once, whenever it is killed. If it stores
//! it in the transaction in which it acts, each counts once.
//!
//! ```
//! use toolroute_ledger::{Ledger, State, changes::ChangeKind};
//! # async fn store(_: i64) {}
//!
//! async fn follow(ledger: Ledger, mut cursor: i64) -> Result<(), toolroute_ledger::Error> {
//!     loop {
//!         for change in ledger.wait_for_changes(cursor).await? {
//!             match change.kind {
//!                 ChangeKind::ActionPending => println!("{} waits for {}", change.id, change.tenant),
//!                 ChangeKind::Operation(State::Uncertain) => println!("look into {}", change.id),
//!                 _ => {}
//!             }
//!             cursor = change.cursor;
//!             store(cursor).await;
//!         }
//!     }
//! }
//! ```

use std::time::Duration;

use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use crate::audit::Timestamp;
use crate::store::Dialect;
use crate::{Error, ErrorKind, Ledger, State};

const PAGE: usize = 500;
/// How often a waiting reader looks, since any replica may write.
const POLL: Duration = Duration::from_millis(250);

/// One change. It holds ids and names, and no argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its place in the feed. Ask for the changes after it to go on.
    pub cursor: i64,
    /// When it was recorded.
    pub at: Timestamp,
    /// Whose action or operation it is.
    pub tenant: String,
    /// The id of the action or the operation.
    pub id: String,
    /// The operation's name in the catalog.
    pub name: String,
    /// What happened.
    pub kind: ChangeKind,
}

/// What happened to an action or an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// An operation entered this state.
    Operation(State),
    /// A new action waits for a person.
    ActionPending,
    /// The agent made an action that needs no approval.
    ActionProposed,
    /// A person granted an action.
    ActionGranted,
    /// A person refused an action, or withdrew its grant.
    ActionRefused,
    /// Another proposal took an action's place.
    ActionReplaced,
    /// A pending action, or a grant, ran out unused.
    ActionExpired,
    /// An attempt of an action began.
    ActionStarted,
    /// An attempt of an action ended, or was settled. The action says how.
    ActionEnded,
}

impl Ledger {
    /// Up to 500 changes of all tenants that come after the cursor `after`, oldest first. The first cursor is 0.
    ///
    /// It also records what has expired since the last look.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`] for a cursor beyond the feed's end, as after an older backup was restored.
    pub async fn changes(&self, after: i64) -> Result<Vec<Change>, Error> {
        self.expire_leases().await?;
        self.expire_actions().await?;
        let database = self.database();
        if database.dialect == Dialect::Postgres {
            database.limited(self.number_changes()).await?;
        }
        let sql = format!(
            "SELECT position, recorded_at, tenant, id, name, kind FROM toolroute_changes
             WHERE position >= $1 ORDER BY position LIMIT {}",
            PAGE + 1
        );
        let rows = sqlx::query(AssertSqlSafe(sql))
            .bind(after)
            .fetch_all(database.reader());
        let rows = database.limited(rows).await?;
        // No change is ever deleted, so the cursor's own comes first.
        if rows.is_empty() && after > 0 {
            let message = format!("the cursor {after} lies beyond this ledger's last change");
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        let mut changes: Vec<_> = rows.iter().map(change).collect::<Result<_, _>>()?;
        changes.retain(|change| change.cursor > after);
        changes.truncate(PAGE);
        Ok(changes)
    }

    /// Like [`changes`](Self::changes), but waits until there is at least one. It is safe to cancel.
    pub async fn wait_for_changes(&self, after: i64) -> Result<Vec<Change>, Error> {
        loop {
            match self.changes(after).await? {
                changes if changes.is_empty() => tokio::time::sleep(POLL).await,
                changes => return Ok(changes),
            }
        }
    }

    /// Gives the next positions to the changes that have been committed. One reader does so at a
    /// time, so positions become visible in order, and no writer waits for another.
    async fn number_changes(&self) -> Result<(), Error> {
        const FRESH: &str = "SELECT arrival FROM toolroute_changes WHERE position IS NULL ORDER BY position, arrival";
        let database = self.database();
        let first = sqlx::query(AssertSqlSafe(format!("{FRESH} LIMIT 1")));
        if first.fetch_optional(database.reader()).await?.is_none() {
            return Ok(());
        }
        let mut transaction = database.begin().await?;
        (database
            .dialect
            .lock_name(&mut transaction, "toolroute_changes"))
        .await?;
        let sql = format!(
            "WITH fresh AS MATERIALIZED (SELECT ARRAY({FRESH} LIMIT {PAGE}) AS arrivals)
             UPDATE toolroute_changes
             SET position = (SELECT coalesce(max(position), 0) FROM toolroute_changes)
                + array_position((SELECT arrivals FROM fresh), arrival)
             WHERE arrival = ANY (CAST((SELECT arrivals FROM fresh) AS BIGINT[]))"
        );
        sqlx::query(AssertSqlSafe(sql))
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}

fn change(row: &AnyRow) -> Result<Change, Error> {
    let kind = match row.try_get::<String, _>("kind")?.as_str() {
        "action_pending" => ChangeKind::ActionPending,
        "action_proposed" => ChangeKind::ActionProposed,
        "action_granted" => ChangeKind::ActionGranted,
        "action_refused" => ChangeKind::ActionRefused,
        "action_replaced" => ChangeKind::ActionReplaced,
        "action_expired" => ChangeKind::ActionExpired,
        "action_started" => ChangeKind::ActionStarted,
        "action_ended" => ChangeKind::ActionEnded,
        state => ChangeKind::Operation(state.parse()?),
    };
    Ok(Change {
        cursor: row.try_get("position")?,
        at: Timestamp(row.try_get("recorded_at")?),
        tenant: row.try_get("tenant")?,
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        kind,
    })
}
