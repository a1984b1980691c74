//! The assistant's routes, as a host uses them.

use mailroom::Seed;
use serde_json::{Value, json};
use toolroute_ledger::approvals::Actions;

use crate::console::Console;
use crate::support::Mailroom;

/// A workspace: its assistant with the workspace key, and its owner at the console.
pub struct Customer {
    pub mailroom: Mailroom,
    pub seed: Seed,
    pub console: Console,
    pub actions: Actions,
}

impl Customer {
    pub async fn of(mailroom: Mailroom) -> Self {
        let seed = mailroom.seed().await;
        let workspace: String =
            sqlx::query_scalar("SELECT workspace_id FROM projects WHERE id = $1")
                .bind(&seed.project_id)
                .fetch_one(mailroom.state.database())
                .await
                .unwrap();
        Self {
            console: Console::signed_in(&mailroom, &seed.owner_token).await,
            actions: mailroom.state.ledger().actions(workspace),
            mailroom,
            seed,
        }
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        let route = format!("POST /v1/assistant/{path}");
        let (status, answer) = self
            .mailroom
            .rest(&route, &self.seed.workspace_key, body)
            .await;
        (status.as_u16(), answer)
    }

    pub async fn call(&self, tool: &str, arguments: &Value) -> (u16, Value) {
        let call = json!({ "tool": tool, "arguments": arguments, "task": "chat-1", "purpose": "Help the customer" });
        self.post("calls", call).await
    }

    pub async fn propose(&self, tool: &str, arguments: &Value) -> String {
        let (status, answer) = self.call(tool, arguments).await;
        assert_eq!(
            (status, &answer["state"]),
            (202, &json!("pending")),
            "{answer}"
        );
        answer["action_id"].as_str().unwrap().to_owned()
    }

    pub async fn granted(&self, tool: &str, arguments: &Value) -> String {
        let action = self.propose(tool, arguments).await;
        let page = self
            .console
            .submit(&format!("/console/actions/{action}/grant"), "")
            .await;
        assert_eq!(page.status, 303, "{}", page.text);
        action
    }

    pub async fn resume(&self, action: &str) -> (u16, Value) {
        self.post(&format!("actions/{action}/resume"), Value::Null)
            .await
    }

    pub fn mail(&self, text: &str) -> Value {
        json!({ "inbox_id": self.seed.inbox_id, "to": [self.seed.inbox_address], "subject": "Lunch", "text": text })
    }

    pub async fn sent(&self) -> i64 {
        let query = sqlx::query_scalar("SELECT count(*) FROM messages");
        query
            .fetch_one(self.mailroom.state.database())
            .await
            .unwrap()
    }
}

#[tokio::test]
async fn a_send_waits_for_the_owner_and_then_for_a_live_key() {
    let customer = Customer::of(Mailroom::new().await).await;
    let (mailroom, owner) = (&customer.mailroom, &customer.seed.owner_token);
    let action = customer
        .granted("send_message", &customer.mail("Noon?"))
        .await;
    let route = format!("POST /v1/assistant/actions/{action}/resume");
    let resume = async |token: &str| mailroom.rest(&route, token, Value::Null).await.0;

    assert_eq!(resume(&customer.seed.inbox_key).await, 404);
    assert_eq!(resume(owner).await, 401);
    mailroom.execute("DELETE FROM api_keys").await;
    assert_eq!(resume(&customer.seed.workspace_key).await, 401);
    assert_eq!(customer.sent().await, 0);

    let (_, rotated) = mailroom
        .rest("POST /v1/api-keys", owner, json!({ "scope": "workspace" }))
        .await;
    for _ in 0..2 {
        assert_eq!(resume(rotated["key"].as_str().unwrap()).await, 200);
    }
    assert_eq!(customer.sent().await, 1);
}

#[tokio::test]
async fn a_scope_is_shown_and_allowed_only_its_own_tools() {
    let customer = Customer::of(Mailroom::new().await).await;
    let (mailroom, key) = (&customer.mailroom, &customer.seed.inbox_key);
    let call = |tool| json!({ "tool": tool, "task": "t", "purpose": "p" });

    let (_, shown) = mailroom
        .rest(
            "GET /v1/assistant/tools?format=openai_responses",
            key,
            Value::Null,
        )
        .await;
    let (_, read) = mailroom
        .rest("POST /v1/assistant/calls", key, call("list_inboxes"))
        .await;
    let (status, denied) = mailroom
        .rest("POST /v1/assistant/calls", key, call("run_app_tool"))
        .await;

    let has = |name| {
        shown["tools"]
            .as_array()
            .unwrap()
            .iter()
            .any(|tool| tool["name"] == name)
    };
    assert!(
        has("send_message") && !has("run_app_tool") && !shown.to_string().contains("operation_key")
    );
    assert_eq!(
        read["result"],
        mailroom.json(key, "list_inboxes", json!({})).await
    );
    assert_eq!(
        (status.as_u16(), &denied["code"]),
        (403, &json!("workspace_key_required"))
    );
    assert!(
        customer
            .actions
            .list(None)
            .await
            .unwrap()
            .actions
            .is_empty()
    );
}

#[tokio::test]
async fn the_owner_can_tell_a_decision_from_a_statement_and_from_neither() {
    let customer = Customer::of(Mailroom::new().await).await;
    let (mailroom, key) = (&customer.mailroom, &customer.seed.workspace_key);
    let action = customer
        .granted("send_message", &customer.mail("Noon?"))
        .await;
    let (_, resumed) = customer.resume(&action).await;
    let mut keys = vec![resumed["operation_key"].clone()];
    for context in [json!({ "authorization": "Ann said yes" }), json!({})] {
        let mut mail = customer.mail("Noon?");
        mail["operation_key"] = keys.len().to_string().into();
        keys.push(mail["operation_key"].clone());
        let params = json!({ "name": "send_message", "arguments": mail, "_meta": { "toolroute/context": context } });
        mailroom
            .rest(
                "POST /mcp",
                key,
                json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }),
            )
            .await;
    }

    let expected = [
        ("verified", "Granted by"),
        ("stated", "Stated by the client"),
        ("not_recorded", "No approval recorded"),
    ];
    for (operation_key, (word, wording)) in keys.iter().zip(expected) {
        let record = mailroom
            .json(key, "get_operation", json!({ "key": operation_key }))
            .await;
        let page = customer
            .console
            .get(&format!(
                "/console/operations/{}",
                record["id"].as_str().unwrap()
            ))
            .await;
        assert_eq!(record["approval"], word);
        assert!(
            page.text.contains(wording) && !page.text.contains("Noon?"),
            "{}",
            page.text
        );
    }
}
