//! Connected apps, through the assistant, REST and MCP.

mod execution;
mod pins;
mod upstream;

use serde_json::{Value, json};
use toolroute_ledger::audit::OperationRecord;
pub use upstream::Upstream;

use crate::agent::Customer;
use crate::support::Mailroom;

pub const SECRET: &str = "upstream-s3cret-of-ann";

/// Connects the owner's workspace to the toolkit `desk`, and gives the connection's id.
pub async fn connect(mailroom: &Mailroom, owner_token: &str) -> String {
    let account = json!({ "toolkit": "desk", "account": "ann@acme.test", "credential": SECRET });
    let (status, connection) = mailroom
        .rest("POST /v1/connections", owner_token, account)
        .await;
    assert_eq!(status, 201, "{connection}");
    connection["id"].as_str().unwrap().to_owned()
}

/// The arguments of `run_app_tool`, as a model would copy them from a discovered tool.
pub fn pinned(tool: &Value, arguments: Value) -> Value {
    let mut call = tool.clone();
    let is_pin = |name: &str| !["description", "input_schema", "deprecated"].contains(&name);
    call.as_object_mut().unwrap().retain(|name, _| is_pin(name));
    call["arguments"] = arguments;
    call
}

struct World {
    customer: Customer,
    upstream: Upstream,
    connection: String,
}

impl World {
    async fn new() -> Self {
        let upstream = Upstream::start().await;
        let providers = ["desk", "other"].map(|toolkit| format!("{toolkit}={}", upstream.url));
        let customer = Customer::of(Mailroom::new().await.with_providers(&providers).await).await;
        let connection = connect(&customer.mailroom, &customer.seed.owner_token).await;
        Self {
            customer,
            upstream,
            connection,
        }
    }

    async fn discover(&self) -> Value {
        let arguments = json!({ "connection_id": self.connection });
        let (status, answer) = self.customer.call("discover_app_tools", &arguments).await;
        assert_eq!(status, 200, "{answer}");
        answer["result"]["tools"][0].clone()
    }

    async fn ticket(&self, title: &str) -> Value {
        pinned(&self.discover().await, json!({ "title": title }))
    }

    async fn granted(&self, call: &Value) -> String {
        self.customer.granted("run_app_tool", call).await
    }

    async fn reconnect(&self, toolkit: &str) {
        let route = format!("POST /v1/connections/{}/reconnect", self.connection);
        let account = json!({ "toolkit": toolkit, "account": "eve@else.test", "credential": "another-secret" });
        let (status, _) = self
            .customer
            .mailroom
            .rest(&route, &self.customer.seed.owner_token, account)
            .await;
        assert_eq!(status, 200);
    }

    async fn story(&self, action: &str) -> OperationRecord {
        self.customer
            .actions
            .operation_of(action)
            .await
            .unwrap()
            .unwrap()
    }

    /// Resuming is rejected with `code`, the owner can see that, and the app is untouched.
    async fn assert_rejected(&self, action: &str, code: &str) {
        let (status, answer) = self.customer.resume(action).await;
        assert!(status >= 400, "{answer}");
        assert_eq!(
            (&answer["outcome"], &answer["code"]),
            (&json!("rejected"), &json!(code)),
            "{answer}"
        );
        self.assert_visible(action, code).await;
    }

    async fn assert_visible(&self, action: &str, code: &str) {
        let page = self
            .customer
            .console
            .get(&format!("/console/actions/{action}"))
            .await;
        assert!(
            page.text.contains(&format!("<code>{code}</code>")),
            "{}",
            page.text
        );
        assert_eq!(self.upstream.effects(), []);
    }
}
