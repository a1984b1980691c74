//! Connections and transactions. No wait for either is without a limit.

use std::time::Duration;

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyPool, AssertSqlSafe};

use super::dialect::{Dialect, is_busy, is_lock_timeout};
use super::queues::{Queues, Turn};
use crate::{Error, ErrorKind};

/// Well inside a tool call's 30 seconds.
pub(crate) const DEFAULT_MAX_WAIT: Duration = Duration::from_secs(8);
/// How long a connection waits for an operation's row before it goes back to the pool.
pub(super) const ROW_WAIT: Duration = Duration::from_millis(100);
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(200);

pub(crate) type Transaction = sqlx::Transaction<'static, Any>;

/// A call's place in the line for its row, and in its tenant's.
pub(super) type Turns = (Turn, Option<Turn>);

pub(crate) struct Database {
    pub dialect: Dialect,
    pub(super) reader: AnyPool,
    /// For SQLite this has one connection, so that writers queue fairly and do not poll for its lock.
    pub(super) writer: AnyPool,
    pub(super) max_wait: Duration,
    /// Any number of retries of one key use one connection between them.
    pub(super) rows: Queues,
    /// A tenant's burst of calls waits here, so that no result and no other tenant waits behind it.
    pub(super) tenants: Queues,
}

impl Database {
    /// For a single read. Wrap it in [`Self::limited`].
    pub(crate) fn reader(&self) -> &AnyPool {
        &self.reader
    }

    /// Gives up on `work` once the longest wait has passed.
    pub(crate) async fn limited<T>(
        &self,
        work: impl Future<Output = Result<T, impl Into<Error>>>,
    ) -> Result<T, Error> {
        within(self.max_wait, work).await
    }

    /// The limit that PostgreSQL enforces, in case this process can no longer enforce its own.
    pub(super) fn server_limit(&self) -> Duration {
        self.max_wait.max(DEFAULT_MAX_WAIT)
    }

    /// A transaction that writes. Hold no other connection while it is open.
    pub(crate) async fn begin(&self) -> Result<Transaction, Error> {
        let limit = self.server_limit();
        let sql = self.dialect.begin_writing(limit, limit);
        self.limited(begin_writing(&self.writer, &sql)).await
    }

    /// Runs one statement in a transaction of its own, and gives the number of rows that it changed.
    pub(crate) async fn write(&self, query: Query<'_, Any, AnyArguments>) -> Result<u64, Error> {
        let mut transaction = self.begin().await?;
        self.limited(async {
            let rows = query.execute(&mut *transaction).await?.rows_affected();
            transaction.commit().await.map(|()| rows)
        })
        .await
    }

    /// Empties SQLite's write-ahead log, which keeps the old pages of deleted rows.
    /// While another connection is using the log, this does nothing.
    pub(crate) async fn empty_log(&self) -> Result<(), Error> {
        if self.dialect == Dialect::Sqlite {
            let checkpoint = sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)");
            self.limited(checkpoint.execute(&self.writer)).await?;
        }
        Ok(())
    }

    /// Like [`Self::write`], for a statement about a row that another process may hold for long.
    pub(crate) async fn write_on_row(
        &self,
        row: &str,
        query: impl Fn() -> Query<'static, Any, AnyArguments>,
    ) -> Result<(), Error> {
        let write = |mut transaction: Transaction| {
            let query = query();
            async move {
                query.execute(&mut *transaction).await?;
                transaction.commit().await
            }
        };
        self.begin_on_row(row, None, write).await.map(drop)
    }

    /// Runs `lock`, which locks one operation's row, at the start of a transaction that writes.
    ///
    /// While another process holds the row, this tries again and again, and
    /// keeps no connection in between. So a stuck row holds up no other.
    /// `arriving` is the tenant of a call that has not yet been admitted.
    pub(super) async fn begin_on_row<T, Locking>(
        &self,
        row: &str,
        arriving: Option<&str>,
        lock: impl Fn(Transaction) -> Locking,
    ) -> Result<(Turns, T), Error>
    where
        Locking: Future<Output = sqlx::Result<T>>,
    {
        let sql = self.dialect.begin_writing(ROW_WAIT, self.server_limit());
        self.limited(async {
            let turn = self.rows.wait_for_turn(row).await;
            loop {
                let share = match arriving {
                    Some(tenant) => Some(self.tenants.wait_for_turn(tenant).await),
                    None => None,
                };
                match lock(begin_writing(&self.writer, &sql).await?).await {
                    Err(error) if is_lock_timeout(&error) => drop(share),
                    result => return result.map(|locked| ((turn, share), locked)),
                }
                tokio::time::sleep(PAUSE_BETWEEN_TRIES).await;
            }
        })
        .await
    }

    /// A transaction whose reads all see one moment.
    pub(crate) async fn snapshot(&self) -> Result<Transaction, Error> {
        let sql = AssertSqlSafe(self.dialect.begin_reading(self.server_limit()));
        self.limited(self.reader.begin_with(sql)).await
    }

    pub(crate) async fn now(&self) -> Result<i64, Error> {
        let sql = AssertSqlSafe(format!("SELECT {}", self.dialect.now()));
        (self.limited(sqlx::query_scalar(sql).fetch_one(&self.reader))).await
    }

    pub(crate) async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

/// Waits without a limit while another connection has SQLite's lock.
///
/// SQLite's own wait slows to ten looks a second, and the API's busy handlers would keep the lock from it.
pub(super) async fn begin_writing(writer: &AnyPool, sql: &str) -> sqlx::Result<Transaction> {
    loop {
        match writer.begin_with(AssertSqlSafe(sql.to_owned())).await {
            Err(error) if is_busy(&error) => {}
            result => return result,
        }
    }
}

pub(super) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, impl Into<Error>>>,
) -> Result<T, Error> {
    match tokio::time::timeout(limit, work).await {
        Ok(result) => result.map_err(Into::into),
        Err(_) => Err(Error::new(
            ErrorKind::Database,
            format!("the ledger's database was locked, busy or silent for {limit:?}"),
        )),
    }
}

/// Capped, so that adding it to a time cannot overflow.
pub(crate) fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 53) as i64
}
