//! How the time of a read grows with the ledger.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use sha2::{Digest, Sha256};
use toolroute_ledger::Ledger;
use toolroute_ledger::audit::Query;
use toolroute_ledger::console::{Console, Person};
use tower::ServiceExt;

use crate::database::Database;
use crate::{catalog, new_database, report};

const LOOK_UPS: usize = 500;
const SIZES: [usize; 2] = [10_000, 1_000_000];
/// The oldest operations are uncertain, and the oldest actions pending, where a scan would find them last.
const WAITING: usize = 20;

#[derive(Clone, Copy, Debug)]
enum Read {
    ByKey,
    ById,
    Page,
    Scrape,
    Console,
}

pub async fn measure() -> bool {
    let databases = [new_database().await, new_database().await];
    let ledgers = [
        filled(&databases[0], SIZES[0]).await,
        filled(&databases[1], SIZES[1]).await,
    ];
    let mut is_met = true;
    for read in [
        Read::ByKey,
        Read::ById,
        Read::Page,
        Read::Scrape,
        Read::Console,
    ] {
        let (mut random, mut times) = (fastrand::Rng::with_seed(1), [Vec::new(), Vec::new()]);
        // In turns, so that the machine's load falls on both alike.
        for side in (0..2 * LOOK_UPS).map(|turn| turn % 2) {
            let number = probed(random.usize(10..LOOK_UPS), SIZES[side]);
            times[side].push(time(&ledgers[side], read, number).await);
        }
        let [small, large] = times.map(|mut times| *times.select_nth_unstable(LOOK_UPS / 2).1);
        let (ratio, [few, many]) = (large.div_duration_f64(small), SIZES);
        let figure = format!(
            "{read:?}: median {small:.0?} among {few}, {large:.0?} among {many}, ratio {ratio:.2}"
        );
        is_met &= report(figure, ratio <= 2.0);
    }
    is_met
}

async fn time(ledger: &Ledger, read: Read, number: usize) -> Duration {
    let (audit, started, wanted) = (ledger.audit("acme"), Instant::now(), id(number));
    match read {
        Read::ByKey => {
            let record = audit.operation_by_key("ann", &number.to_string()).await;
            assert_eq!(record.unwrap().unwrap().summary.id, wanted);
        }
        Read::ById => assert_eq!(
            audit.operation(&wanted).await.unwrap().unwrap().summary.id,
            wanted
        ),
        Read::Page => {
            let page = audit.list(&Query::new().cursor(id(number + 1))).await;
            assert_eq!(page.unwrap().operations[0].id, wanted);
        }
        Read::Scrape => ledger.update_metrics().await.unwrap(),
        Read::Console => {
            let identify = async |_| Ok::<_, StatusCode>(Person::new("acme", "Bo"));
            let console = Console::new(ledger.clone(), catalog::OPERATIONS, identify).router();
            let first_page = console.oneshot(Request::new(Body::empty())).await;
            assert_eq!(first_page.unwrap().status(), StatusCode::OK);
        }
    }
    started.elapsed()
}

/// The numbers that are looked up lie evenly through the ledger.
fn probed(probe: usize, size: usize) -> usize {
    probe * (size / LOOK_UPS)
}

fn id(number: usize) -> String {
    format!("op_{number:032x}")
}

/// One principal's completed operations, each with an attempt and a result, and a tenth as many actions.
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
    let (last_waiting, last_action) = (id(WAITING), id(size / 10));
    let actions = format!(
        "UPDATE toolroute_states SET state = 'uncertain' WHERE operation_id < '{last_waiting}';
        INSERT INTO toolroute_actions (id, tenant, principal, scope, name, subject_digest, ordinal, needs_approval, created_at)
            SELECT 'act_' || id, 'acme', 'ann', '', 'charge', digest, 0, 1, 0 FROM seed WHERE id < '{last_action}';
        INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details)
            SELECT id, 0, 'acme', 9000000000000, '{{}}' FROM toolroute_actions;
        INSERT INTO toolroute_action_events (action_id, entry, kind, recorded_at, person, interface)
            SELECT id, 0, 'refused', 0, 'bo', 'desk' FROM toolroute_actions WHERE id >= 'act_{last_waiting}'"
    );
    database.execute(&actions).await.unwrap();
    if !database.is_sqlite() {
        // As autovacuum would.
        let tables = [
            "operations",
            "states",
            "journal",
            "payloads",
            "actions",
            "action_events",
            "open_actions",
        ];
        for table in tables {
            database
                .execute(&format!("VACUUM ANALYZE toolroute_{table}"))
                .await
                .unwrap();
        }
    }
    let backlog = ledger.audit("acme").backlog().await.unwrap();
    assert_eq!(
        [backlog.pending_actions, backlog.uncertain_operations],
        [WAITING as u64; 2]
    );
    ledger
}
