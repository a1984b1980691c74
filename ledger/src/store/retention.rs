//! Deletes payloads when their tenant's retention has passed, with the digests of what they held.
//!
//! An operation that is running or uncertain keeps its payloads, and so does its
//! action, because whoever settles it needs to know what was sent.

use std::time::Duration;

use super::database::{Database, Statement, sql};
use super::dialect::{holds_key, is_unsettled};
use super::effects::judged_at;
use super::{backlog, feed};
use crate::record::audit::Conclusion;
use crate::record::time::milliseconds;
use crate::{Error, State};

/// The rows that one transaction deletes. They are few, so that no call waits long behind it.
const BATCH: u64 = 500;
const NAME: &str = "toolroute_retention";
/// A reader of the feed can be away this long, however short the retention is.
const SHORTEST_FEED: Duration = Duration::from_secs(24 * 3600);

pub(crate) async fn set(
    database: &Database,
    tenant: &str,
    retention: Option<Duration>,
) -> Result<(), Error> {
    let change = || match retention {
        Some(retention) => sql(
            "INSERT INTO toolroute_retention (tenant, milliseconds) VALUES ($1, $2)
             ON CONFLICT (tenant) DO UPDATE SET milliseconds = excluded.milliseconds",
        )
        .bind(tenant)
        .bind(milliseconds(retention)),
        None => sql("DELETE FROM toolroute_retention WHERE tenant = $1").bind(tenant),
    };
    database.write(NAME, change).await.map(drop)
}

pub(crate) async fn list(database: &Database) -> Result<Vec<(String, Duration)>, Error> {
    let select =
        sqlx::query_as("SELECT tenant, milliseconds FROM toolroute_retention ORDER BY tenant");
    let rows: Vec<(String, i64)> = database.limited(select.fetch_all(&database.reader)).await?;
    let retention =
        |(tenant, age): (String, i64)| (tenant, Duration::from_millis(age.unsigned_abs()));
    Ok(rows.into_iter().map(retention).collect())
}

/// Gives the number of payloads that were deleted. `usual` is the retention of a tenant without its own.
pub(crate) async fn purge(database: &Database, usual: Duration) -> Result<u64, Error> {
    let now = database.now().await?;
    let mut deleted = delete_payloads(database, now - milliseconds(usual), None).await?;
    for (tenant, age) in list(database).await? {
        deleted += delete_payloads(database, now - milliseconds(age), Some(&tenant)).await?;
    }
    // An action whose arguments are gone has expired.
    let expire = format!(
        "UPDATE toolroute_open_actions SET expires_at = 0 WHERE id IN
         (SELECT id FROM toolroute_open_actions w WHERE coalesce(expires_at, 1) > 0
            AND NOT EXISTS (SELECT 1 FROM toolroute_payloads WHERE operation_id = w.id AND entry = 0) LIMIT {BATCH})"
    );
    in_batches(database, || sql(&expire)).await?;
    backlog::expire_actions(database).await?;
    for delete in leftovers(database) {
        in_batches(database, || sql(&delete)).await?;
    }
    feed::trim(database, now - milliseconds(usual.max(SHORTEST_FEED))).await?;
    database.empty_log().await?;
    Ok(deleted)
}

async fn in_batches(database: &Database, statement: impl Fn() -> Statement) -> Result<u64, Error> {
    let mut total = 0;
    loop {
        let rows = database.write(NAME, &statement).await?;
        total += rows;
        if rows < BATCH {
            return Ok(total);
        }
    }
}

/// Deletes the old payloads of one tenant, or of all that have no retention of their own.
async fn delete_payloads(
    database: &Database,
    newest: i64,
    tenant: Option<&str>,
) -> Result<u64, Error> {
    let whose = tenant.map_or(
        "tenant NOT IN (SELECT tenant FROM toolroute_retention)",
        |_| "tenant = $2",
    );
    let is_unsettled = is_unsettled();
    let delete = format!(
        "DELETE FROM toolroute_payloads WHERE (operation_id, entry) IN
         (SELECT operation_id, entry FROM toolroute_payloads p WHERE created_at <= $1 AND {whose}
            AND NOT EXISTS (SELECT 1 FROM toolroute_states s WHERE s.operation_id = p.operation_id AND {is_unsettled})
            AND NOT EXISTS (SELECT 1 FROM toolroute_actions a JOIN toolroute_states s ON s.key_digest = a.key_digest
                WHERE a.id = p.operation_id AND {is_unsettled})
          LIMIT {BATCH})"
    );
    in_batches(database, || {
        tenant
            .into_iter()
            .fold(sql(&delete).bind(newest), Statement::bind)
    })
    .await
}

/// SQL that deletes the digests that could confirm a guess at what a deleted payload held, and the
/// rows that have served their purpose.
fn leftovers(database: &Database) -> [String; 5] {
    let delete = |table: &str, key: &str, is_spent: &str| {
        format!(
            "DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} t WHERE {is_spent} LIMIT {BATCH})"
        )
    };
    let of_operation = |condition: String| {
        format!(
            "(SELECT {condition} FROM toolroute_states s WHERE s.operation_id = t.operation_id)"
        )
    };
    let (now, judged_at, completed) = (database.dialect.now(), judged_at(), State::Completed);
    // A completed effect stays for its time, and while a grant that may be older could still run. An
    // operation that had no effect may be starting again, with a new row, so its state is locked first.
    let effects = format!(
        "DELETE FROM toolroute_effects WHERE operation_id IN
         (SELECT e.operation_id FROM toolroute_effects e JOIN toolroute_states s ON s.operation_id = e.operation_id
          WHERE NOT {} AND (s.state <> '{completed}' OR e.milliseconds = 0
            OR {judged_at} <= {now} - e.milliseconds AND NOT EXISTS (SELECT 1 FROM toolroute_open_actions w
                WHERE w.tenant = s.tenant AND w.name = s.name AND w.stage <> 'pending' AND w.created_at <= {judged_at})
            OR e.is_private = 1 AND NOT EXISTS
                (SELECT 1 FROM toolroute_payloads p WHERE p.operation_id = e.operation_id AND p.headers IS NOT NULL))
          LIMIT {BATCH} {})",
        is_unsettled(),
        database.dialect.skipping_locked("s")
    );
    // A link to an operation that ran stays, since it is what keeps its key from running again.
    let leads_nowhere = format!(
        "NOT EXISTS (SELECT 1 FROM toolroute_states s WHERE s.key_digest = t.target_digest AND {})
         AND NOT EXISTS (SELECT 1 FROM toolroute_actions a JOIN toolroute_open_actions w ON w.id = a.id WHERE a.key_digest = t.target_digest)",
        holds_key()
    );
    // A row that says "did not happen" stays, since it is what stops a stalled attempt.
    let has_served = format!(
        "conclusion <> '{}' AND s.state = '{completed}'",
        Conclusion::DidNotHappen
    );
    [
        effects,
        delete(
            "toolroute_calls",
            "digest, record_id",
            "NOT EXISTS (SELECT 1 FROM toolroute_payloads WHERE operation_id = t.record_id)",
        ),
        delete(
            "toolroute_key_links",
            "key_digest, target_digest",
            &leads_nowhere,
        ),
        delete(
            "toolroute_local_effects",
            "operation_id, attempt",
            &of_operation(has_served),
        ),
        delete(
            "toolroute_inquiries",
            "operation_id, attempt",
            &of_operation(format!("s.state <> '{}'", State::Uncertain)),
        ),
    ]
}
