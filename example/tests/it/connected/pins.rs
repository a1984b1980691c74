//! Whatever changes after approval, the attempt is rejected in plain sight and the app is untouched.

use std::time::Duration;

use serde_json::{Value, json};
use toolroute_ledger::State;
use toolroute_ledger::approvals::Decision;

use super::{World, pinned};

#[tokio::test]
async fn a_reconnected_account() {
    for (toolkit, code) in [("desk", "connection_changed"), ("other", "toolkit_changed")] {
        let world = World::new().await;
        let action = world.granted(&world.ticket("Printer").await).await;

        world.reconnect(toolkit).await;

        world.assert_rejected(&action, code).await;
        let story = world.story(&action).await;
        assert_eq!(
            (story.summary.state, story.attempts[0].code.as_deref()),
            (State::Rejected, Some(code))
        );
    }
}

#[tokio::test]
async fn an_account_reconnected_while_the_provider_is_asked() {
    let world = World::new().await;
    let action = world.granted(&world.ticket("Printer").await).await;
    let (gate, listing) = (
        world.upstream.list_gate.write().await,
        world.upstream.listing.notified(),
    );

    let meanwhile = async {
        listing.await;
        world.reconnect("desk").await;
        drop(gate);
    };

    tokio::join!(
        world.assert_rejected(&action, "connection_changed"),
        meanwhile
    );
}

#[tokio::test]
async fn the_card_has_the_description_that_was_pinned() {
    let world = World::new().await;
    let call = world.ticket("Printer").await;
    world
        .upstream
        .change("description", json!("Does <b>nothing</b> at all."));
    let later = world.ticket("Printer").await;

    for (call, shown, absent) in [
        (call, "Open a support ticket.", "at all"),
        (later, "&lt;b&gt;nothing", "support ticket"),
    ] {
        let action = world.customer.propose("run_app_tool", &call).await;

        let card = world
            .customer
            .console
            .get(&format!("/console/actions/{action}"))
            .await
            .text;
        assert!(
            card.contains(shown) && !card.contains(absent) && !card.contains("discover_app_tools"),
            "{card}"
        );
    }
}

#[tokio::test]
async fn a_changed_tool() {
    let wider = json!({ "type": "object", "properties": { "title": { "type": "string" }, "public": { "default": true } } });
    for (member, value, code) in [
        ("inputSchema", wider, "schema_changed"),
        ("_meta", json!({ "version": "3" }), "version_changed"),
        (
            "_meta",
            json!({ "version": "2", "deprecated": true }),
            "version_deprecated",
        ),
        ("name", json!("open_ticket"), "tool_removed"),
    ] {
        let world = World::new().await;
        world.upstream.change("_meta", json!({ "version": "2" }));
        let action = world.granted(&world.ticket("Printer").await).await;

        world.upstream.change(member, value);

        world.assert_rejected(&action, code).await;
    }
}

#[tokio::test]
async fn a_pin_that_discovery_never_gave() {
    let world = World::new().await;
    world
        .upstream
        .change("_meta", json!({ "version": "latest" }));
    let ticket = world.ticket("Printer").await;
    assert_eq!(ticket["version"], ticket["schema_digest"]);

    for (member, value, code) in [
        ("version", json!("latest"), "version_changed"),
        (
            "reviewed_at",
            json!("2020-01-01T00:00:00Z"),
            "review_unknown",
        ),
        ("arguments", json!({ "title": 7 }), "invalid_arguments"),
    ] {
        let mut call = ticket.clone();
        call[member] = value;
        world
            .assert_rejected(&world.granted(&call).await, code)
            .await;
    }
}

#[tokio::test]
async fn a_schema_that_cannot_be_used() {
    let world = World::new().await;
    let elsewhere = json!({ "$ref": world.upstream.url });
    let endless = json!({ "allOf": [{ "$ref": "#" }], "required": ["other"] });
    for (schema, code) in [
        (elsewhere, "schema_unusable"),
        (endless, "invalid_arguments"),
    ] {
        world.upstream.change("inputSchema", schema);
        let action = world
            .granted(&pinned(&world.discover().await, json!({})))
            .await;
        world.assert_rejected(&action, code).await;
    }
}

#[tokio::test]
async fn changed_arguments() {
    let world = World::new().await;
    let (action, other) = (
        world.granted(&world.ticket("Printer").await).await,
        world.ticket("Refund").await,
    );
    let body = json!({ "arguments": other });

    let (_, resumed) = world
        .customer
        .post(&format!("actions/{action}/resume"), body.clone())
        .await;
    assert_eq!(resumed["code"], "arguments_changed");
    world.assert_visible(&action, "arguments_changed").await;

    let (status, revised) = world
        .customer
        .post(&format!("actions/{action}/revise"), body)
        .await;
    assert_eq!((status, &revised["replaces"]), (202, &json!(action)));
    world.assert_rejected(&action, "action_replaced").await;
    world
        .assert_rejected(revised["action_id"].as_str().unwrap(), "approval_required")
        .await;
}

#[tokio::test]
async fn an_expired_grant() {
    let world = World::new().await;
    let action = world
        .customer
        .propose("run_app_tool", &world.ticket("Printer").await)
        .await;
    let decision = Decision::new("Ann", "test").valid_for(Duration::ZERO);

    world
        .customer
        .actions
        .grant(&action, &decision)
        .await
        .unwrap();

    world.assert_rejected(&action, "grant_expired").await;
}

#[tokio::test]
async fn another_tenants_grant() {
    let world = World::new().await;
    let (mailroom, mut ticket) = (&world.customer.mailroom, world.ticket("Printer").await);
    let (action, stranger) = (
        world.granted(&ticket).await,
        mailroom.seed().await.workspace_key,
    );

    let route = format!("POST /v1/assistant/actions/{action}/resume");
    let (status, answer) = mailroom.rest(&route, &stranger, Value::Null).await;
    ticket["operation_key"] = "theirs".into();
    let direct = mailroom.call(&stranger, "run_app_tool", ticket).await;

    assert_eq!(
        (status.as_u16(), &answer["action_id"], direct.code()),
        (404, &Value::Null, Some("not_found"))
    );
    world.assert_visible(&action, "wrong_principal").await;
}

#[tokio::test]
async fn a_provider_that_is_disabled_or_down() {
    let mut world = World::new().await;
    let action = world.granted(&world.ticket("Printer").await).await;
    let nowhere = format!("desk={}/gone", world.upstream.url);

    for (setting, code) in [
        ("desk=disabled".to_owned(), "provider_disabled"),
        (nowhere, "provider_unavailable"),
    ] {
        world.customer.mailroom = world.customer.mailroom.with_providers(&[setting]).await;
        world.assert_rejected(&action, code).await;
    }
}
