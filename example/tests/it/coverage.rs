//! Every operation, for every scope. A new operation needs no edit here.

use serde_json::json;
use toolroute::testing::Coverage;

use crate::support::Mailroom;

async fn coverage(mailroom: &Mailroom) -> Coverage {
    let seed = mailroom.seed().await;
    Coverage::new(&mailroom.tools)
        .bearer(&seed.workspace_key)
        .bearer(&seed.project_key)
        .bearer(&seed.inbox_key)
        .argument("inbox_id", seed.inbox_id)
        .argument("to", json!([seed.inbox_address]))
}

#[tokio::test]
async fn every_operation_runs_on_its_route_and_needs_a_key() {
    let mailroom = Mailroom::new().await;

    let covered = coverage(&mailroom).await.run_all().check().await.unwrap();

    assert_eq!(
        covered.ran + covered.denied,
        3 * mailroom::catalog::OPERATIONS.len()
    );
}

#[tokio::test]
async fn writes_change_nothing_unless_the_test_opts_in() {
    use toolroute::testing::Fixture;
    let mailroom = Mailroom::new().await;
    let coverage = coverage(&mailroom).await;
    let before = mailroom.state().await;

    let covered = coverage.check().await.unwrap();

    assert!(covered.stopped_at_guard > 0);
    assert_eq!(mailroom.state().await, before);
}
