//! What differs between SQLite and PostgreSQL.

use std::time::Duration;

use crate::record::words::Word;
use crate::{Error, ErrorKind, State};

/// SQL that is true if `column` has the word of a value that `is_wanted`.
pub(super) fn is_one_of<W: Word>(column: &str, is_wanted: impl Fn(W) -> bool) -> String {
    let wanted = W::ALL.iter().filter(|&&word| is_wanted(word));
    let words: Vec<_> = wanted.map(|word| format!("'{word}'")).collect();
    format!("{column} IN ({})", words.join(", "))
}

/// SQL about the state `s`. It is also the condition of the small index `toolroute_states_unsettled`.
pub(super) fn is_unsettled() -> String {
    is_one_of("s.state", State::is_unsettled)
}

/// SQL about the state `s`.
pub(super) fn holds_key() -> String {
    is_one_of("s.state", State::holds_key)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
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
    pub(super) fn now(self) -> &'static str {
        match self {
            Self::Sqlite => "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
            Self::Postgres => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
        }
    }

    /// SQL for the state of the row `s`. An attempt whose process died is uncertain, though no one has yet written so.
    pub(super) fn current_state(self) -> String {
        let (now, running, uncertain) = (self.now(), State::Running, State::Uncertain);
        format!(
            "CASE WHEN s.state = '{running}' AND s.lease_until < {now} THEN '{uncertain}' ELSE s.state END"
        )
    }

    /// SQL for the table `s` of states, in a query that has the condition [`is_unsettled`].
    /// SQLite has no statistics, and might read every row.
    pub(super) fn unsettled_states(self) -> &'static str {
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

    /// SQL that locks each name of the JSON array `$1` in turn, and then gives the time. SQLite has one writer anyway.
    pub(super) fn lock_names(self) -> String {
        let now = self.now();
        match self {
            Self::Sqlite => format!("SELECT {now} WHERE $1 IS NOT NULL"),
            Self::Postgres => format!(
                "SELECT {now} FROM (SELECT count(pg_advisory_xact_lock(hashtextextended(name, 0)))
                    FROM jsonb_array_elements_text(CAST($1 AS JSONB)) name) locked"
            ),
        }
    }

    /// SQL for the rows of the JSON array `$1`, each in the column `value`.
    pub(super) fn each_row(self) -> &'static str {
        match self {
            Self::Sqlite => "json_each($1)",
            Self::Postgres => "jsonb_array_elements(CAST($1 AS JSONB))",
        }
    }

    /// SQL for the end of a `SELECT`, which locks its rows of `table` and leaves out those in use.
    pub(super) fn skipping_locked(self, table: &str) -> String {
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

/// Whether SQLite gave up waiting for its lock. PostgreSQL's codes have five characters.
pub(super) fn is_busy(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code());
    let code = code
        .filter(|code| code.len() < 5)
        .and_then(|code| code.parse::<u32>().ok());
    code.is_some_and(|code| code & 0xff == 5)
}
