//! Creates and upgrades the ledger's tables.

use super::database::Transaction;
use super::dialect::Dialect;
use crate::{Error, ErrorKind};

/// The SQL for SQLite, and for PostgreSQL.
macro_rules! migration {
    ($file:literal) => {
        (
            include_str!(concat!("../../migrations/sqlite/", $file)),
            include_str!(concat!("../../migrations/postgres/", $file)),
        )
    };
}

/// In order, from version 1. Append to it, and never edit one that is released.
const MIGRATIONS: &[(&str, &str)] = &[
    migration!("0001_operations.sql"),
    migration!("0002_actions.sql"),
    migration!("0003_enforced_approval.sql"),
    migration!("0004_production.sql"),
    migration!("0005_successors.sql"),
];

/// Everything happens in one transaction, which also keeps out another process that starts now.
pub(super) async fn run(mut transaction: Transaction, dialect: Dialect) -> Result<(), Error> {
    let create = "CREATE TABLE toolroute_migrations (version BIGINT PRIMARY KEY)";
    let exists = match dialect {
        Dialect::Sqlite => "SELECT count(*) FROM sqlite_schema WHERE name = 'toolroute_migrations'",
        Dialect::Postgres => {
            // The number spells "toolrout".
            sqlx::raw_sql("SELECT pg_advisory_xact_lock(8390047141367871860)")
                .execute(&mut *transaction)
                .await?;
            "SELECT count(*) FROM pg_tables WHERE tablename = 'toolroute_migrations' AND schemaname = current_schema()"
        }
    };
    // `IF NOT EXISTS` would need the right to create, which a server's role may lack.
    if sqlx::query_scalar::<_, i64>(exists)
        .fetch_one(&mut *transaction)
        .await?
        == 0
    {
        sqlx::raw_sql(create).execute(&mut *transaction).await?;
    }
    let current: i64 =
        sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM toolroute_migrations")
            .fetch_one(&mut *transaction)
            .await?;
    if current > MIGRATIONS.len() as i64 {
        let message = format!(
            "the ledger's tables are at version {current}, and this release knows only {}: upgrade toolroute-ledger",
            MIGRATIONS.len()
        );
        return Err(Error::new(ErrorKind::Conflict, message));
    }
    for (version, &(sqlite, postgres)) in (1_i64..).zip(MIGRATIONS) {
        if version > current {
            let sql = if dialect == Dialect::Sqlite {
                sqlite
            } else {
                postgres
            };
            sqlx::raw_sql(sql).execute(&mut *transaction).await?;
            sqlx::query("INSERT INTO toolroute_migrations (version) VALUES ($1)")
                .bind(version)
                .execute(&mut *transaction)
                .await?;
        }
    }
    Ok(transaction.commit().await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_released_migration_changes() {
        let released = MIGRATIONS[..2]
            .iter()
            .flat_map(|&(sqlite, postgres)| [sqlite, postgres]);
        assert_eq!(
            crate::digest::digest(released.map(str::as_bytes)),
            "fd2d8d0da2c850d13a97f760427a10c82edfcb2f788735bfd4e4ca9958c0f055"
        );
    }
}
