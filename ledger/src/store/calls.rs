//! What the ledger remembers of "the same call": the record that it last led to.
//!
//! A call that needs a grant has a row under its own digest, which names its latest action. An
//! agent's call also has one for its task. That names an action, or the operation that held the call
//! up, and counts the callers who have not yet been told how it ended.

use sqlx::Row;
use toolroute::__private::ledger::Debt;

use super::database::{Database, Transaction, sql};
use crate::Error;

/// Three calls that were put off may be three callers, or one that asked three times, so each is
/// counted. Once one of them has the outcome, the others are expected for only ten minutes.
const OWED: &str =
    "CASE WHEN toolroute_calls.answered_at < $2 - 600000 THEN 0 ELSE toolroute_calls.owed END";

pub(crate) struct KnownCall {
    pub record_id: String,
    /// The operation of the call's last run, if its latest action would repeat that.
    pub earlier_id: Option<String>,
    pub is_owed: bool,
}

pub(crate) async fn find(
    transaction: &mut Transaction,
    digest: &str,
) -> Result<Option<KnownCall>, Error> {
    let select = sql(format!(
        "SELECT record_id, earlier_id, {OWED} FROM toolroute_calls WHERE digest = $1"
    ));
    let Some(row) = select
        .bind(digest)
        .bind(transaction.now)
        .fetch_optional(&mut **transaction)
        .await?
    else {
        return Ok(None);
    };
    Ok(Some(KnownCall {
        record_id: row.try_get(0)?,
        earlier_id: row.try_get(1)?,
        is_owed: row.try_get::<i64, _>(2)? > 0,
    }))
}

pub(crate) async fn bind(
    transaction: &mut Transaction,
    digest: &str,
    action_id: &str,
    earlier_id: Option<&str>,
) -> Result<(), Error> {
    let insert = sql(
        "INSERT INTO toolroute_calls (digest, record_id, earlier_id) VALUES ($1, $2, $3)
         ON CONFLICT (digest) DO UPDATE SET record_id = excluded.record_id, earlier_id = excluded.earlier_id",
    );
    insert
        .bind(digest)
        .bind(action_id)
        .bind(earlier_id)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

/// Records that a caller waits for the outcome of `record_id`. Unless `is_another`, it may be one that is already counted.
pub(crate) async fn owe(
    transaction: &mut Transaction,
    digest: &str,
    record_id: &str,
    is_another: bool,
) -> Result<(), Error> {
    let insert = sql(format!(
        "INSERT INTO toolroute_calls (digest, record_id, owed) VALUES ($1, $3, 1)
         ON CONFLICT (digest) DO UPDATE SET record_id = excluded.record_id, answered_at = NULL,
            owed = CASE WHEN {OWED} = 0 THEN 1 ELSE toolroute_calls.owed + $4 END"
    ));
    let insert = insert
        .bind(digest)
        .bind(transaction.now)
        .bind(record_id)
        .bind(i64::from(is_another));
    insert.execute(&mut **transaction).await?;
    Ok(())
}

/// Records that callers have been told a final outcome.
pub(crate) async fn settle(database: &Database, debt: &Debt) -> Result<(), Error> {
    let update = format!(
        "UPDATE toolroute_calls SET owed = CASE WHEN owed > $3 THEN owed - $3 ELSE 0 END,
            answered_at = coalesce(answered_at, CASE WHEN $4 = 1 THEN {} END)
         WHERE digest = $1 AND record_id = $2",
        database.dialect.now()
    );
    let update = || {
        let update = sql(&update).bind(&debt.digest).bind(&debt.record_id);
        update
            .bind(debt.callers)
            .bind(i64::from(debt.is_for_repeat))
    };
    database.write(&debt.digest, update).await.map(drop)
}
