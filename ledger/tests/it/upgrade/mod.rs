//! Tables that earlier releases made.

use toolroute_ledger::changes::ChangeKind;
use toolroute_ledger::{Ledger, State};

use crate::support::Database;

/// Rows as that release writes them. Each action's id says where it stands.
const ROWS: &str = "
    CREATE TABLE toolroute_migrations (version BIGINT PRIMARY KEY);
    INSERT INTO toolroute_migrations VALUES (1), (2);
    CREATE TABLE ids (id TEXT);
    INSERT INTO ids VALUES ('pending'), ('blocked'), ('granted'), ('rejected'), ('lapsed'), ('refused'), ('running'), ('done');
    INSERT INTO toolroute_actions SELECT id, 'acme', 'ann', '', 'charge', id, 0, NULL, 1, NULL, 1 FROM ids;
    INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details) SELECT id, 0, 'acme', 1, '{}' FROM ids;
    INSERT INTO toolroute_action_events (action_id, entry, kind, recorded_at, until, outcome) VALUES
        ('blocked', 0, 'blocked', 1, NULL, NULL),
        ('granted', 0, 'granted', 1, 9000000000000, NULL),
        ('rejected', 0, 'granted', 1, 9000000000000, NULL), ('rejected', 1, 'started', 1, 2, NULL), ('rejected', 2, 'ended', 1, NULL, 'rejected'),
        ('lapsed', 0, 'granted', 1, 2, NULL),
        ('refused', 0, 'refused', 1, NULL, NULL),
        ('running', 0, 'granted', 1, 9000000000000, NULL), ('running', 1, 'started', 1, 2, NULL),
        ('done', 0, 'granted', 1, 9000000000000, NULL), ('done', 1, 'started', 1, 2, NULL), ('done', 2, 'ended', 1, NULL, 'completed');
    INSERT INTO toolroute_operations VALUES ('op_1', 'acme', 'ann', 'digest', NULL, 'rest', 1);
    INSERT INTO toolroute_states (operation_id, key_digest, tenant, name, state, salt, holder, attempts, entries)
        VALUES ('op_1', 'digest', 'acme', 'charge', 'running', 'salt', 1, 1, 1);
    INSERT INTO toolroute_journal (operation_id, attempt, entry, kind, recorded_at, name, channel, verdict)
        VALUES ('op_1', 1, 1, 'attempt', 1, 'charge', 'rest', 'ran')";

on_each_database! {
    async fn what_waited_before_an_upgrade_waits_after_it(database: Database) {
        let tables = match database.is_sqlite() {
            true => [include_str!("../../../migrations/sqlite/0001_operations.sql"), include_str!("../../../migrations/sqlite/0002_actions.sql")],
            false => [include_str!("../../../migrations/postgres/0001_operations.sql"), include_str!("../../../migrations/postgres/0002_actions.sql")],
        };
        if database.is_sqlite() {
            std::fs::write(database.folder.path().join("test.db"), "").unwrap();
        }
        database.execute(&(tables.concat() + ROWS)).await.unwrap();

        let ledger = Ledger::connect(&database.url).await.unwrap();

        let backlog = ledger.audit("acme").backlog().await.unwrap();
        assert_eq!((backlog.pending_actions, backlog.live_grants, backlog.uncertain_operations), (2, 2, 1));
        let changes: Vec<_> = ledger.changes(0).await.unwrap().into_iter().map(|change| (change.id, change.kind)).collect();
        assert_eq!(changes, [("op_1".to_owned(), ChangeKind::Operation(State::Uncertain))]);
        // Its handler knew nothing of local effects, so a missing row proves nothing.
        assert_eq!(ledger.reconcile("acme", "op_1", "olga").await.unwrap(), State::Uncertain);
    }
}

/// Gives `database` the tables of a release, with the rows that it wrote.
pub async fn load(database: &Database, version: usize) {
    let dialect = if database.is_sqlite() {
        "sqlite"
    } else {
        "postgres"
    };
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files: Vec<_> = folder
        .join("migrations")
        .join(dialect)
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    files.sort();
    files.truncate(version);
    files.push(folder.join(format!("tests/it/upgrade/version_{version}.sql")));
    let mut sql: String = files
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect();
    sql += &format!(
        "CREATE TABLE toolroute_migrations (version BIGINT PRIMARY KEY); INSERT INTO toolroute_migrations VALUES ({version})"
    );
    match database.is_sqlite() {
        true => std::fs::write(database.folder.path().join("test.db"), "").unwrap(),
        false => sql = sql.replace(" X'", r" '\x"),
    }
    database.execute(&sql).await.unwrap();
}
