//! Opens and migrates the database.

use sqlx::any::{AnyPoolOptions, install_default_drivers};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyPool, SqlSafeStr};

/// A released migration never changes; a new one is appended.
const MIGRATIONS: &[(&str, &str)] =
    &[("mailroom", include_str!("../migrations/0001_mailroom.sql"))];

pub async fn open(url: &str) -> Result<AnyPool, sqlx::Error> {
    install_default_drivers();
    let is_sqlite = url.starts_with("sqlite:");
    let url = match (is_sqlite && !url.contains("mode="), url.contains('?')) {
        (true, true) => format!("{url}&mode=rwc"),
        (true, false) => format!("{url}?mode=rwc"),
        (false, _) => url.to_owned(),
    };
    let pool = AnyPoolOptions::new().connect(&url).await?;
    if is_sqlite {
        sqlx::query("PRAGMA journal_mode = WAL")
            .execute(&pool)
            .await?;
    }
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            sql.into_sql_str(),
            false,
        )
    });
    Migrator::with_migrations(migrations.collect())
        .run(&pool)
        .await?;
    Ok(pool)
}
