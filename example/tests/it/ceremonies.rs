//! The routes that create access work over REST, for the right credential only.

use serde_json::{Value, json};
use toolroute::testing::Fixture;

use crate::support::Mailroom;

#[tokio::test]
async fn registration_gives_nothing_that_could_become_an_owners_token() {
    let mailroom = Mailroom::new().await;

    let (status, registered) = mailroom.rest("POST /v1/register", "", Value::Null).await;

    assert_eq!(status, 201);
    assert_eq!(
        mailroom
            .json(
                registered["workspace_key"].as_str().unwrap(),
                "get_usage",
                json!({})
            )
            .await["messages_sent"],
        0
    );
    for value in registered.as_object().unwrap().values() {
        assert_eq!(
            mailroom
                .rest("POST /v1/claim", "", json!({ "code": value }))
                .await
                .0,
            403
        );
        let (status, _) = mailroom
            .rest(
                "POST /v1/api-keys",
                value.as_str().unwrap(),
                json!({ "scope": "workspace" }),
            )
            .await;
        assert!([401, 403].contains(&status.as_u16()), "{status}");
    }
}

#[tokio::test]
async fn a_claim_code_works_once_and_not_after_it_expires() {
    let mailroom = Mailroom::new().await;
    let (_, registered) = mailroom
        .rest("POST /v1/register", "", json!({ "name": "Acme" }))
        .await;
    let new_code = async || json!({ "code": mailroom::claim_code(&mailroom.state, registered["workspace_id"].as_str().unwrap()).await.unwrap() });
    let expired = new_code().await;
    mailroom
        .execute("UPDATE claim_codes SET expires_at = '2000-01-01T00:00:00.000Z'")
        .await;
    assert_eq!(mailroom.rest("POST /v1/claim", "", expired).await.0, 403);
    let code = new_code().await;

    let (_, claimed) = mailroom.rest("POST /v1/claim", "", code.clone()).await;

    assert_eq!(
        mailroom
            .rest(
                "POST /v1/api-keys",
                claimed["owner_token"].as_str().unwrap(),
                json!({ "scope": "workspace" })
            )
            .await
            .0,
        201
    );
    assert_eq!(
        mailroom.rest("POST /v1/claim", "", code).await.1["code"],
        "invalid_claim_code"
    );
}

#[tokio::test]
async fn only_the_owner_issues_and_revokes_keys() {
    let mailroom = Mailroom::new().await;
    let (seed, stranger) = (mailroom.seed().await, mailroom.seed().await);
    let wanted =
        json!({ "scope": "inbox", "inbox_id": seed.inbox_id, "permissions": ["read_inboxes"] });
    assert_eq!(
        mailroom
            .rest("POST /v1/api-keys", &seed.workspace_key, wanted.clone())
            .await
            .1["code"],
        "owner_required"
    );
    assert_eq!(
        mailroom
            .rest("POST /v1/api-keys", &stranger.owner_token, wanted.clone())
            .await
            .1["code"],
        "not_found"
    );

    let (_, issued) = mailroom
        .rest("POST /v1/api-keys", &seed.owner_token, wanted)
        .await;

    let (key, revoke) = (
        issued["key"].as_str().unwrap(),
        format!("DELETE /v1/api-keys/{}", issued["id"].as_str().unwrap()),
    );
    assert!(
        !mailroom.state().await.to_string().contains(key),
        "only a hash is stored"
    );
    assert_eq!(
        mailroom.call(key, "get_usage", json!({})).await.code(),
        Some("missing_permission")
    );
    assert_eq!(
        mailroom
            .rest(&revoke, &seed.workspace_key, Value::Null)
            .await
            .0,
        403
    );
    assert_eq!(
        mailroom
            .rest(&revoke, &stranger.owner_token, Value::Null)
            .await
            .0,
        404
    );
    assert_eq!(
        mailroom.rest("GET /v1/inboxes", key, Value::Null).await.0,
        200
    );
    assert_eq!(
        mailroom
            .rest(&revoke, &seed.owner_token, Value::Null)
            .await
            .0,
        204
    );
    assert_eq!(
        mailroom
            .call(key, "list_inboxes", json!({}))
            .await
            .http_status()
            .unwrap(),
        401
    );
}
