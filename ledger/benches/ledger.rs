//! What a key costs in commits, and how a look-up grows with the ledger.
//!
//! `cargo bench -p toolroute-ledger` measures SQLite, or PostgreSQL if
//! `TOOLROUTE_POSTGRES_URL` is set. It fails if a target is missed.

#[allow(unused_macros)]
#[path = "../tests/it/database.rs"]
mod database;

use std::convert::Infallible;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::Request;
use axum::{Router, routing::post};
use database::Database;
use sha2::{Digest, Sha256};
use sqlx::AnyPool;
use toolroute_ledger::audit::Query;
use toolroute_ledger::{Caller, Ledger};
use tower::ServiceExt;

toolroute::catalog!(pub mod catalog, file = "../tests/it/generated/catalog.rs");

const WRITES: usize = 100;
const LOOK_UPS: usize = 500;
const SIZES: [usize; 2] = [10_000, 1_000_000];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    match std::env::var_os("TOOLROUTE_POSTGRES_URL") {
        Some(_) => measure("PostgreSQL", Database::postgres).await,
        None => measure("SQLite", Database::sqlite).await,
    }
}

async fn measure(name: &str, create: impl AsyncFn() -> Database) {
    let unkeyed = commits_per_write(&create().await, false).await;
    let keyed = commits_per_write(&create().await, true).await;
    println!("{name}: commits for each write: {unkeyed:.2} unkeyed, {keyed:.2} keyed");
    assert!(keyed - unkeyed <= 2.0);

    let databases = [create().await, create().await];
    let ledgers = [
        filled(&databases[0], SIZES[0]).await,
        filled(&databases[1], SIZES[1]).await,
    ];
    for kind in ["by key", "by id", "a page"] {
        let (mut random, mut times) = (fastrand::Rng::with_seed(1), [Vec::new(), Vec::new()]);
        // In turns, so that the machine's load falls on both alike.
        for side in (0..2 * LOOK_UPS).map(|turn| turn % 2) {
            times[side].push(
                look_up(
                    &ledgers[side],
                    kind,
                    probed(random.usize(10..LOOK_UPS), SIZES[side]),
                )
                .await,
            );
        }
        let [small, large] = times.map(|mut times| *times.select_nth_unstable(LOOK_UPS / 2).1);
        let ratio = large.div_duration_f64(small);
        println!(
            "{name}: {kind}: median {small:.0?} among {}, {large:.0?} among {}, ratio {ratio:.2}",
            SIZES[0], SIZES[1]
        );
        assert!(ratio <= 2.0);
    }
}

/// As the database counts them, for a handler that inserts one row.
async fn commits_per_write(database: &Database, is_keyed: bool) -> f64 {
    let ledger = Ledger::connect(&database.url).await.unwrap();
    database
        .execute("CREATE TABLE charges (amount BIGINT)")
        .await
        .unwrap();
    let (pool, observer) = (database.pool().await, database.pool().await);
    let handler = async move || {
        sqlx::query("INSERT INTO charges VALUES (5)")
            .execute(&pool)
            .await
            .map(drop)
            .unwrap()
    };
    let mut app = Router::new().route("/accounts/{account}/charges", post(handler));
    if is_keyed {
        let identify = async |_| Ok::<_, Infallible>(Caller::new("acme", "ann"));
        app = app.layer(ledger.layer(catalog::OPERATIONS, identify, async |_| {
            Ok::<_, Infallible>(())
        }));
    }
    let reader = database.pool().await;
    if database.is_sqlite() {
        // An open read keeps the log from being reset.
        sqlx::raw_sql("BEGIN; SELECT count(*) FROM charges")
            .execute(&reader)
            .await
            .unwrap();
    }
    let before = commits(database, &observer).await;
    for key in 0..WRITES {
        let request =
            Request::post("/accounts/a1/charges").header("content-type", "application/json");
        let request = request
            .header("idempotency-key", key)
            .body(Body::from(r#"{"amount":5}"#));
        assert_eq!(
            app.clone()
                .oneshot(request.unwrap())
                .await
                .unwrap()
                .status(),
            200
        );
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

/// The numbers that are looked up lie evenly through the ledger.
fn probed(probe: usize, size: usize) -> usize {
    probe * (size / LOOK_UPS)
}

fn id(number: usize) -> String {
    format!("op_{number:032x}")
}

/// One principal's completed operations, each with an attempt and a result, written in bulk.
async fn filled(database: &Database, size: usize) -> Ledger {
    let ledger = Ledger::connect(&database.url).await.unwrap();
    let row = |number: usize| {
        let parts = ["key", "acme", "ann", &number.to_string()]
            .map(|part| [&(part.len() as u64).to_be_bytes(), part.as_bytes()].concat());
        let digest: String = Sha256::digest(parts.concat())
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        format!("('{}', '{digest}')", id(number))
    };
    // Only the operations that are looked up need their keys' real digests.
    let rows: Vec<_> = (0..LOOK_UPS)
        .map(|probe| row(probed(probe, size)))
        .collect();
    let step = size / LOOK_UPS;
    let filler = match database.is_sqlite() {
        true => "printf('op_%032x', n), lower(hex(randomblob(32)))",
        false => "'op_' || lpad(to_hex(n), 32, '0'), md5(n::text) || md5((-n)::text)",
    };
    let seed = format!(
        "CREATE TABLE seed (id TEXT, digest TEXT);
        INSERT INTO seed WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {size})
            SELECT {filler} FROM numbers WHERE n % {step} <> 0;
        INSERT INTO seed VALUES {}",
        rows.join(",")
    );
    database.execute(&seed).await.unwrap();
    // Neither setting outlasts this connection.
    let quickly = if database.is_sqlite() {
        "PRAGMA cache_size = -1000000"
    } else {
        "SET session_replication_role = replica"
    };
    let fill = format!(
        r#"{quickly};
        INSERT INTO toolroute_operations SELECT id, 'acme', 'ann', digest, NULL, 'rest', 0 FROM seed;
        INSERT INTO toolroute_states (operation_id, key_digest, tenant, name, state, salt, fingerprint, holder, result_entry, status, attempts, entries)
            SELECT id, digest, 'acme', 'charge', 'completed', substr(digest, 33), digest, 1, 2, 201, 1, 2 FROM seed;
        INSERT INTO toolroute_journal (operation_id, attempt, entry, kind, recorded_at, name, channel, verdict)
            SELECT id, 1, 1, 'attempt', 0, 'charge', 'rest', 'ran' FROM seed;
        INSERT INTO toolroute_journal (operation_id, attempt, entry, kind, recorded_at, verdict, status)
            SELECT id, 1, 2, 'result', 0, 'completed', 201 FROM seed;
        INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details)
            SELECT id, 1, 'acme', 9000000000000, '{{"arguments":{{"amount":5}}}}' FROM seed"#
    );
    database.execute(&fill).await.unwrap();
    if !database.is_sqlite() {
        database.execute("ANALYZE toolroute_operations, toolroute_states, toolroute_journal, toolroute_payloads").await.unwrap();
    }
    ledger
}

async fn look_up(ledger: &Ledger, kind: &str, number: usize) -> Duration {
    let (audit, started) = (ledger.audit("acme"), Instant::now());
    let found = match kind {
        "by key" => {
            audit
                .operation_by_key("ann", &number.to_string())
                .await
                .unwrap()
                .unwrap()
                .summary
        }
        "by id" => audit.operation(&id(number)).await.unwrap().unwrap().summary,
        _ => audit
            .list(&Query::new().cursor(id(number + 1)))
            .await
            .unwrap()
            .operations
            .remove(0),
    };
    assert_eq!(found.id, id(number));
    started.elapsed()
}
