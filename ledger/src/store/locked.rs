//! One operation, locked for a change.
//!
//! The lock on its row keeps two processes from running one key. The two most common changes
//! need no lock of their own: see `batch`.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::database::{Database, Transaction, Turns, milliseconds, within};
use super::dialect::Dialect;
use super::draft::{Draft, Lease, NewOperation, Unsaved};
use super::entry::{Entry, Kind};
use super::response::StoredResponse;
use super::save::{Guard, save};
use crate::{Error, ErrorKind, State};

pub(crate) struct Locked {
    transaction: Transaction,
    _turns: Turns,
    dialect: Dialect,
    max_wait: Duration,
    now: i64,
    draft: Draft,
}

impl Deref for Locked {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.draft
    }
}

impl DerefMut for Locked {
    fn deref_mut(&mut self) -> &mut Draft {
        &mut self.draft
    }
}

impl Locked {
    /// The key's operation, which is created if there is none.
    pub(crate) async fn by_key(database: &Database, new: &NewOperation<'_>) -> Result<Self, Error> {
        let fresh = Draft::new(new)?;
        let (id, salt) = (&fresh.id, &fresh.salt);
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
        let arriving = Some(new.caller.tenant());
        let (turns, held) = database
            .begin_on_row(new.key_digest, arriving, lock)
            .await?;
        let mut locked = Self::read(database, turns, held).await?;
        if locked.id == fresh.id {
            locked.draft = fresh;
        }
        Ok(locked)
    }

    pub(crate) async fn by_id(database: &Database, id: &str) -> Result<Self, Error> {
        let lock = |transaction| lock_row(database, transaction, "operation_id", id);
        let (turns, held) = database.begin_on_row(id, None, lock).await?;
        Self::read(database, turns, held).await
    }

    /// Also records it if the operation's lease has expired.
    async fn read(
        database: &Database,
        turns: Turns,
        (transaction, row): (Transaction, Option<AnyRow>),
    ) -> Result<Self, Error> {
        let row = row.ok_or(Error::new(
            ErrorKind::NotFound,
            "there is no such operation",
        ))?;
        let lease_until = row.try_get("lease_until")?;
        let draft = Draft {
            id: row.try_get("operation_id")?,
            key_digest: row.try_get("key_digest")?,
            tenant: row.try_get("tenant")?,
            name: row.try_get("name")?,
            state: row.try_get::<String, _>("state")?.parse()?,
            salt: row.try_get("salt")?,
            fingerprint: row.try_get("fingerprint")?,
            holder: row.try_get("holder")?,
            local_attempt: row.try_get("local_attempt")?,
            lease: Lease::Until(lease_until),
            result_entry: row.try_get("result_entry")?,
            status: row.try_get("status")?,
            reference: row.try_get("reference")?,
            attempts: row.try_get("attempts")?,
            entries: row.try_get("entries")?,
            unsaved: Unsaved::default(),
        };
        let mut locked = Self {
            transaction,
            _turns: turns,
            dialect: database.dialect,
            max_wait: database.max_wait,
            now: row.try_get("now")?,
            draft,
        };
        if locked.state == State::Running && lease_until < locked.now {
            let holder = locked.holder;
            locked.append(Kind::LeaseExpired, holder, &Entry::default());
            locked.state = State::Uncertain;
            locked.save().await?;
        }
        Ok(locked)
    }

    /// For a change to another table that must be committed with this one.
    pub(crate) fn connection(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }

    /// Writes what has changed so far. Call it after each state that is not the transaction's last,
    /// so that the feed has that state too.
    pub(crate) async fn save(&mut self) -> Result<(), Error> {
        if self.draft.unsaved.journal.is_empty() {
            return Ok(());
        }
        let (at, drafts) = ((self.dialect, self.now), &mut [&mut self.draft]);
        let saving = save(&mut self.transaction, at, Guard::Lock, drafts);
        within(self.max_wait, saving).await.map(drop)
    }

    /// `None` once retention has deleted it.
    pub(crate) async fn response(&mut self) -> Result<Option<StoredResponse>, Error> {
        let query = sqlx::query_as(
            "SELECT headers, body FROM toolroute_payloads WHERE operation_id = $1 AND entry = $2",
        )
        .bind(&self.draft.id)
        .bind(self.draft.result_entry)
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
        .bind(&self.draft.id)
        .bind(attempt)
        .fetch_one(&mut *self.transaction);
        let count: i64 = within(self.max_wait, query).await?;
        Ok(count > 0)
    }

    /// Gives the operation as it was committed.
    pub(crate) async fn commit(mut self) -> Result<Draft, Error> {
        self.save().await?;
        within(self.max_wait, self.transaction.commit()).await?;
        Ok(self.draft)
    }
}

async fn lock_row(
    database: &Database,
    mut transaction: Transaction,
    column: &'static str,
    value: &str,
) -> sqlx::Result<(Transaction, Option<AnyRow>)> {
    let select = format!(
        "SELECT operation_id, key_digest, tenant, name, state, salt, fingerprint, holder, local_attempt, lease_until,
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
        let extend = || {
            sqlx::query(AssertSqlSafe(sql.as_str()))
                .bind(id)
                .bind(attempt)
                .bind(milliseconds(lease))
        };
        self.write_on_row(id, extend).await
    }
}
