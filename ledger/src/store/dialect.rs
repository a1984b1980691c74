//! What differs between SQLite and PostgreSQL.

use std::time::Duration;

use sqlx::AnyConnection;

use crate::{Error, ErrorKind};

/// The condition of the small index of the operations that are not settled.
pub(crate) const IS_UNSETTLED: &str = "s.state IN ('running', 'uncertain')";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub(super) fn of(url: &str) -> Result<Self, Error> {
        let problem = match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") if cfg!(feature = "sqlite") => return Ok(Self::Sqlite),
            Some("postgres" | "postgresql") if cfg!(feature = "postgres") => {
                return Ok(Self::Postgres);
            }
            Some("sqlite") => "this URL needs toolroute-ledger's feature `sqlite`",
            Some("postgres" | "postgresql") => {
                "this URL needs toolroute-ledger's feature `postgres`"
            }
            _ => {
                "the ledger's URL must start with `sqlite:` or `postgres://`, as in `sqlite:ledger.db`"
            }
        };
        Err(Error::new(ErrorKind::Invalid, problem))
    }

    /// SQL for the time in milliseconds. Replicas share this clock, and not their own.
    pub(crate) fn now(self) -> &'static str {
        match self {
            Self::Sqlite => "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
            Self::Postgres => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
        }
    }

    /// SQL for the state of the row `s`. An attempt whose process died is uncertain, though no one has yet written so.
    pub(crate) fn current_state(self) -> String {
        let now = self.now();
        format!(
            "CASE WHEN s.state = 'running' AND s.lease_until < {now} THEN 'uncertain' ELSE s.state END"
        )
    }

    /// SQL for the table `s` of states, in a query that has the condition [`IS_UNSETTLED`].
    /// SQLite has no statistics, and might read every row.
    pub(crate) fn unsettled_states(self) -> &'static str {
        match self {
            Self::Sqlite => "toolroute_states s INDEXED BY toolroute_states_unsettled",
            Self::Postgres => "toolroute_states s",
        }
    }

    /// SQL that starts a transaction that writes, and whose commit is durable.
    ///
    /// PostgreSQL ends it if a lock takes longer than `lock_limit`, or if a
    /// statement or a silence takes longer than `limit`. So a frozen process
    /// loses its locks. The settings belong to the transaction, because behind
    /// a pooler such as PgBouncer the next one may run in another session.
    pub(super) fn begin_writing(self, lock_limit: Duration, limit: Duration) -> String {
        let (lock_limit, limit) = (setting(lock_limit), setting(limit));
        match self {
            Self::Sqlite => "BEGIN IMMEDIATE".to_owned(),
            Self::Postgres => format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED;
                 SET LOCAL lock_timeout = {lock_limit};
                 SET LOCAL statement_timeout = {limit};
                 SET LOCAL idle_in_transaction_session_timeout = {limit};
                 SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
            ),
        }
    }

    /// SQL that starts a transaction whose reads all see one moment. A long count is no wait, and may go on.
    pub(super) fn begin_reading(self, limit: Duration) -> String {
        let limit = setting(limit);
        match self {
            Self::Sqlite => "BEGIN".to_owned(),
            Self::Postgres => format!(
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
                 SET LOCAL lock_timeout = {limit};
                 SET LOCAL idle_in_transaction_session_timeout = {limit}"
            ),
        }
    }

    /// Makes each other transaction that locks `name` wait for this one. SQLite has one writer anyway.
    pub(crate) async fn lock_name(
        self,
        connection: &mut AnyConnection,
        name: &str,
    ) -> sqlx::Result<()> {
        if self == Self::Postgres {
            let lock = sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended($1, 0))");
            lock.bind(name).execute(connection).await?;
        }
        Ok(())
    }

    /// SQL for the end of a `SELECT`, which locks its rows of `table` and leaves out those in use.
    pub(crate) fn skipping_locked(self, table: &str) -> String {
        match self {
            Self::Sqlite => String::new(),
            Self::Postgres => format!("FOR UPDATE OF {table} SKIP LOCKED"),
        }
    }

    /// SQL that locks the row of `select`, and gives it with the column `now`.
    ///
    /// Once the row is held, later statements may wait `limit` for a lock.
    /// SQLite locked the whole database when the transaction began.
    pub(super) fn lock_row(self, select: &str, limit: Duration) -> String {
        let (now, limit) = (self.now(), setting(limit));
        match self {
            Self::Sqlite => format!("SELECT *, {now} AS now FROM ({select})"),
            Self::Postgres => format!(
                "WITH held AS MATERIALIZED ({select} FOR UPDATE)
                 SELECT *, {now} AS now, set_config('lock_timeout', '{limit}', true) FROM held"
            ),
        }
    }
}

/// A timeout in milliseconds, within what both databases accept.
pub(super) fn setting(limit: Duration) -> i32 {
    limit.as_millis().try_into().unwrap_or(i32::MAX)
}

/// Whether PostgreSQL gave up waiting for a lock.
pub(super) fn is_lock_timeout(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code());
    code.is_some_and(|code| code == "55P03")
}

/// Whether SQLite gave up waiting for its lock. PostgreSQL's codes have five characters.
pub(super) fn is_busy(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code());
    let code = code
        .filter(|code| code.len() < 5)
        .and_then(|code| code.parse::<u32>().ok());
    code.is_some_and(|code| code & 0xff == 5)
}
