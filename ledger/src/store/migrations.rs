//! Creates and upgrades the ledger's tables.

use sqlx::AnyConnection;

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
    migration!("0006_one_approval_path.sql"),
];
const LATEST: i64 = MIGRATIONS.len() as i64;

/// The tables' version, or `None` if there are none. One that this release does not know is an error.
async fn version(connection: &mut AnyConnection, dialect: Dialect) -> Result<Option<i64>, Error> {
    let exists = sqlx::query_scalar::<_, i64>(match dialect {
        Dialect::Sqlite => "SELECT count(*) FROM sqlite_schema WHERE name = 'toolroute_migrations'",
        Dialect::Postgres => "SELECT count(to_regclass('toolroute_migrations'))",
    });
    if exists.fetch_one(&mut *connection).await? == 0 {
        return Ok(None);
    }
    let current = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM toolroute_migrations");
    let current: i64 = current.fetch_one(connection).await?;
    if current > LATEST {
        let message = format!(
            "the ledger's tables are at version {current}, and this release knows only {LATEST}: upgrade toolroute-ledger"
        );
        return Err(Error::new(ErrorKind::Conflict, message));
    }
    Ok(Some(current))
}

/// Changes nothing, and fails unless the tables are this release's.
pub(super) async fn require_current(
    connection: &mut AnyConnection,
    dialect: Dialect,
) -> Result<(), Error> {
    match version(connection, dialect).await? {
        Some(LATEST) => Ok(()),
        Some(older) => Err(Error::new(
            ErrorKind::Conflict,
            format!(
                "the ledger's tables are at version {older}, and must be migrated to {LATEST}: start a server of this release, or give `toolroute ledger` the flag `--migrate`"
            ),
        )),
        None => Err(Error::new(
            ErrorKind::NotFound,
            "this database has no ledger's tables: check that its URL is the server's",
        )),
    }
}

/// Everything happens in one transaction, which also keeps out another process that starts now.
pub(super) async fn run(transaction: &mut AnyConnection, dialect: Dialect) -> Result<(), Error> {
    if dialect == Dialect::Postgres {
        // The number spells "toolrout". Indexing a large table is no wait, and may take its time.
        sqlx::raw_sql(
            "SELECT pg_advisory_xact_lock(8390047141367871860); SET LOCAL statement_timeout = 0",
        )
        .execute(&mut *transaction)
        .await?;
    }
    let current = version(transaction, dialect).await?;
    if dialect == Dialect::Postgres && current.is_some() {
        // A new table belongs beside the others, which need not be in the role's first schema.
        let beside = "SELECT set_config('search_path', CAST(CAST(relnamespace AS regnamespace) AS TEXT), true)
            FROM pg_class WHERE oid = to_regclass('toolroute_migrations')";
        sqlx::raw_sql(beside).execute(&mut *transaction).await?;
    }
    // `IF NOT EXISTS` would need the right to create, which a server's role may lack.
    if current.is_none() {
        let create = "CREATE TABLE toolroute_migrations (version BIGINT PRIMARY KEY)";
        sqlx::raw_sql(create).execute(&mut *transaction).await?;
    }
    let current = current.unwrap_or_default();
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
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A query can use the partial index only if it has this very condition.
    #[test]
    fn the_index_of_unsettled_operations_has_each_unsettled_state() {
        let condition = super::super::dialect::is_unsettled().replace("s.state", "WHERE state");
        for texts in [
            MIGRATIONS.iter().map(|both| both.0).collect::<String>(),
            MIGRATIONS.iter().map(|both| both.1).collect(),
        ] {
            let latest = texts
                .rsplit("CREATE INDEX toolroute_states_unsettled")
                .next()
                .unwrap();

            assert!(
                latest.split(';').next().unwrap().ends_with(&condition),
                "a migration must rebuild the index {condition}"
            );
        }
    }

    #[test]
    fn no_released_migration_changes() {
        let digest_of = |released: &[(&str, &str)]| {
            let texts = released
                .iter()
                .flat_map(|&(sqlite, postgres)| [sqlite, postgres]);
            crate::record::digest::digest(texts.map(str::as_bytes))
        };
        assert_eq!(
            digest_of(&MIGRATIONS[..2]),
            "fd2d8d0da2c850d13a97f760427a10c82edfcb2f788735bfd4e4ca9958c0f055"
        );
        assert_eq!(
            digest_of(&MIGRATIONS[2..5]),
            "a347e328a464f2d08d87fefb362250a5d10716c27d1229d586eda78c8f0d08cb"
        );
    }
}
