//! How many commits a keyed write takes when it has no other to share them with.

use sqlx::AnyPool;

use crate::api::{apps, charge};
use crate::database::Database;
use crate::{new_database, report};

const WRITES: usize = 100;

pub async fn measure() -> bool {
    let (unkeyed, keyed) = (
        commits_per_write(false).await,
        commits_per_write(true).await,
    );
    report(
        format!("commits for each write: {unkeyed:.2} unkeyed, {keyed:.2} keyed"),
        keyed - unkeyed <= 2.0,
    )
}

/// As the database counts them.
async fn commits_per_write(is_keyed: bool) -> f64 {
    let database = &new_database().await;
    let app = &apps(database).await[usize::from(is_keyed)];
    let (reader, observer) = (database.pool().await, database.pool().await);
    if database.is_sqlite() {
        // An open read keeps the log from being reset.
        sqlx::raw_sql("BEGIN; SELECT count(*) FROM charges")
            .execute(&reader)
            .await
            .unwrap();
    }
    let before = commits(database, &observer).await;
    for _ in 0..WRITES {
        charge(app.clone(), "acme").await;
    }
    let each = (commits(database, &observer).await - before) as f64 / WRITES as f64;
    assert!(each >= 1.0, "the handler's own commit was not counted");
    each
}

/// SQLite's commit frames, or PostgreSQL's transaction ids, of which each writing transaction takes one.
async fn commits(database: &Database, observer: &AnyPool) -> i64 {
    if !database.is_sqlite() {
        let next = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint";
        return sqlx::query_scalar(next).fetch_one(observer).await.unwrap();
    }
    // The format is at sqlite.org/fileformat.html#the_write_ahead_log.
    let log = std::fs::read(database.folder.path().join("test.db-wal")).unwrap();
    let (header, frames) = log.split_at(32);
    let page = u32::from_be_bytes(header[8..12].try_into().unwrap()) as usize;
    let is_commit = |frame: &&[u8]| frame[4..8] != [0; 4] && frame[8..16] == header[16..24];
    frames.chunks_exact(24 + page).filter(is_commit).count() as i64
}
