//! Connects to the database, and brings its tables up to date.

use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Connection};

use super::database::Database;
use super::dialect::{Dialect, setting};
use super::migrations;
use super::queues::Queues;
use crate::{Error, ErrorKind};

/// No caller waits at start-up, and another process may be upgrading the tables.
const START_UP_WAIT: Duration = Duration::from_secs(30);

impl Database {
    pub(crate) async fn open(
        url: &str,
        connections: u32,
        max_wait: Duration,
    ) -> Result<Self, Error> {
        let dialect = Dialect::of(url)?;
        sqlx::any::install_default_drivers();
        let longest_wait = max_wait.max(START_UP_WAIT);
        let pool = |connections| {
            let options = AnyPoolOptions::new().max_connections(connections);
            match dialect {
                Dialect::Postgres => options,
                Dialect::Sqlite => with_pragmas(options, longest_wait),
            }
            .acquire_timeout(longest_wait)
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
                let url = create_file(url).await?;
                let writer = pool(1).connect(&url).await?;
                use_wal(&writer).await?;
                (pool(connections).connect_lazy(&url)?, writer)
            }
        };
        let begin = AssertSqlSafe(dialect.begin_writing(longest_wait, longest_wait));
        migrations::run(writer.begin_with(begin).await?, dialect).await?;
        Ok(Self {
            dialect,
            reader,
            writer,
            max_wait,
            queues: Queues::default(),
        })
    }
}

/// Makes each commit durable, and overwrites what retention deletes.
fn with_pragmas(options: AnyPoolOptions, wait: Duration) -> AnyPoolOptions {
    options.after_connect(move |connection, _| {
        let sql = AssertSqlSafe(format!(
            "PRAGMA busy_timeout = {}; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
            setting(wait)
        ));
        Box::pin(async move { sqlx::raw_sql(sql).execute(connection).await.map(drop) })
    })
}

/// Creates the file if need be, and gives a URL that cannot.
///
/// If the file is deleted later, an empty database in its place would let each key run again.
async fn create_file(url: &str) -> Result<String, Error> {
    let (file, query) = url.split_once('?').unwrap_or((url, ""));
    let query = match query {
        "" => "mode=rwc".to_owned(),
        _ if query.contains("mode=") => query.to_owned(),
        _ => format!("{query}&mode=rwc"),
    };
    let connection = AnyConnection::connect(&format!("{file}?{query}")).await;
    let connection = connection.map_err(|error| {
        let file = &file["sqlite:".len()..];
        let message =
            format!("cannot open the ledger's file `{file}`, whose folder must exist: {error}");
        Error::new(ErrorKind::Database, message)
    })?;
    connection.close().await?;
    Ok(format!("{file}?{}", query.replace("mode=rwc", "mode=rw")))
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
