//! The feed of changes. Triggers fill it, so it also has the changes of a process of an older release.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::database::{Database, Transaction, sql};
use super::dialect::Dialect;
use crate::record::change::{Change, ChangeKind};
use crate::record::time::Timestamp;
use crate::{Error, ErrorKind};

const PAGE: usize = 500;
const NAME: &str = "toolroute_changes";
/// PostgreSQL's changes that have no position yet.
const FRESH: &str =
    "SELECT arrival FROM toolroute_changes WHERE position IS NULL ORDER BY position, arrival";

pub(crate) async fn after(database: &Database, cursor: i64) -> Result<Vec<Change>, Error> {
    number(database).await?;
    let select = format!(
        "SELECT position, recorded_at, tenant, id, name, kind FROM toolroute_changes WHERE position >= $1 ORDER BY position LIMIT {}",
        PAGE + 1
    );
    let rows = database
        .limited(sql(select).bind(cursor).fetch_all(&database.reader))
        .await?;
    let mut changes: Vec<_> = rows.iter().map(change).collect::<Result<_, _>>()?;
    // Positions have no gaps, and the last change is never deleted.
    let problem = match changes.first() {
        _ if cursor <= 0 => None,
        None => Some("lies beyond this ledger's last change".to_owned()),
        Some(first) if first.cursor - 1 > cursor => Some(format!(
            "is too old: retention has deleted the changes before {}. Read the audit for what was missed, and go on from the cursor 0",
            first.cursor
        )),
        Some(_) => None,
    };
    if let Some(problem) = problem {
        return Err(Error::new(
            ErrorKind::Conflict,
            format!("the cursor {cursor} {problem}"),
        ));
    }
    changes.retain(|change| change.cursor > cursor);
    changes.truncate(PAGE);
    Ok(changes)
}

/// Deletes the oldest changes, up to the first that was recorded after `newest`.
pub(super) async fn trim(database: &Database, newest: i64) -> Result<(), Error> {
    let delete = format!(
        "WITH oldest AS (SELECT position, recorded_at FROM toolroute_changes WHERE position IS NOT NULL ORDER BY position LIMIT {PAGE})
         DELETE FROM toolroute_changes WHERE position <
            (SELECT coalesce(min(CASE WHEN recorded_at > $1 THEN position END), max(position)) FROM oldest)"
    );
    loop {
        number(database).await?;
        if database.write(NAME, || sql(&delete).bind(newest)).await? == 0 {
            return Ok(());
        }
    }
}

/// Gives the next positions to the changes that have been committed. One reader does so at a time,
/// so positions become visible in order, and no writer waits for another. SQLite has one writer, and needs none of this.
async fn number(database: &Database) -> Result<(), Error> {
    let first = sql(format!("{FRESH} LIMIT 1"));
    if database.dialect == Dialect::Sqlite
        || database
            .limited(first.fetch_optional(&database.reader))
            .await?
            .is_none()
    {
        return Ok(());
    }
    let number = |mut transaction: Transaction| async move {
        transaction.lock(&[NAME]).await?;
        let update = format!(
            "WITH fresh AS MATERIALIZED (SELECT ARRAY({FRESH} LIMIT {PAGE}) AS arrivals)
             UPDATE toolroute_changes
             SET position = (SELECT coalesce(max(position), 0) FROM toolroute_changes)
                + array_position((SELECT arrivals FROM fresh), arrival)
             WHERE arrival = ANY (CAST((SELECT arrivals FROM fresh) AS BIGINT[]))"
        );
        sql(update).execute(&mut *transaction).await?;
        transaction.commit().await
    };
    database.in_turn(NAME, None, number).await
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
