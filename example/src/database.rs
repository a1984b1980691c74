//! Opens and migrates the database, which is SQLite or PostgreSQL.

use std::time::Duration;

use sqlx::any::{AnyPoolOptions, install_default_drivers};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, Connection, SqlSafeStr};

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

pub async fn open(url: &str) -> Result<AnyPool, sqlx::Error> {
    install_default_drivers();
    if !url.starts_with("sqlite:") {
        let pool = AnyPoolOptions::new().connect(url).await?;
        return migrate(&pool).await.map(|()| pool);
    }
    // Only this first connection may create the file. If it is deleted later, no empty one takes its place.
    let creating = match (url.contains("mode="), url.contains('?')) {
        (false, true) => format!("{url}&mode=rwc"),
        (false, false) => format!("{url}?mode=rwc"),
        (true, _) => url.to_owned(),
    };
    AnyConnection::connect(&creating).await?.close().await?;
    let url = creating.replace("mode=rwc", "mode=rw");
    let session = "PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL";
    let pool = AnyPoolOptions::new()
        .after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(session).execute(connection).await.map(drop) })
        })
        .connect(&url)
        .await?;
    // If another process starts at the same time, either step can fail at once on SQLite. So try again.
    let mut tries = 0..40;
    loop {
        let prepared = async {
            sqlx::raw_sql("PRAGMA journal_mode = WAL")
                .execute(&pool)
                .await?;
            migrate(&pool).await
        };
        match prepared.await {
            Err(_) if tries.next().is_some() => tokio::time::sleep(Duration::from_millis(50)).await,
            result => return result.map(|()| pool),
        }
    }
}

async fn migrate(pool: &AnyPool) -> Result<(), sqlx::Error> {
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
