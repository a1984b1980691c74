//! A fresh database of either kind. The mailroom's tests and the benchmark use it too.

// Each user needs only a part.
#![allow(dead_code)]

use sqlx::{AnyPool, AssertSqlSafe};
use tempfile::TempDir;

/// Runs each `async fn(Database)` on SQLite, and as an ignored test on PostgreSQL.
macro_rules! on_each_database {
    ($(async fn $name:ident($database:ident: Database) $body:block)+) => {
        $(async fn $name($database: Database) $body)+

        mod sqlite {$(
            #[tokio::test]
            async fn $name() {
                super::$name(super::Database::sqlite().await).await
            }
        )+}

        mod postgres {$(
            #[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $name() {
                super::$name(super::Database::postgres().await).await
            }
        )+}
    };
}

pub struct Database {
    pub url: String,
    pub folder: TempDir,
}

impl Database {
    pub async fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite:{}", folder.path().join("test.db").display());
        Self { url, folder }
    }

    /// A schema of its own on the server at `TOOLROUTE_POSTGRES_URL`.
    pub async fn postgres() -> Self {
        let server =
            std::env::var("TOOLROUTE_POSTGRES_URL").expect("TOOLROUTE_POSTGRES_URL is set");
        let schema = format!("test_{:x}", fastrand::u64(..));
        let separator = if server.contains('?') { '&' } else { '?' };
        let database = Self {
            url: format!("{server}{separator}options[search_path]={schema}"),
            folder: tempfile::tempdir().unwrap(),
        };
        database
            .execute(&format!("CREATE SCHEMA {schema}"))
            .await
            .unwrap();
        database
    }

    pub fn is_sqlite(&self) -> bool {
        self.url.starts_with("sqlite:")
    }

    pub async fn pool(&self) -> AnyPool {
        sqlx::any::install_default_drivers();
        sqlx::any::AnyPoolOptions::new()
            .max_connections(1)
            .connect(&self.url)
            .await
            .unwrap()
    }

    pub async fn execute(&self, sql: &str) -> Result<(), sqlx::Error> {
        let pool = self.pool().await;
        let result = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&pool).await;
        pool.close().await;
        result.map(drop)
    }

    pub async fn number(&self, sql: &str) -> i64 {
        let pool = self.pool().await;
        let number = sqlx::query_scalar(AssertSqlSafe(sql))
            .fetch_one(&pool)
            .await;
        pool.close().await;
        number.unwrap()
    }

    /// Every text and blob in the tables whose names match one of the `LIKE` patterns.
    pub async fn dump(&self, patterns: &[&str]) -> String {
        use sqlx::Row;

        let pool = self.pool().await;
        let tables = match self.is_sqlite() {
            true => "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE $1",
            false => {
                "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE $1"
            }
        };
        let mut dump = String::new();
        for pattern in patterns {
            let tables: Vec<String> = sqlx::query_scalar(tables)
                .bind(pattern)
                .fetch_all(&pool)
                .await
                .unwrap();
            assert!(!tables.is_empty(), "no table is like {pattern}");
            for table in tables {
                let rows =
                    sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch_all(&pool);
                for row in rows.await.unwrap() {
                    for index in 0..row.len() {
                        let bytes = row.try_get::<String, _>(index).map(String::into_bytes);
                        let bytes = bytes.or_else(|_| row.try_get(index)).unwrap_or_default();
                        dump += &String::from_utf8_lossy(&bytes);
                        dump.push('\n');
                    }
                }
            }
        }
        pool.close().await;
        dump
    }
}
