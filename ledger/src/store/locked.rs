//! One operation, locked for a change.
//!
//! Every change of state happens here, in the transaction that appends its
//! entry to the journal. That lock is all that keeps two processes from
//! running one key.

use std::time::Duration;

use axum::http::StatusCode;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::database::{Database, Transaction, milliseconds, within};
use super::entry::{Details, Entry, Kind};
use super::queues::Turn;
use super::response::StoredResponse;
use crate::digest::{new_id, random};
use crate::{Caller, Error, ErrorKind, State};

/// What is recorded of an operation when its key is first seen.
pub(crate) struct NewOperation<'a> {
    pub caller: &'a Caller,
    pub key_digest: &'a str,
    pub task_digest: Option<&'a str>,
    pub name: &'a str,
    pub channel: &'a str,
}

pub(crate) struct Locked {
    transaction: Transaction,
    _turn: Turn,
    max_wait: Duration,
    now: i64,
    pub id: String,
    pub tenant: String,
    pub name: String,
    pub state: State,
    pub salt: String,
    pub fingerprint: String,
    /// The latest attempt that ran the handler.
    pub holder: i64,
    lease_until: i64,
    /// The entry whose response a repeat gets, or 0.
    result_entry: i64,
    status: i64,
    pub reference: Option<String>,
    pub attempts: i64,
    entries: i64,
}

impl Locked {
    /// The key's operation, which is created if there is none.
    pub(crate) async fn by_key(database: &Database, new: &NewOperation<'_>) -> Result<Self, Error> {
        let (id, salt) = (&new_id("op")?, &random()?);
        let lock = |mut transaction: Transaction| async move {
            sqlx::query(
                "INSERT INTO toolroute_states (operation_id, key_digest, tenant, name, state, salt)
                 VALUES ($1, $2, $3, $4, 'rejected', $5) ON CONFLICT DO NOTHING",
            )
            .bind(id)
            .bind(new.key_digest)
            .bind(&new.caller.tenant)
            .bind(new.name)
            .bind(salt)
            .execute(&mut *transaction)
            .await?;
            lock_row(database, transaction, "key_digest", new.key_digest).await
        };
        let (turn, held) = database.begin_on_row(new.key_digest, lock).await?;
        let mut locked = Self::read(database, turn, held).await?;
        if locked.id == *id {
            let insert = sqlx::query(
                "INSERT INTO toolroute_operations (id, tenant, principal, key_digest, task_digest, channel, created_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)",
            )
            .bind(id)
            .bind(&new.caller.tenant)
            .bind(&new.caller.principal)
            .bind(new.key_digest)
            .bind(new.task_digest)
            .bind(new.channel)
            .bind(locked.now);
            (database.limited(insert.execute(&mut *locked.transaction))).await?;
        }
        Ok(locked)
    }

    pub(crate) async fn by_id(database: &Database, id: &str) -> Result<Self, Error> {
        let lock = |transaction| lock_row(database, transaction, "operation_id", id);
        let (turn, held) = database.begin_on_row(id, lock).await?;
        Self::read(database, turn, held).await
    }

    /// Also records it if the operation's lease has expired.
    async fn read(
        database: &Database,
        turn: Turn,
        (transaction, row): (Transaction, Option<AnyRow>),
    ) -> Result<Self, Error> {
        let row = row.ok_or(Error::new(
            ErrorKind::NotFound,
            "there is no such operation",
        ))?;
        let mut locked = Self {
            transaction,
            _turn: turn,
            max_wait: database.max_wait,
            now: row.try_get("now")?,
            id: row.try_get("operation_id")?,
            tenant: row.try_get("tenant")?,
            name: row.try_get("name")?,
            state: row.try_get::<String, _>("state")?.parse()?,
            salt: row.try_get("salt")?,
            fingerprint: row.try_get("fingerprint")?,
            holder: row.try_get("holder")?,
            lease_until: row.try_get("lease_until")?,
            result_entry: row.try_get("result_entry")?,
            status: row.try_get("status")?,
            reference: row.try_get("reference")?,
            attempts: row.try_get("attempts")?,
            entries: row.try_get("entries")?,
        };
        if locked.state == State::Running && locked.lease_until < locked.now {
            locked
                .append(Kind::LeaseExpired, locked.holder, &Entry::default())
                .await?;
            locked.state = State::Uncertain;
        }
        Ok(locked)
    }

    /// For a change to another table that must be committed with this one.
    pub(crate) fn connection(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }

    pub(crate) async fn append(
        &mut self,
        kind: Kind,
        attempt: i64,
        entry: &Entry<'_>,
    ) -> Result<(), Error> {
        within(self.max_wait, self.insert(kind, attempt, entry)).await
    }

    async fn insert(&mut self, kind: Kind, attempt: i64, entry: &Entry<'_>) -> sqlx::Result<()> {
        self.entries += 1;
        sqlx::query(
            "INSERT INTO toolroute_journal (operation_id, attempt, entry, kind, recorded_at, name, channel, actor,
                approval, verdict, status, code, reference, action_id, approver, repeat_allowed_by)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
        )
        .bind(&self.id)
        .bind(attempt)
        .bind(self.entries)
        .bind(kind.as_str())
        .bind(self.now)
        .bind(entry.name)
        .bind(entry.channel)
        .bind(entry.actor)
        .bind(entry.approval.map(|approval| approval.as_str()))
        .bind(entry.verdict)
        .bind(entry.status.map(|status| i64::from(status.as_u16())))
        .bind(entry.code.as_deref())
        .bind(entry.reference())
        .bind(entry.action_id.as_deref())
        .bind(entry.approver.as_deref())
        .bind(entry.repeat_allowed_by.as_deref())
        .execute(&mut *self.transaction)
        .await?;
        if entry.details == Details::default() && entry.response.is_none() {
            return Ok(());
        }
        sqlx::query(
            "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details, headers, body)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(&self.id)
        .bind(self.entries)
        .bind(&self.tenant)
        .bind(self.now)
        .bind(serde_json::to_string(&entry.details).unwrap_or_default())
        .bind(entry.response.map(|response| response.headers.as_str()))
        .bind(entry.response.and_then(|response| Some(response.body.as_ref()?.to_vec())))
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// Marks the operation as running, with a lease for its latest attempt.
    pub(crate) fn start(&mut self, name: &str, fingerprint: String, lease: Duration) {
        self.state = State::Running;
        self.name = name.to_owned();
        self.fingerprint = fingerprint;
        self.holder = self.attempts;
        self.lease_until = self.now + milliseconds(lease);
        (self.result_entry, self.status, self.reference) = (0, 0, None);
    }

    /// Makes `entry`, which was appended last, the operation's result.
    pub(crate) fn settle(&mut self, state: State, entry: &Entry<'_>) {
        self.state = state;
        self.result_entry = if entry.response.is_some() {
            self.entries
        } else {
            0
        };
        self.status = entry.status.map_or(0, |status| status.as_u16().into());
        self.reference = entry
            .reference()
            .map(str::to_owned)
            .or(self.reference.take());
    }

    /// The status that a repeat gets, if a response was recorded.
    pub(crate) fn status(&self) -> Option<StatusCode> {
        let status = StatusCode::from_u16(self.status.try_into().ok()?).ok();
        status.filter(|_| self.result_entry > 0)
    }

    /// `None` once retention has deleted it.
    pub(crate) async fn response(&mut self) -> Result<Option<StoredResponse>, Error> {
        let query = sqlx::query_as(
            "SELECT headers, body FROM toolroute_payloads WHERE operation_id = $1 AND entry = $2",
        )
        .bind(&self.id)
        .bind(self.result_entry)
        .fetch_optional(&mut *self.transaction);
        let row: Option<(String, Option<Vec<u8>>)> = within(self.max_wait, query).await?;
        Ok(row.map(|(headers, body)| StoredResponse {
            headers,
            body: body.map(Into::into),
        }))
    }

    pub(crate) async fn has_result_of(&mut self, attempt: i64) -> Result<bool, Error> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM toolroute_journal
             WHERE operation_id = $1 AND attempt = $2 AND kind IN ('result', 'late_result')",
        )
        .bind(&self.id)
        .bind(attempt)
        .fetch_one(&mut *self.transaction);
        let count: i64 = within(self.max_wait, query).await?;
        Ok(count > 0)
    }

    pub(crate) async fn commit(mut self) -> Result<(), Error> {
        let update = sqlx::query(
            "UPDATE toolroute_states SET name = $2, state = $3, fingerprint = $4, holder = $5, lease_until = $6,
                result_entry = $7, status = $8, reference = $9, attempts = $10, entries = $11
             WHERE operation_id = $1",
        )
        .bind(self.id)
        .bind(self.name)
        .bind(self.state.as_str())
        .bind(self.fingerprint)
        .bind(self.holder)
        .bind(self.lease_until)
        .bind(self.result_entry)
        .bind(self.status)
        .bind(self.reference)
        .bind(self.attempts)
        .bind(self.entries);
        let committing = async {
            update.execute(&mut *self.transaction).await?;
            self.transaction.commit().await
        };
        within(self.max_wait, committing).await
    }
}

async fn lock_row(
    database: &Database,
    mut transaction: Transaction,
    column: &'static str,
    value: &str,
) -> sqlx::Result<(Transaction, Option<AnyRow>)> {
    let select = format!(
        "SELECT operation_id, tenant, name, state, salt, fingerprint, holder, lease_until,
            result_entry, status, reference, attempts, entries
         FROM toolroute_states WHERE {column} = $1"
    );
    let sql = database.dialect.lock_row(&select, database.server_limit());
    let query = sqlx::query(AssertSqlSafe(sql)).bind(value);
    let row = query.fetch_optional(&mut *transaction).await?;
    Ok((transaction, row))
}

impl Database {
    /// Extends an attempt's lease, unless its expiry is already in the journal.
    pub(crate) async fn renew(&self, id: &str, attempt: i64, lease: Duration) -> Result<(), Error> {
        let sql = &format!(
            "UPDATE toolroute_states SET lease_until = {} + $3
             WHERE operation_id = $1 AND holder = $2 AND state = 'running'",
            self.dialect.now()
        );
        let extend = |mut transaction: Transaction| async move {
            sqlx::query(AssertSqlSafe(sql.as_str()))
                .bind(id)
                .bind(attempt)
                .bind(milliseconds(lease))
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await
        };
        self.begin_on_row(id, extend).await.map(drop)
    }
}
