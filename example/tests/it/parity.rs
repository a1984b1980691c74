//! For every tool and each scope, REST and MCP give the same outcome and the same state.

use std::collections::BTreeSet;

use mailroom::Seed;
use serde_json::{Value, json};
use toolroute::testing::Parity;

use crate::connected::{Upstream, connect, pinned};
use crate::support::{Mailroom, PNG, request};

/// A status, and an error's code.
type Expected = (u16, &'static str);

const OK: Expected = (200, "");
const CREATED: Expected = (201, "");
const NOT_FOUND: Expected = (404, "not_found");
const NO_PERMISSION: Expected = (403, "missing_permission");
const WORKSPACE_ONLY: Expected = (403, "workspace_key_required");

/// Two tenants. The first has a message with an attachment, and a second project with an inbox.
struct World {
    mailroom: Mailroom,
    own: Seed,
    other: Seed,
    sibling_inbox: String,
    message: String,
    attachment: String,
    /// The arguments of a `run_app_tool`.
    app_call: Value,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

impl World {
    async fn new() -> Self {
        let provider = format!("desk={}", Upstream::start().await.url);
        let mailroom = Mailroom::new().await.with_providers(&[provider]).await;
        let (own, other) = (mailroom.seed().await, mailroom.seed().await);
        let key = &own.workspace_key;
        let project = mailroom
            .json(key, "create_project", json!({ "name": "Second" }))
            .await;
        let route = format!("POST /v1/projects/{}/inboxes", text(&project["id"]));
        let (_, sibling) = mailroom
            .rest(&route, key, json!({ "username": "sibling" }))
            .await;
        mailroom
            .json(
                key,
                "update_inbox",
                json!({ "inbox_id": own.inbox_id, "display_name": "Old" }),
            )
            .await;
        let attachments =
            json!([{ "filename": "dot.png", "content_type": "image/png", "content": PNG }]);
        let mail = json!({ "inbox_id": own.inbox_id, "to": [own.inbox_address], "subject": "Hi", "text": "Hello", "attachments": attachments, "operation_key": "first" });
        let message = text(&mailroom.json(key, "send_message", mail).await["id"]);
        let shown = mailroom
            .json(
                key,
                "get_message",
                json!({ "inbox_id": own.inbox_id, "message_id": message }),
            )
            .await;
        let connection = json!({ "connection_id": connect(&mailroom, &own.owner_token).await });
        let found = mailroom.json(key, "discover_app_tools", connection).await;
        Self {
            app_call: pinned(&found["tools"][0], json!({ "title": "Printer" })),
            sibling_inbox: text(&sibling["id"]),
            attachment: text(&shown["attachments"][0]["id"]),
            message,
            mailroom,
            own,
            other,
        }
    }

    fn keys(&self) -> [&str; 3] {
        [
            &self.own.workspace_key,
            &self.own.project_key,
            &self.own.inbox_key,
        ]
    }

    async fn check(&self, case: &Case, keys: [&str; 3]) {
        for ((key, route), expected) in keys.into_iter().zip(&case.routes).zip(case.expected) {
            let mut rest = request(route, key, &case.body);
            if let Some(operation_key) = case.arguments["operation_key"].as_str() {
                rest.headers_mut()
                    .insert("idempotency-key", operation_key.parse().unwrap());
            }
            let parity = Parity::new(rest, case.tool, case.arguments.clone());
            let parity = ["id", "message_id", "operation_id", "created_at"]
                .into_iter()
                .fold(parity, Parity::mask);

            let agreed = parity
                .check(
                    &self.mailroom.duplicate().await,
                    &self.mailroom.duplicate().await,
                )
                .await
                .unwrap();

            assert_eq!(
                (agreed.status().as_u16(), agreed.code().unwrap_or_default()),
                expected,
                "{route}"
            );
        }
    }

    /// Each tool that takes an inbox, on `inbox`, with what it gives a key that can see the inbox.
    fn inbox_cases(&self, inbox: &str) -> Vec<Case> {
        let (message, attachment, base) = (
            &self.message,
            &self.attachment,
            format!("/v1/inboxes/{inbox}"),
        );
        let on_inbox = json!({ "inbox_id": inbox });
        vec![
            Case::new("get_inbox", format!("GET {base}"), on_inbox.clone(), OK),
            Case::new(
                "update_inbox",
                format!("PATCH {base}"),
                on_inbox.clone(),
                OK,
            )
            .with_body(json!({ "display_name": null })),
            Case::new(
                "delete_inbox",
                format!("DELETE {base}"),
                on_inbox,
                (204, ""),
            ),
            Case::new(
                "list_messages",
                format!("GET {base}/messages?limit=1&label=sent"),
                json!({ "inbox_id": inbox, "limit": 1, "label": ["sent"] }),
                OK,
            ),
            Case::new(
                "get_message",
                format!("GET {base}/messages/{message}"),
                json!({ "inbox_id": inbox, "message_id": message }),
                OK,
            ),
            Case::new(
                "get_attachment",
                format!("GET {base}/messages/{message}/attachments/{attachment}"),
                json!({ "inbox_id": inbox, "message_id": message, "attachment_id": attachment }),
                OK,
            ),
            send(inbox, json!([self.other.inbox_address]), (202, "")),
        ]
    }

    fn other_cases(&self) -> Vec<Case> {
        let (project, inbox) = (&self.own.project_id, &self.own.inbox_id);
        let workspace_only = |case: Case| Case {
            expected: [case.expected[0], WORKSPACE_ONLY, WORKSPACE_ONLY],
            ..case
        };
        let mut app_call = self.app_call.clone();
        let connection = text(
            &app_call
                .as_object_mut()
                .unwrap()
                .remove("connection_id")
                .unwrap(),
        );
        vec![
            workspace_only(Case::new(
                "list_connections",
                "GET /v1/connections".into(),
                json!({}),
                OK,
            )),
            workspace_only(Case::new(
                "discover_app_tools",
                format!("GET /v1/connections/{connection}/tools"),
                json!({ "connection_id": connection }),
                OK,
            )),
            workspace_only(
                Case::new(
                    "run_app_tool",
                    format!("POST /v1/connections/{connection}/runs"),
                    json!({ "connection_id": connection, "operation_key": "parity" }),
                    OK,
                )
                .with_body(app_call),
            ),
            workspace_only(Case::new(
                "list_projects",
                "GET /v1/projects".into(),
                json!({}),
                OK,
            )),
            workspace_only(
                Case::new(
                    "create_project",
                    "POST /v1/projects".into(),
                    json!({}),
                    CREATED,
                )
                .with_body(json!({ "name": "New" })),
            ),
            // The key is the workspace's, so the narrower scopes have no such operation.
            Case {
                expected: [OK, NOT_FOUND, NOT_FOUND],
                ..Case::new(
                    "get_operation",
                    "GET /v1/operations?key=first".into(),
                    json!({ "key": "first" }),
                    OK,
                )
            },
            Case::new("list_inboxes", "GET /v1/inboxes".into(), json!({}), OK),
            Case {
                routes: [
                    "POST /v1/inboxes".into(),
                    format!("POST /v1/projects/{project}/inboxes"),
                    format!("POST /v1/projects/{project}/inboxes"),
                ],
                expected: [CREATED, CREATED, NO_PERMISSION],
                ..Case::new("create_inbox", String::new(), json!({}), OK)
                    .with_body(json!({ "username": "new" }))
            },
            Case {
                routes: [
                    "GET /v1/usage".into(),
                    format!("GET /v1/projects/{project}/usage"),
                    format!("GET /v1/inboxes/{inbox}/usage"),
                ],
                ..Case::new("get_usage", String::new(), json!({}), OK)
            },
        ]
    }
}

/// One tool call, and the REST request and the answer for each of the three scopes.
struct Case {
    tool: &'static str,
    arguments: Value,
    routes: [String; 3],
    body: Value,
    expected: [Expected; 3],
}

impl Case {
    fn new(tool: &'static str, route: String, arguments: Value, expected: Expected) -> Self {
        Self {
            tool,
            arguments,
            routes: [route.clone(), route.clone(), route],
            body: Value::Null,
            expected: [expected; 3],
        }
    }

    /// The body's members are arguments too.
    fn with_body(mut self, body: Value) -> Self {
        self.arguments
            .as_object_mut()
            .unwrap()
            .extend(body.as_object().unwrap().clone());
        Self { body, ..self }
    }
}

fn send(inbox: &str, to: Value, expected: Expected) -> Case {
    let arguments = json!({ "inbox_id": inbox, "operation_key": "parity" });
    Case::new(
        "send_message",
        format!("POST /v1/inboxes/{inbox}/messages"),
        arguments,
        expected,
    )
    .with_body(json!({ "to": to, "subject": "S", "text": "T" }))
}

#[tokio::test]
async fn each_tool_agrees_on_the_callers_own_resources() {
    let world = World::new().await;
    let cases: Vec<_> = world
        .inbox_cases(&world.own.inbox_id)
        .into_iter()
        .chain(world.other_cases())
        .collect();
    for case in &cases {
        world.check(case, world.keys()).await;
    }

    let covered: BTreeSet<_> = cases.iter().map(|case| case.tool).collect();
    assert_eq!(
        covered,
        mailroom::catalog::OPERATIONS
            .iter()
            .map(|operation| operation.name())
            .collect()
    );
}

#[tokio::test]
async fn another_tenants_inbox_is_not_found_in_both_channels() {
    let world = World::new().await;
    for case in world.inbox_cases(&world.own.inbox_id) {
        let strangers = [
            &*world.other.workspace_key,
            &world.other.project_key,
            &world.other.inbox_key,
        ];
        world
            .check(
                &Case {
                    expected: [NOT_FOUND; 3],
                    ..case
                },
                strangers,
            )
            .await;
    }
}

#[tokio::test]
async fn a_narrow_key_cannot_see_another_project_in_either_channel() {
    let world = World::new().await;
    for case in world.inbox_cases(&world.sibling_inbox) {
        // The message is in the other inbox.
        let for_workspace = if case.arguments["message_id"].is_null() {
            case.expected[0]
        } else {
            NOT_FOUND
        };
        world
            .check(
                &Case {
                    expected: [for_workspace, NOT_FOUND, NOT_FOUND],
                    ..case
                },
                world.keys(),
            )
            .await;
    }
}

#[tokio::test]
async fn a_missing_permission_is_the_same_in_both_channels() {
    let world = World::new().await;
    world
        .mailroom
        .execute("UPDATE api_keys SET permissions = '[]'")
        .await;
    for case in world
        .inbox_cases(&world.own.inbox_id)
        .into_iter()
        .chain(world.other_cases())
    {
        let expected = case.expected.map(|expected| {
            if expected == WORKSPACE_ONLY {
                expected
            } else {
                NO_PERMISSION
            }
        });
        world.check(&Case { expected, ..case }, world.keys()).await;
    }
}

#[tokio::test]
async fn refusals_of_a_send_are_the_same_in_both_channels() {
    let world = World::new().await;
    let (inbox, local) = (&world.own.inbox_id, &world.other.inbox_address);
    world
        .check(
            &send(
                inbox,
                json!([local, "someone@example.com"]),
                (422, "provider_not_configured"),
            ),
            world.keys(),
        )
        .await;
    world
        .check(
            &send(
                inbox,
                json!([local, "nobody@mailroom.test"]),
                (422, "unknown_recipient"),
            ),
            world.keys(),
        )
        .await;
    world
        .check(
            &send(inbox, json!(["not an address"]), (400, "invalid_arguments")),
            world.keys(),
        )
        .await;
    world
        .check(
            &send(inbox, json!([local]), (401, "unauthorized")),
            ["wrong", "", &world.own.owner_token],
        )
        .await;
    world
        .mailroom
        .execute("UPDATE workspaces SET quota = sent")
        .await;
    world
        .check(
            &send(inbox, json!([local]), (429, "quota_exceeded")),
            world.keys(),
        )
        .await;
}
