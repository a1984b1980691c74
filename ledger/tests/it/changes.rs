//! The feed of changes.

use std::cell::Cell;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use axum::http::StatusCode;
use futures_util::FutureExt;
use futures_util::future::join_all;
use toolroute_ledger::changes::ChangeKind::Operation;
use toolroute_ledger::{ErrorKind, Finding, Ledger, State};

use crate::support::{Api, Database, eventually, expire_leases};

on_each_database! {
    async fn each_state_of_each_tenant_is_one_change(database: Database) {
        let api = Api::with(&database, Ledger::builder().lease(Duration::from_secs(3600)), |layer| layer).await;
        let _held = api.hold("k").await;
        expire_leases(&database).await;
        api.next_finding(Finding::did_not_happen());
        let id = api.charge("k").await.id().to_owned();
        api.charge("k").await;
        api.next_answer(StatusCode::NOT_FOUND);
        api.charge_with("other/bob/key-2", "k", r#"{"amount":5}"#).await;

        let changes = api.ledger.changes(0).await.unwrap();

        let seen: Vec<_> = changes.iter().map(|change| (change.tenant.as_str(), change.kind)).collect();
        let acme = [State::Running, State::Uncertain, State::DidNotHappen, State::Running, State::Completed];
        let other = [State::Running, State::Failed].map(|state| ("other", Operation(state)));
        assert_eq!(seen, [&acme.map(|state| ("acme", Operation(state)))[..], &other].concat());
        assert_eq!((&changes[0].id, changes[0].name.as_str()), (&id, "charge"));
        assert_eq!(api.ledger.changes(changes[2].cursor).await.unwrap(), changes[3..]);
        assert_eq!(api.ledger.changes(changes[6].cursor).await.unwrap(), []);
        assert_eq!(api.ledger.changes(changes[6].cursor + 1).await.unwrap_err().kind(), ErrorKind::Conflict);
    }

    async fn retention_trims_the_feed_and_a_reader_that_has_missed_changes_is_told(database: Database) {
        let api = Api::new(&database).await;
        for key in ["old", "older", "new"] {
            database.execute("UPDATE toolroute_changes SET recorded_at = 1").await.unwrap();
            api.charge(key).await;
        }

        api.ledger.purge().await.unwrap();

        let kept = api.ledger.changes(0).await.unwrap();
        assert_eq!((kept.len(), kept[0].cursor, &api.ledger.changes(4).await.unwrap()), (2, 5, &kept));
        assert!(api.ledger.changes(3).await.unwrap_err().to_string().contains("is too old"));
        database.execute("UPDATE toolroute_changes SET recorded_at = 1").await.unwrap();
        api.ledger.purge().await.unwrap();
        api.charge("next").await;
        assert_eq!(api.ledger.changes(6).await.unwrap()[0].cursor, 7);
    }

    async fn a_waiting_reader_outlasts_a_failure_of_the_database(database: Database) {
        let api = Api::new(&database).await;
        api.charge("k").await;
        database.execute("ALTER TABLE toolroute_open_actions RENAME TO away").await.unwrap();
        let mut waiting = api.ledger.wait_for_changes(0).boxed();
        assert!(api.ledger.changes(0).await.is_err());
        assert!(tokio::time::timeout(Duration::from_millis(300), &mut waiting).await.is_err());

        database.execute("ALTER TABLE away RENAME TO toolroute_open_actions").await.unwrap();

        assert_eq!(waiting.await.unwrap().len(), 2);
    }

    async fn a_waiting_reader_learns_of_a_crash_that_no_one_else_notices(database: Database) {
        let api = Api::with(&database, Ledger::builder().lease(Duration::from_secs(3600)), |layer| layer).await;
        let _held = api.hold("k").await;
        let cursor = api.ledger.changes(0).await.unwrap()[0].cursor;
        let mut waiting = api.ledger.wait_for_changes(cursor).boxed();
        assert!(tokio::time::timeout(Duration::from_millis(300), &mut waiting).await.is_err());

        let (changes, ()) = tokio::join!(waiting, expire_leases(&database));

        assert_eq!(changes.unwrap()[0].kind, Operation(State::Uncertain));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_change_that_commits_late_is_not_skipped() {
    let database = Database::postgres().await;
    let api = Api::new(&database).await;
    let slow_id = api.charge("slow").await.id().to_owned();
    let mut slow = database.pool().await.begin().await.unwrap();
    let change = sqlx::query("UPDATE toolroute_states SET state = 'failed'");
    change.execute(&mut *slow).await.unwrap();
    api.charge("quick").await;
    let early = api.ledger.changes(0).await.unwrap();

    slow.commit().await.unwrap();

    let late = api.ledger.changes(early[3].cursor).await.unwrap();
    assert_eq!((early.len(), late.len()), (4, 1));
    assert_eq!(
        (&late[0].id, late[0].kind),
        (&slow_id, Operation(State::Failed))
    );
}

/// Copies the feed into a table, which also holds its cursor.
async fn copy_changes(url: &str) -> ! {
    let ledger = Ledger::connect(url).await.unwrap();
    let pool = sqlx::AnyPool::connect(url).await.unwrap();
    let last = sqlx::query_scalar("SELECT coalesce(max(place), 0) FROM seen");
    let mut cursor = last.fetch_one(&pool).await.unwrap();
    loop {
        for change in ledger.wait_for_changes(cursor).await.unwrap() {
            // A killed reader's last insert may still be committed after the next one has started.
            let insert = sqlx::query("INSERT INTO seen VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
            let insert = insert
                .bind(change.cursor)
                .bind(change.id)
                .bind(format!("{:?}", change.kind));
            insert.execute(&pool).await.unwrap();
            cursor = change.cursor;
        }
    }
}

struct Reader(Child);

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_reader_that_is_killed_beside_32_writers_sees_every_change() {
    // The reader is this test again, in a process of its own.
    if let Ok(url) = std::env::var("TOOLROUTE_READ_FEED") {
        copy_changes(&url).await;
    }
    let database = Database::postgres().await;
    let start_reader = || {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--ignored", "a_reader_that_is_killed"])
            .env("TOOLROUTE_READ_FEED", &database.url);
        Reader(command.stdout(Stdio::null()).spawn().unwrap())
    };
    database
        .execute("CREATE TABLE seen (place BIGINT PRIMARY KEY, id TEXT, kind TEXT)")
        .await
        .unwrap();
    // Each has its own ledger, or they would share their commits.
    let writer = |_| {
        Api::with(
            &database,
            Ledger::builder()
                .max_connections(1)
                .max_wait(Duration::from_secs(120)),
            |layer| layer,
        )
    };
    let writers = join_all((0..32).map(writer)).await;
    let kills = if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        200
    } else {
        6
    };
    let (is_done, written) = (Cell::new(false), Cell::new(0));
    let write = async |api: &Api| {
        while !is_done.get() {
            let key = written.replace(written.get() + 1).to_string();
            assert_eq!(api.charge(&key).await.status, 201);
            tokio::time::sleep(Duration::from_millis(fastrand::u64(..200))).await;
        }
    };
    let seen = async || database.number("SELECT count(*) FROM seen").await;
    let kill = async {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..kills {
            let (before, _reader) = (seen().await, start_reader());
            eventually(async || seen().await > before).await;
            tokio::time::sleep(Duration::from_millis(random.u64(..400))).await;
        }
        is_done.set(true);
    };

    tokio::join!(join_all(writers.iter().map(write)), kill);

    let (_reader, written) = (start_reader(), written.get());
    eventually(async || seen().await >= 2 * written).await;
    let in_order = "SELECT count(DISTINCT o.id) FROM toolroute_operations o
        JOIN seen a ON a.id = o.id AND a.kind = 'Operation(Running)'
        JOIN seen b ON b.id = o.id AND b.kind = 'Operation(Completed)' AND b.place > a.place";
    assert_eq!(
        (database.number(in_order).await, seen().await),
        (written, 2 * written)
    );
    let overtaken =
        "SELECT count(*) FROM (SELECT arrival < lag(arrival) OVER (ORDER BY position) AS is_late
        FROM toolroute_changes) changes WHERE is_late";
    println!(
        "{kills} kills, {} changes, {} committed out of order",
        2 * written,
        database.number(overtaken).await
    );
}
