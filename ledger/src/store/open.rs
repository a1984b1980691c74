//! Connects to the database, and creates SQLite's file.

use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Connection};

use super::dialect::{Dialect, is_busy, setting};
use crate::{Error, ErrorKind};

/// No caller waits at start-up, and another process may be upgrading the tables.
pub(super) const START_UP_WAIT: Duration = Duration::from_secs(30);
/// How long SQLite's writer waits for the lock before it asks again.
const WRITER_WAIT: Duration = Duration::from_millis(2);

/// Gives the pool for reading, and the one for writing.
pub(super) async fn connect(
    dialect: Dialect,
    url: &str,
    connections: u32,
    longest_wait: Duration,
    may_migrate: bool,
) -> Result<(AnyPool, AnyPool), Error> {
    sqlx::any::install_default_drivers();
    let pool = |connections, lock_wait| {
        let options = AnyPoolOptions::new().max_connections(connections);
        match dialect {
            Dialect::Postgres => options,
            Dialect::Sqlite => with_pragmas(options, lock_wait),
        }
        .acquire_timeout(longest_wait)
    };
    Ok(match dialect {
        Dialect::Postgres => {
            let pool = pool(connections, longest_wait).connect(url).await?;
            (pool.clone(), pool)
        }
        // Such a database lasts as long as its connection.
        Dialect::Sqlite if url.contains(":memory:") || url.contains("mode=memory") => {
            let pool = pool(1, longest_wait)
                .idle_timeout(None)
                .max_lifetime(None)
                .test_before_acquire(false);
            let pool = pool.connect(url).await?;
            (pool.clone(), pool)
        }
        Dialect::Sqlite => {
            let url = open_file(url, may_migrate).await?;
            let writer = pool(1, WRITER_WAIT).connect(&url).await?;
            if may_migrate {
                use_wal(&writer).await?;
            }
            (pool(connections, longest_wait).connect_lazy(&url)?, writer)
        }
    })
}

/// Makes each commit durable, overwrites what retention deletes, and copies no payload to a temporary file.
fn with_pragmas(options: AnyPoolOptions, wait: Duration) -> AnyPoolOptions {
    options.after_connect(move |connection, _| {
        let sql = AssertSqlSafe(format!(
            "PRAGMA busy_timeout = {}; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA busy_timeout = {}",
            setting(START_UP_WAIT),
            setting(wait)
        ));
        Box::pin(async move { sqlx::raw_sql(sql).execute(connection).await.map(drop) })
    })
}

/// Creates the file if need be and if it may, and gives a URL that cannot.
///
/// If the file is deleted later, an empty database in its place would let each key run again.
async fn open_file(url: &str, may_create: bool) -> Result<String, Error> {
    let (file, query) = url.split_once('?').unwrap_or((url, ""));
    let query = match query {
        "" => "mode=rwc".to_owned(),
        _ if query.contains("mode=") => query.to_owned(),
        _ => format!("{query}&mode=rwc"),
    };
    let existing = format!("{file}?{}", query.replace("mode=rwc", "mode=rw"));
    let (url, needed) = match may_create {
        true => (format!("{file}?{query}"), "whose folder must exist"),
        false => (existing.clone(), "which must exist"),
    };
    if url.contains("mode=rwc") {
        create_private(file);
    }
    let mut connection = AnyConnection::connect(&url).await.map_err(|error| {
        let file = &file["sqlite:".len()..];
        let message = format!("cannot open the ledger's file `{file}`, {needed}: {error}");
        Error::new(ErrorKind::Database, message)
    })?;
    // A pool would hide this error, and try again until its time is up.
    let read = sqlx::raw_sql("PRAGMA schema_version")
        .execute(&mut connection)
        .await;
    connection.close().await?;
    match read {
        Err(error) if !is_busy(&error) => Err(error.into()),
        _ => Ok(existing),
    }
}

/// The file will hold private arguments, and SQLite would let everyone read it. Its logs get the
/// same mode. If this fails, the file exists already, or SQLite says why it cannot be made.
fn create_private(url: &str) {
    let encoded = url
        .trim_start_matches("sqlite://")
        .trim_start_matches("sqlite:");
    let path = percent_encoding::percent_decode_str(encoded).decode_utf8_lossy();
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    if options
        .write(true)
        .create_new(true)
        .open(path.trim_start_matches("file:"))
        .is_ok()
    {
        tracing::info!(%path, "a new, empty ledger was created");
    }
}

/// SQLite does not wait for the lock that this takes, and another process may be starting too.
async fn use_wal(pool: &AnyPool) -> Result<(), Error> {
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
