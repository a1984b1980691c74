//! Opening a ledger, and proving that it is in place.

use futures_util::future::join_all;
use toolroute::testing::Coverage;
use toolroute_ledger::{ErrorKind, Ledger};

use crate::catalog;
use crate::support::{ANN, Api, Database, Shop};

on_each_database! {
    async fn many_can_open_one_database_at_once(database: Database) {
        for ledger in join_all((0..6).map(|_| Ledger::connect(&database.url))).await {
            ledger.unwrap().close().await;
        }
    }

    async fn tables_from_a_later_release_are_left_alone(database: Database) {
        Ledger::connect(&database.url).await.unwrap();
        database.execute("INSERT INTO toolroute_migrations VALUES (999)").await.unwrap();

        let error = Ledger::connect(&database.url).await.unwrap_err();

        assert!(error.to_string().contains("upgrade toolroute-ledger"), "{error}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_a_new_file() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();

    let _open = Ledger::connect(&format!(
        "sqlite://{}/my%20ledger.db",
        folder.path().display()
    ))
    .await
    .unwrap();

    let mut files: Vec<_> = folder
        .path()
        .read_dir()
        .unwrap()
        .map(Result::unwrap)
        .collect();
    files.sort_by_key(|file| file.file_name());
    assert_eq!(
        (files[0].file_name(), files.len()),
        ("my ledger.db".into(), 3)
    );
    assert!(
        files
            .iter()
            .all(|file| file.metadata().unwrap().permissions().mode() & 0o777 == 0o600)
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_tables_that_the_search_path_finds_are_used_and_upgraded_where_they_are() {
    let (shared, own) = (Database::postgres().await, Database::postgres().await);
    crate::upgrade::load(&shared, 5).await;
    let url = format!("{},{}", own.url, shared.url.rsplit('=').next().unwrap());

    let ledger = Ledger::connect(&url).await.unwrap();

    assert!(
        !ledger
            .actions("acme")
            .list(None)
            .await
            .unwrap()
            .actions
            .is_empty()
    );
    assert_eq!(
        own.number("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()")
            .await,
        0
    );
}

#[tokio::test]
async fn a_wrong_url_is_explained_and_not_shown() {
    for url in ["ledger.db", "mysql://root:hunter2@db/app", ""] {
        let error = Ledger::connect(url).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(
            error.to_string().contains("`sqlite:ledger.db`")
                && !error.to_string().contains("hunter2")
        );
    }
}

#[tokio::test]
async fn a_missing_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite:{}", folder.path().join("gone/ledger.db").display());

    let error = Ledger::connect(&url).await.unwrap_err();

    assert!(
        error
            .to_string()
            .contains("gone/ledger.db`, whose folder must exist"),
        "{error}"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn no_empty_database_takes_the_place_of_a_deleted_one() {
    for query in ["", "?mode=rwc"] {
        let database = Database::sqlite().await;
        let ledger = Ledger::connect(&format!("{}{query}", database.url)).await;
        let audit = ledger.unwrap().audit("acme");
        let files = || std::fs::read_dir(database.folder.path()).unwrap();
        files().for_each(|file| std::fs::remove_file(file.unwrap().path()).unwrap());

        // The first read opens a new connection.
        let error = audit.operation("op_1").await.unwrap_err();

        assert_eq!((error.kind(), files().count()), (ErrorKind::Database, 0));
    }
}

#[tokio::test]
async fn a_ledger_in_memory_works_for_tests() {
    let api = Api::new(&Database {
        url: "sqlite::memory:".into(),
        ..Database::sqlite().await
    })
    .await;

    api.charge("k").await;

    assert!(api.charge("k").await.is_replayed());
    assert_eq!(api.story("k").await.attempts.len(), 2);
}

#[tokio::test]
async fn coverage_reports_each_keyed_route_that_nothing_protects() {
    let shop = Shop::default();
    let bare = catalog::tools(catalog::router().with_state(shop.clone()), shop.clone());

    let findings = Coverage::from_builder(bare).bearer(ANN).check().await;

    let findings = findings.unwrap_err().to_string();
    assert_eq!(
        findings.matches(", for `idempotency: key` of").count(),
        4,
        "{findings}"
    );
    assert!(
        findings.contains("`charge`") && !findings.contains("`touch`"),
        "{findings}"
    );
    assert_eq!(shop.runs(), 0);
}

#[tokio::test]
async fn coverage_finds_the_layer_without_running_or_recording_anything() {
    let database = Database::sqlite().await;
    let api = Api::new(&database).await;

    Coverage::from_builder(catalog::tools(api.app.clone(), api.shop.clone()))
        .bearer(ANN)
        .check()
        .await
        .unwrap();

    assert_eq!(
        (api.runs(), database.dump(&["toolroute_journal"]).await),
        (0, String::new())
    );
}
