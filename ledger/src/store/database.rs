//! Connections and transactions. No wait for either is without a limit.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe};

use super::dialect::{Dialect, is_busy};
use super::migrations;
use super::open::{START_UP_WAIT, connect};
use super::queues::{Queues, Turn};
use crate::{Error, ErrorKind};

/// Well inside a tool call's 30 seconds.
pub(crate) const DEFAULT_MAX_WAIT: Duration = Duration::from_secs(8);
/// How long a connection waits for a lock before it goes back to the pool.
pub(super) const LOCK_WAIT: Duration = Duration::from_millis(100);
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(200);

pub(super) type Statement = Query<'static, Any, AnyArguments>;

/// `text` must hold nothing that a caller wrote.
pub(super) fn sql(text: impl Into<String>) -> Statement {
    sqlx::query(AssertSqlSafe(text.into()))
}

pub(crate) struct Database {
    pub(super) dialect: Dialect,
    /// The ledger's own secret. With it, the journal alone cannot confirm a guess at an action's arguments.
    pub salt: Arc<str>,
    /// For a single read. Wrap it in [`Self::limited`].
    pub(super) reader: AnyPool,
    /// For SQLite this has one connection, so that writers queue fairly and do not poll for its lock.
    writer: AnyPool,
    pub(super) max_wait: Duration,
    /// Any number of retries of one call use one connection between them.
    names: Queues,
    /// A tenant's burst of calls waits here, so that no result and no other tenant waits behind it.
    tenants: Queues,
}

/// It is rolled back unless it is committed. Hold no other connection while it is open.
pub(crate) struct Transaction {
    inner: sqlx::Transaction<'static, Any>,
    pub(super) dialect: Dialect,
    pub(super) salt: Arc<str>,
    max_wait: Duration,
    /// The database's time when the latest lock was taken. Replicas share this clock, and not their own.
    pub now: i64,
    /// The places in line that the next call waits for.
    turns: Option<(Arc<Turn>, Option<Turn>)>,
}

impl Database {
    /// Connects, and brings the tables up to date if it may.
    pub(crate) async fn open(
        url: &str,
        connections: u32,
        max_wait: Duration,
        may_migrate: bool,
    ) -> Result<Self, Error> {
        let (dialect, longest_wait) = (Dialect::of(url)?, max_wait.max(START_UP_WAIT));
        let (reader, writer) =
            connect(dialect, url, connections, longest_wait, may_migrate).await?;
        if may_migrate {
            let begin = dialect.begin_writing(longest_wait, longest_wait);
            let mut transaction = within(longest_wait, begin_writing(&writer, &begin)).await?;
            migrations::run(&mut transaction, dialect).await?;
            transaction.commit().await?;
        } else {
            migrations::require_current(&mut *reader.acquire().await?, dialect).await?;
        }
        let salt: String = sqlx::query_scalar("SELECT salt FROM toolroute_salt")
            .fetch_one(&reader)
            .await?;
        let tenants_share = (writer.options().get_max_connections() as usize).div_ceil(2);
        Ok(Self {
            dialect,
            salt: salt.into(),
            reader,
            writer,
            max_wait,
            names: Queues::new(1),
            tenants: Queues::new(tenants_share),
        })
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

    fn transaction(&self, inner: sqlx::Transaction<'static, Any>) -> Transaction {
        Transaction {
            inner,
            dialect: self.dialect,
            salt: Arc::clone(&self.salt),
            max_wait: self.max_wait,
            now: 0,
            turns: None,
        }
    }

    /// A transaction that writes, and whose statements wait at most `lock_wait` for a lock.
    pub(super) async fn begin(&self, lock_wait: Duration) -> sqlx::Result<Transaction> {
        let begin = self.dialect.begin_writing(lock_wait, self.server_limit());
        Ok(self.transaction(begin_writing(&self.writer, &begin).await?))
    }

    /// A transaction whose reads all see one moment.
    pub(crate) async fn snapshot(&self) -> Result<Transaction, Error> {
        let begin = AssertSqlSafe(self.dialect.begin_reading(self.server_limit()));
        Ok(self.transaction(self.limited(self.reader.begin_with(begin)).await?))
    }

    /// Runs `work` in a transaction that writes, after this process's other work on `name`.
    ///
    /// While another process holds a lock that it needs, this starts again and again, and keeps no
    /// connection in between. So a stuck record holds up no other. `arriving` is the tenant of a
    /// call that has not yet been admitted.
    pub(crate) async fn in_turn<T, Work>(
        &self,
        name: &str,
        arriving: Option<&str>,
        work: impl Fn(Transaction) -> Work,
    ) -> Result<T, Error>
    where
        Work: Future<Output = Result<T, Error>>,
    {
        self.limited(async {
            let turn = Arc::new(self.names.wait_for_turn(name).await);
            loop {
                let share = match arriving {
                    Some(tenant) => Some(self.tenants.wait_for_turn(tenant).await),
                    None => None,
                };
                let mut transaction = self.begin(LOCK_WAIT).await?;
                transaction.turns = Some((Arc::clone(&turn), share));
                match work(transaction).await {
                    Err(error) if error.is_contended => {
                        tokio::time::sleep(PAUSE_BETWEEN_TRIES).await
                    }
                    result => return result,
                }
            }
        })
        .await
    }

    /// Runs one statement about the record `name` by itself, and gives the number of rows that it changed.
    pub(super) async fn write(
        &self,
        name: &str,
        statement: impl Fn() -> Statement,
    ) -> Result<u64, Error> {
        let write = |mut transaction: Transaction| {
            let statement = statement();
            async move {
                let rows = statement.execute(&mut *transaction).await?.rows_affected();
                transaction.commit().await.map(|()| rows)
            }
        };
        self.in_turn(name, None, write).await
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

    pub(crate) async fn now(&self) -> Result<i64, Error> {
        let select = AssertSqlSafe(format!("SELECT {}", self.dialect.now()));
        self.limited(sqlx::query_scalar(select).fetch_one(&self.reader))
            .await
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.reader.is_closed()
    }

    pub(crate) async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

impl Transaction {
    /// Makes each other transaction that locks one of `names` wait for this one, and reads the time.
    pub(crate) async fn lock(&mut self, names: &[&str]) -> Result<(), Error> {
        let select = sqlx::query_scalar(AssertSqlSafe(self.dialect.lock_names()));
        self.now = select
            .bind(serde_json::json!(names).to_string())
            .fetch_one(&mut *self.inner)
            .await?;
        Ok(())
    }

    /// After an error, the transaction may have been committed all the same.
    pub(crate) async fn commit(self) -> Result<(), Error> {
        within(self.max_wait, self.inner.commit()).await
    }
}

impl Deref for Transaction {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.inner
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.inner
    }
}

/// Waits without a limit while another connection has SQLite's lock.
///
/// SQLite's own wait slows to ten looks a second, and the API's busy handlers would keep the lock from it.
async fn begin_writing(
    writer: &AnyPool,
    begin: &str,
) -> sqlx::Result<sqlx::Transaction<'static, Any>> {
    loop {
        match writer.begin_with(AssertSqlSafe(begin.to_owned())).await {
            Err(error) if is_busy(&error) => {}
            result => return result,
        }
    }
}

async fn within<T>(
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
