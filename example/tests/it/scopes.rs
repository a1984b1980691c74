//! Each kind of key on each route, by REST. No handler checks the kind of a key's scope: the catalog does.

use serde_json::{Value, json};

use crate::support::{Mailroom, request};

#[tokio::test]
async fn no_key_gets_more_than_its_scope_and_no_denied_key_raises_an_action() {
    let mailroom = Mailroom::new().await;
    let seed = mailroom.seed().await;
    mailroom
        .execute("UPDATE api_keys SET enforce_approval = 1")
        .await;
    let post = async |route: &str, body| {
        mailroom.rest(route, &seed.workspace_key, body).await.1["id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let project = post("POST /v1/projects", json!({ "name": "Other" })).await;
    let foreign = post(
        &format!("POST /v1/projects/{project}/inboxes"),
        json!({ "username": "foreign" }),
    )
    .await;
    let sibling = post("POST /v1/inboxes", json!({ "username": "sibling" })).await;
    let (own_project, own) = (&seed.project_id, &seed.inbox_id);
    let run = json!({
        "connection_revision": 1, "toolkit": "a", "tool_slug": "a", "version": "1", "schema_digest": "a",
        "reviewed_at": "2030-01-01T00:00:00Z", "arguments": {},
    });
    // What the inbox key, the project key and the workspace key get. `w` stands for a call that waits for the owner.
    let mut rows = vec![
        ("GET /v1/projects".to_owned(), Value::Null, "403 403 200"),
        (
            "POST /v1/projects".to_owned(),
            json!({ "name": "New" }),
            "403 403 201",
        ),
        ("GET /v1/inboxes".to_owned(), Value::Null, "200 200 200"),
        (
            "POST /v1/inboxes".to_owned(),
            json!({ "username": "a" }),
            "403 403 201",
        ),
        (
            format!("POST /v1/projects/{own_project}/inboxes"),
            json!({ "username": "b" }),
            "403 201 409",
        ),
        (
            format!("POST /v1/projects/{project}/inboxes"),
            json!({ "username": "c" }),
            "403 404 201",
        ),
        ("GET /v1/usage".to_owned(), Value::Null, "403 403 200"),
        (
            format!("GET /v1/projects/{own_project}/usage"),
            Value::Null,
            "403 200 200",
        ),
        (
            format!("GET /v1/projects/{project}/usage"),
            Value::Null,
            "403 404 200",
        ),
        (
            "GET /v1/operations?key=none".to_owned(),
            Value::Null,
            "404 404 404",
        ),
        ("GET /v1/connections".to_owned(), Value::Null, "403 403 200"),
        (
            "GET /v1/connections/con_none/tools".to_owned(),
            Value::Null,
            "403 403 404",
        ),
        (
            "POST /v1/connections/con_none/runs".to_owned(),
            run,
            "403 403 404",
        ),
    ];
    let mail = json!({ "to": [seed.inbox_address], "subject": "Hi", "text": "Hello" });
    for (inbox, reads, waits) in [
        (own, "200 200 200", "w w w"),
        (&sibling, "404 200 200", "404 w w"),
        (&foreign, "404 404 200", "404 404 w"),
    ] {
        rows.extend([
            (format!("GET /v1/inboxes/{inbox}"), Value::Null, reads),
            (format!("PATCH /v1/inboxes/{inbox}"), json!({}), reads),
            (format!("GET /v1/inboxes/{inbox}/usage"), Value::Null, reads),
            (
                format!("GET /v1/inboxes/{inbox}/messages"),
                Value::Null,
                reads,
            ),
            (
                format!("GET /v1/inboxes/{inbox}/messages/msg_none"),
                Value::Null,
                "404 404 404",
            ),
            (
                format!("GET /v1/inboxes/{inbox}/messages/msg_none/attachments/att_none"),
                Value::Null,
                "404 404 404",
            ),
            (
                format!("POST /v1/inboxes/{inbox}/messages"),
                mail.clone(),
                waits,
            ),
            (format!("DELETE /v1/inboxes/{inbox}"), Value::Null, waits),
        ]);
    }

    for (number, (route, body, expected)) in rows.iter().enumerate() {
        let mut seen = Vec::new();
        for key in [&seed.inbox_key, &seed.project_key, &seed.workspace_key] {
            let mut request = request(route, key, body);
            request
                .headers_mut()
                .insert("idempotency-key", number.into());
            let response = tower::ServiceExt::oneshot(mailroom.app.clone(), request)
                .await
                .unwrap();
            let status = response.status();
            let body = axum::body::to_bytes(response.into_body(), usize::MAX)
                .await
                .unwrap();
            let waits = String::from_utf8_lossy(&body).contains("approval_required");
            seen.push(if waits {
                "w".to_owned()
            } else {
                status.as_str().to_owned()
            });
        }
        assert_eq!(seen.join(" "), *expected, "{route}");
    }

    let routes: std::collections::HashSet<_> = mailroom
        .tools
        .operations()
        .flat_map(|own| own.routes())
        .map(|route| route.to_string())
        .collect();
    assert_eq!(routes.len(), 19, "a new route needs a row here");
    let actions: i64 = sqlx::query_scalar("SELECT count(*) FROM toolroute_actions")
        .fetch_one(mailroom.state.database())
        .await
        .unwrap();
    assert_eq!(actions, 12);
}
