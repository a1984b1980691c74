//! Finds the unsettled operations that need a look, and paces the questions about each.

use std::time::Duration;

use sqlx::AssertSqlSafe;

use super::database::{Database, sql};
use super::dialect::is_unsettled;
use crate::record::audit::Conclusion;
use crate::record::time::milliseconds;
use crate::{Error, State};

/// An operation's id, the attempt in doubt, and how often it has been asked about.
pub(crate) type Due = (String, i64, i64);

/// Up to 200 operations whose lease has run out.
pub(crate) async fn out_of_lease(database: &Database) -> Result<Vec<String>, Error> {
    let (table, now) = (database.dialect.unsettled_states(), database.dialect.now());
    let select = format!(
        "SELECT s.operation_id FROM {table} WHERE {} AND s.state = '{}' AND s.lease_until < {now} LIMIT 200",
        is_unsettled(),
        State::Running
    );
    database
        .limited(sqlx::query_scalar(AssertSqlSafe(select)).fetch_all(&database.reader))
        .await
}

/// Up to eight uncertain operations whose ids follow `after`. They are those that the ledger can
/// settle by itself if `is_local`, and else those about which the API's function may be asked now.
pub(crate) async fn due(
    database: &Database,
    is_local: bool,
    after: &str,
) -> Result<Vec<Due>, Error> {
    let local = format!(
        "s.local_attempt = s.holder AND NOT EXISTS (SELECT 1 FROM toolroute_local_effects
            WHERE operation_id = s.operation_id AND attempt = s.holder AND conclusion = '{}')",
        Conclusion::Unknown
    );
    let condition = match is_local {
        true => local,
        false => format!(
            "NOT ({local}) AND coalesce(i.due_at, 0) <= {}",
            database.dialect.now()
        ),
    };
    let select = format!(
        "SELECT s.operation_id, s.holder, coalesce(i.tries, 0) FROM {}
         LEFT JOIN toolroute_inquiries i ON i.operation_id = s.operation_id AND i.attempt = s.holder
         WHERE {} AND s.state = '{}' AND s.operation_id > $1 AND {condition} ORDER BY s.operation_id LIMIT 8",
        database.dialect.unsettled_states(),
        is_unsettled(),
        State::Uncertain,
    );
    database
        .limited(
            sqlx::query_as(AssertSqlSafe(select))
                .bind(after)
                .fetch_all(&database.reader),
        )
        .await
}

/// Counts the try, and sets when the next is due. Gives `false` unless the stored count was `expected`.
pub(crate) async fn postpone(
    database: &Database,
    (id, attempt, tries): &Due,
    expected: i64,
    time: Duration,
) -> Result<bool, Error> {
    let insert = format!(
        "INSERT INTO toolroute_inquiries (operation_id, attempt, tries, due_at) VALUES ($1, $2, $3, {} + $4)
         ON CONFLICT (operation_id, attempt) DO UPDATE SET tries = excluded.tries, due_at = excluded.due_at
         WHERE toolroute_inquiries.tries = $5",
        database.dialect.now()
    );
    let insert = || {
        sql(&insert)
            .bind(id)
            .bind(attempt)
            .bind(tries + 1)
            .bind(milliseconds(time))
            .bind(expected)
    };
    Ok(database.write(&format!("{id}/inquiry"), insert).await? == 1)
}
