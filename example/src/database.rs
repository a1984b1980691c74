//! Opens and migrates the database, which is SQLite or PostgreSQL.

use std::time::Duration;

use sqlx::any::{AnyPoolOptions, install_default_drivers};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyPool, SqlSafeStr};

/// A released migration never changes; a new one is appended.
const MIGRATIONS: &[(&str, &str)] = &[
    ("mailroom", include_str!("../migrations/0001_mailroom.sql")),
    (
        "connections",
        include_str!("../migrations/0002_connections.sql"),
    ),
    (
        "enforce approval",
        include_str!("../migrations/0003_enforce_approval.sql"),
    ),
    (
        "feed cursor",
        include_str!("../migrations/0004_feed_cursor.sql"),
    ),
];

/// Connects to nothing yet. It is the ledger that creates a SQLite file, which only its owner can then read.
pub fn pool(url: &str) -> Result<AnyPool, sqlx::Error> {
    install_default_drivers();
    if !url.starts_with("sqlite:") {
        return AnyPoolOptions::new().connect_lazy(url);
    }
    let session = "PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL";
    AnyPoolOptions::new()
        .after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(session).execute(connection).await.map(drop) })
        })
        // If the file is deleted later, no empty one may take its place.
        .connect_lazy(&url.replace("mode=rwc", "mode=rw"))
}

pub async fn migrate(pool: &AnyPool) -> Result<(), sqlx::Error> {
    // If another process starts at the same time, this can fail at once on SQLite. So try again.
    let mut tries = 0..40;
    loop {
        match migrate_once(pool).await {
            Err(_) if tries.next().is_some() => tokio::time::sleep(Duration::from_millis(50)).await,
            result => return result,
        }
    }
}

async fn migrate_once(pool: &AnyPool) -> Result<(), sqlx::Error> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            sql.into_sql_str(),
            false,
        )
    });
    Ok(Migrator::with_migrations(migrations.collect())
        .run(pool)
        .await?)
}
