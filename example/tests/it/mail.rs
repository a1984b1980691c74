//! What the tools do, beyond agreeing with REST.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use toolroute::Outcome;
use toolroute::testing::Fixture;

use crate::support::{Mailroom, PNG};

fn mail(inbox_id: &str, to: Value, subject: &str) -> Value {
    json!({ "inbox_id": inbox_id, "to": to, "subject": subject, "text": "Hello", "operation_key": subject })
}

#[tokio::test]
async fn mail_reaches_another_tenants_inbox_with_its_image() {
    let mailroom = Mailroom::new().await;
    let (from, to) = (mailroom.seed().await, mailroom.seed().await);
    let mut sent = mail(
        &from.inbox_id,
        json!([to.inbox_address.to_uppercase()]),
        "dot",
    );
    sent["attachments"] =
        json!([{ "filename": "dot.png", "content_type": "image/png", "content": PNG }]);

    mailroom.json(&from.inbox_key, "send_message", sent).await;

    let mut ids = json!({ "inbox_id": to.inbox_id });
    ids["message_id"] = mailroom
        .json(&to.inbox_key, "list_messages", ids.clone())
        .await["messages"][0]["id"]
        .clone();
    let message = mailroom
        .json(&to.inbox_key, "get_message", ids.clone())
        .await;
    assert_eq!(
        (&message["from"], &message["text"], &message["labels"]),
        (
            &json!(from.inbox_address),
            &json!("Hello"),
            &json!(["received"])
        )
    );
    ids["attachment_id"] = message["attachments"][0]["id"].clone();
    let output = mailroom
        .call(&to.inbox_key, "get_attachment", ids)
        .await
        .into_output()
        .unwrap();
    let image = output.media().next().unwrap();
    assert_eq!(
        (image.mime_type(), image.bytes()),
        ("image/png", &BASE64_STANDARD.decode(PNG).unwrap()[..])
    );
    let metadata: Value = image.metadata().unwrap().parse().unwrap();
    assert_eq!(
        (&metadata["filename"], &metadata["size"]),
        (&json!("dot.png"), &json!(image.bytes().len()))
    );
}

#[tokio::test]
async fn one_refused_recipient_stops_the_message_for_all() {
    let mailroom = Mailroom::new().await;
    let seed = mailroom.seed().await;
    let before = mailroom.state().await;

    let report = mailroom
        .call(
            &seed.inbox_key,
            "send_message",
            mail(
                &seed.inbox_id,
                json!([seed.inbox_address, "a@example.com"]),
                "s",
            ),
        )
        .await;

    assert_eq!(
        (report.outcome(), report.code()),
        (Outcome::Rejected, Some("provider_not_configured"))
    );
    assert_eq!(mailroom.state().await, before);
}

#[tokio::test]
async fn pages_hold_each_message_once_newest_first() {
    let mailroom = Mailroom::new().await;
    let seed = mailroom.seed().await;
    for subject in ["1", "2", "3", "4", "5"] {
        mailroom
            .json(
                &seed.inbox_key,
                "send_message",
                mail(&seed.inbox_id, json!([seed.inbox_address]), subject),
            )
            .await;
    }

    let (mut pages, mut arguments) = (Vec::new(), json!({ "inbox_id": seed.inbox_id, "limit": 2 }));
    while arguments.get("cursor") != Some(&Value::Null) {
        let page = mailroom
            .json(&seed.inbox_key, "list_messages", arguments.clone())
            .await;
        pages.push(
            page["messages"]
                .as_array()
                .unwrap()
                .iter()
                .map(|message| message["subject"].as_str().unwrap())
                .collect::<String>(),
        );
        arguments["cursor"] = page["next_cursor"].clone();
    }

    assert_eq!(pages, ["54", "32", "1"]);
}

#[tokio::test]
async fn a_patch_tells_absent_from_null() {
    let mailroom = Mailroom::new().await;
    let seed = mailroom.seed().await;
    let id = &seed.inbox_id;
    for (change, stored) in [
        (
            json!({ "inbox_id": id, "display_name": "Sales" }),
            json!("Sales"),
        ),
        (json!({ "inbox_id": id }), json!("Sales")),
        (json!({ "inbox_id": id, "display_name": null }), Value::Null),
    ] {
        mailroom.json(&seed.inbox_key, "update_inbox", change).await;

        assert_eq!(
            mailroom
                .json(&seed.inbox_key, "get_inbox", json!({ "inbox_id": id }))
                .await["display_name"],
            stored
        );
    }
}

#[tokio::test]
async fn each_key_creates_an_inbox_in_its_own_project() {
    let mailroom = Mailroom::new().await;
    let seed = mailroom.seed().await;
    let project = mailroom
        .json(
            &seed.workspace_key,
            "create_project",
            json!({ "name": "Other" }),
        )
        .await["id"]
        .clone();
    let (_, issued) = mailroom
        .rest(
            "POST /v1/api-keys",
            &seed.owner_token,
            json!({ "scope": "project", "project_id": project }),
        )
        .await;

    let by_workspace = mailroom
        .json(
            &seed.workspace_key,
            "create_inbox",
            json!({ "username": "a" }),
        )
        .await;
    let by_project = mailroom
        .json(
            issued["key"].as_str().unwrap(),
            "create_inbox",
            json!({ "username": "b" }),
        )
        .await;

    assert_eq!(
        (&by_workspace["project_id"], &by_project["project_id"]),
        (&json!(seed.project_id), &project)
    );
}

#[tokio::test]
async fn another_tenants_resource_reads_exactly_as_a_missing_one() {
    let mailroom = Mailroom::new().await;
    let (own, other) = (mailroom.seed().await, mailroom.seed().await);
    for (route, foreign) in [
        ("GET /v1/inboxes/{}", &other.inbox_id),
        ("GET /v1/projects/{}/usage", &other.project_id),
    ] {
        let theirs = mailroom
            .rest(
                &route.replace("{}", foreign),
                &own.workspace_key,
                Value::Null,
            )
            .await;

        assert_eq!(
            theirs,
            mailroom
                .rest(
                    &route.replace("{}", "missing"),
                    &own.workspace_key,
                    Value::Null
                )
                .await
        );
        assert_eq!(theirs.1["code"], "not_found");
    }
}
