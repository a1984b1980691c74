//! One operation, locked for a change.
//!
//! The lock on its row keeps two processes from running one key. The two most common changes
//! need no lock of their own: see `batch`.

use std::time::Duration;

use sqlx::Row;
use sqlx::any::AnyRow;

use super::database::{Database, LOCK_WAIT, Transaction, sql};
use super::dialect::is_one_of;
use super::draft::{Draft, Lease, Unsaved};
use super::save::{self, Guard};
use crate::record::digest::is_identifier;
use crate::record::entry::{Entry, Kind};
use crate::record::response::StoredResponse;
use crate::record::time::{Timestamp, milliseconds};
use crate::{Error, State};

/// The operation under this key. Lock the key's name first, so that no other is created meanwhile.
pub(crate) async fn by_key(
    transaction: &mut Transaction,
    key_digest: &str,
) -> Result<Option<Draft>, Error> {
    lock(transaction, "key_digest", key_digest, LOCK_WAIT).await
}

pub(crate) async fn by_id(transaction: &mut Transaction, id: &str) -> Result<Draft, Error> {
    lock(transaction, "operation_id", id, LOCK_WAIT)
        .await?
        .ok_or_else(Error::damaged)
}

/// Begins a transaction that is about this one operation. `tenant`, if given, must own it.
pub(crate) async fn begin(
    database: &Database,
    id: &str,
    tenant: Option<&str>,
) -> Result<(Transaction, Draft), Error> {
    let not_found = || Error::no_such("operation");
    if !is_identifier(id) {
        return Err(not_found());
    }
    let locking = |mut transaction| async move {
        let found = lock(
            &mut transaction,
            "operation_id",
            id,
            database.server_limit(),
        )
        .await?;
        let found =
            found.filter(|operation| tenant.is_none_or(|tenant| tenant == operation.tenant));
        Ok((transaction, found.ok_or_else(not_found)?))
    };
    database.in_turn(id, None, locking).await
}

/// Also records it if the operation's lease has expired. Later statements may wait `lock_wait` for a lock.
async fn lock(
    transaction: &mut Transaction,
    column: &str,
    value: &str,
    lock_wait: Duration,
) -> Result<Option<Draft>, Error> {
    let select = format!(
        "SELECT operation_id, key_digest, action_id, tenant, name, state, salt, fingerprint, holder, local_attempt,
            lease_until, result_entry, status, reference, attempts, entries
         FROM toolroute_states WHERE {column} = $1"
    );
    let select = sql(transaction.dialect.lock_row(&select, lock_wait)).bind(value);
    let Some(row) = select.fetch_optional(&mut **transaction).await? else {
        return Ok(None);
    };
    let mut operation = read(&row)?;
    transaction.now = row.try_get("now")?;
    if operation.state == State::Running && row.try_get::<i64, _>("lease_until")? < transaction.now
    {
        operation.append(Kind::LeaseExpired, operation.holder, &Entry::default());
        operation.state = State::Uncertain;
        save(transaction, &mut operation).await?;
    }
    Ok(Some(operation))
}

fn read(row: &AnyRow) -> Result<Draft, Error> {
    Ok(Draft {
        id: row.try_get("operation_id")?,
        key_digest: row.try_get("key_digest")?,
        action_id: row.try_get("action_id")?,
        tenant: row.try_get("tenant")?,
        name: row.try_get("name")?,
        state: row.try_get::<String, _>("state")?.parse()?,
        salt: row.try_get("salt")?,
        fingerprint: row.try_get("fingerprint")?,
        holder: row.try_get("holder")?,
        local_attempt: row.try_get("local_attempt")?,
        lease: Lease::Until(row.try_get("lease_until")?),
        result_entry: row.try_get("result_entry")?,
        status: row.try_get("status")?,
        reference: row.try_get("reference")?,
        attempts: row.try_get("attempts")?,
        entries: row.try_get("entries")?,
        unsaved: Unsaved::default(),
    })
}

/// Writes what has changed. Call it after each change of state, so that the feed has them all.
pub(crate) async fn save(
    transaction: &mut Transaction,
    operation: &mut Draft,
) -> Result<(), Error> {
    if !operation.unsaved.journal.is_empty()
        && save::save(transaction, Guard::Lock, &mut [operation])
            .await?
            .is_empty()
    {
        return Err(Error::contended());
    }
    Ok(())
}

/// Saves the operation that [`begin`] gave, and ends its transaction.
pub(crate) async fn commit(
    database: &Database,
    mut transaction: Transaction,
    operation: &mut Draft,
) -> Result<(), Error> {
    database.limited(save(&mut transaction, operation)).await?;
    transaction.commit().await
}

/// The response that a repeat gets. `None` if there is none, or once retention has deleted it.
pub(crate) async fn response(
    transaction: &mut Transaction,
    operation: &Draft,
) -> Result<Option<StoredResponse>, Error> {
    let select = sqlx::query_as(
        "SELECT headers, body FROM toolroute_payloads WHERE operation_id = $1 AND entry = $2",
    );
    let select = select.bind(&operation.id).bind(operation.result_entry);
    let row: Option<(String, Option<Vec<u8>>)> = select.fetch_optional(&mut **transaction).await?;
    Ok(row.map(|(headers, body)| StoredResponse {
        headers,
        body: body.map(Into::into),
    }))
}

/// When the journal got its first entry of one of these kinds for an attempt.
pub(crate) async fn time_of(
    transaction: &mut Transaction,
    id: &str,
    attempt: i64,
    kinds: &[Kind],
) -> Result<Option<Timestamp>, Error> {
    let is_wanted = is_one_of("kind", |kind: Kind| kinds.contains(&kind));
    let select = format!(
        "SELECT recorded_at FROM toolroute_journal WHERE operation_id = $1 AND attempt = $2 AND {is_wanted} ORDER BY entry"
    );
    let row = sql(select)
        .bind(id)
        .bind(attempt)
        .fetch_optional(&mut **transaction)
        .await?;
    Ok(row.map(|row| row.try_get(0)).transpose()?.map(Timestamp))
}

/// Extends an attempt's lease, unless its expiry is already in the journal.
pub(crate) async fn renew(
    database: &Database,
    id: &str,
    attempt: i64,
    lease: Duration,
) -> Result<(), Error> {
    let (now, running) = (database.dialect.now(), State::Running);
    let update = format!(
        "UPDATE toolroute_states SET lease_until = {now} + $3 WHERE operation_id = $1 AND holder = $2 AND state = '{running}'"
    );
    let extend = || {
        sql(&update)
            .bind(id)
            .bind(attempt)
            .bind(milliseconds(lease))
    };
    database.write(id, extend).await.map(drop)
}
