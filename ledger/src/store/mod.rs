//! The database: connections, transactions, and what differs between SQLite and PostgreSQL.

mod entry;
mod head;
mod migrations;
mod response;

use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyPool, AssertSqlSafe};

pub(crate) use entry::{Details, Entry, Kind};
pub(crate) use head::{Locked, NewOperation};
pub(crate) use response::{StoredResponse, buffer};

use crate::{Error, ErrorKind};

pub(crate) type Transaction = sqlx::Transaction<'static, Any>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    fn of(url: &str) -> Result<Self, Error> {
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

    /// Ends a `SELECT` whose rows no one else may change until the commit. SQLite locked all at `begin`.
    pub(crate) fn for_update(self) -> &'static str {
        match self {
            Self::Sqlite => "",
            Self::Postgres => "FOR UPDATE",
        }
    }

    /// Makes each commit durable, whatever the server's default.
    fn session(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
            }
            Self::Postgres => {
                "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
            }
        }
    }
}

pub(crate) struct Database {
    pub dialect: Dialect,
    reader: AnyPool,
    /// For SQLite one connection: writers then queue fairly, and do not poll for its lock.
    writer: AnyPool,
}

impl Database {
    pub(crate) async fn open(url: &str, connections: u32) -> Result<Self, Error> {
        let dialect = Dialect::of(url)?;
        sqlx::any::install_default_drivers();
        let pool = |connections| {
            AnyPoolOptions::new()
                .max_connections(connections)
                .after_connect(move |connection, _| {
                    Box::pin(async move {
                        sqlx::raw_sql(dialect.session())
                            .execute(connection)
                            .await
                            .map(drop)
                    })
                })
        };
        let (reader, writer) = match dialect {
            Dialect::Postgres => {
                let pool = pool(connections).connect(url).await?;
                (pool.clone(), pool)
            }
            // Such a database lasts as long as its connection.
            Dialect::Sqlite if url.contains(":memory:") || url.contains("mode=memory") => {
                let pool = pool(1)
                    .idle_timeout(None)
                    .max_lifetime(None)
                    .test_before_acquire(false);
                let pool = pool.connect(url).await?;
                (pool.clone(), pool)
            }
            Dialect::Sqlite => {
                let url = match (url.contains("mode="), url.contains('?')) {
                    (true, _) => url.to_owned(),
                    (false, true) => format!("{url}&mode=rwc"),
                    (false, false) => format!("{url}?mode=rwc"),
                };
                let writer = pool(1).connect(&url).await.map_err(|error| {
                    let file = url["sqlite:".len()..].split('?').next().unwrap_or_default();
                    let message = format!(
                        "cannot open the ledger's file `{file}`, whose folder must exist: {error}"
                    );
                    Error::new(ErrorKind::Database, message)
                })?;
                use_wal(&writer).await?;
                (pool(connections).connect_lazy(&url)?, writer)
            }
        };
        let database = Self {
            dialect,
            reader,
            writer,
        };
        migrations::run(&database).await?;
        Ok(database)
    }

    pub(crate) fn reader(&self) -> &AnyPool {
        &self.reader
    }

    pub(crate) fn writer(&self) -> &AnyPool {
        &self.writer
    }

    /// A transaction that writes. Hold no other connection while it is open.
    pub(crate) async fn begin(&self) -> Result<Transaction, Error> {
        let statement = match self.dialect {
            Dialect::Sqlite => "BEGIN IMMEDIATE",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL READ COMMITTED",
        };
        Ok(self.writer.begin_with(statement).await?)
    }

    /// A transaction whose reads all see one moment.
    pub(crate) async fn snapshot(&self) -> Result<Transaction, Error> {
        let statement = match self.dialect {
            Dialect::Sqlite => "BEGIN",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        Ok(self.reader.begin_with(statement).await?)
    }

    pub(crate) async fn now(&self) -> Result<i64, Error> {
        let sql = AssertSqlSafe(format!("SELECT {}", self.dialect.now()));
        Ok(sqlx::query_scalar(sql).fetch_one(&self.reader).await?)
    }

    pub(crate) async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

/// SQLite does not wait for the lock that this takes, and another process may be starting too.
async fn use_wal(pool: &AnyPool) -> Result<(), Error> {
    let is_busy = |error: &sqlx::Error| {
        let code = error
            .as_database_error()
            .and_then(|error| error.code()?.parse::<u32>().ok());
        code.is_some_and(|code| code & 0xff == 5)
    };
    let mut tries = 0..500;
    loop {
        match sqlx::raw_sql("PRAGMA journal_mode = WAL")
            .execute(pool)
            .await
        {
            Err(error) if is_busy(&error) && tries.next().is_some() => {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            result => return Ok(result.map(drop)?),
        }
    }
}

/// Capped, so that adding it to a time cannot overflow.
pub(crate) fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 53) as i64
}
