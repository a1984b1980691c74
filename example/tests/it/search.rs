//! `/mcp/search`, as a model uses it.

use serde_json::{Value, json};

use crate::support::Mailroom;

#[tokio::test]
async fn a_model_finds_a_tool_and_gets_what_a_direct_call_gets() {
    let mailroom = Mailroom::new().await;
    let key = mailroom.seed().await.workspace_key;
    let call = async |tool: &Value, arguments: Value| {
        let params = json!({ "name": tool, "arguments": arguments });
        let message =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let (_, answer) = mailroom.rest("POST /mcp/search", &key, message).await;
        serde_json::from_str::<Value>(answer["result"]["content"][0]["text"].as_str().unwrap())
            .unwrap()
    };

    let found = call(
        &json!("search_tools"),
        json!({ "query": "list my inboxes" }),
    )
    .await;
    let best = &found["tools"][0];
    let inboxes = call(&best["callWith"], json!({ "name": best["name"] })).await;

    assert_eq!(
        inboxes,
        mailroom.json(&key, "list_inboxes", json!({})).await
    );
}
