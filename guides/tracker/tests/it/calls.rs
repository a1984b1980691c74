use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode};
use serde_json::{Value, json};
use toolroute::testing::Coverage;
use tower::ServiceExt;
use tracker::AppState;
use tracker::agents::with_mcp;

struct Client {
    app: Router,
    token: String,
}

impl Client {
    async fn new() -> Self {
        let state = AppState::new("secret");
        let app = with_mcp(tracker::api(&state), state).await.unwrap();
        Self {
            app,
            token: String::new(),
        }
        .another_guest()
        .await
    }

    async fn another_guest(&self) -> Self {
        let (_, token) = self.post("/api/v1/auth/guest", &json!({})).await;
        Self {
            app: self.app.clone(),
            token,
        }
    }

    async fn post(&self, path: &str, body: &Value) -> (StatusCode, String) {
        let request = Request::post(path)
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream");
        let request = request.body(Body::from(body.to_string())).unwrap();
        let (parts, body) = self
            .app
            .clone()
            .oneshot(request)
            .await
            .unwrap()
            .into_parts();
        let bytes = to_bytes(body, usize::MAX).await.unwrap();
        (parts.status, String::from_utf8(bytes.into()).unwrap())
    }

    async fn rpc(&self, method: &str, params: Value) -> (StatusCode, String) {
        self.post(
            "/mcp",
            &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }),
        )
        .await
    }

    /// The REST body of a call, or the status or JSON-RPC code that refused it.
    async fn call(&self, name: &str, arguments: Value) -> Result<Value, i64> {
        let (_, text) = self
            .rpc(
                "tools/call",
                json!({ "name": name, "arguments": arguments }),
            )
            .await;
        let answer: Value = serde_json::from_str(&text).unwrap();
        let result = &answer["result"];
        match answer["error"]["code"].as_i64() {
            Some(code) => Err(code),
            None if result["isError"] == true => Err(result["_meta"]["toolroute/result"]["status"]
                .as_i64()
                .unwrap()),
            None => {
                Ok(serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap())
            }
        }
    }

    /// Makes project 1 over REST, and issue 2 with a tool.
    async fn with_an_issue() -> Self {
        let client = Self::new().await;
        client
            .post("/api/v1/projects", &json!({ "name": "Kiln" }))
            .await;
        client
            .call("create_issue", json!({ "id": 1, "title": "It is cold" }))
            .await
            .unwrap();
        client
    }
}

#[tokio::test]
async fn the_catalogs_routes_are_tools_and_the_rest_are_not() {
    let client = Client::with_an_issue().await;
    let listed: Value = serde_json::from_str(&client.rpc("tools/list", json!({})).await.1).unwrap();
    assert_eq!(listed["result"]["tools"].as_array().unwrap().len(), 15);
    assert_eq!(
        client.call("delete_issue", json!({ "id": 2 })).await,
        Err(-32601)
    );
    assert!(client.call("get_issue", json!({ "id": 2 })).await.is_ok());
}

#[tokio::test]
async fn tools_reach_the_handlers_of_nested_utoipa_routers() {
    let client = Client::with_an_issue().await;
    for (name, arguments) in [
        (
            "update_issue",
            json!({ "id": 2, "priority": "urgent", "title": null }),
        ),
        ("assign_issue", json!({ "id": 2, "name": "Zoë / ops" })),
        ("add_comment", json!({ "id": 2, "text": "On it." })),
        ("close_issue", json!({ "id": 2 })),
    ] {
        client.call(name, arguments).await.expect(name);
    }
    assert_eq!(
        client.call("get_issue", json!({ "id": 2 })).await,
        Ok(
            json!({ "id": 2, "project": 1, "title": "It is cold", "priority": "urgent", "assignee": "Zoë / ops", "closed": true })
        )
    );
    let search = json!({ "text": "is cold", "closed": true });
    assert_eq!(
        client.call("search_issues", search).await,
        Ok(json!([{ "id": 2, "title": "It is cold", "closed": true }]))
    );
    assert_eq!(
        client
            .call("search_issues", json!({ "include": ["assignee"] }))
            .await,
        Ok(json!([{ "id": 2, "title": "It is cold", "closed": true, "assignee": "Zoë / ops" }]))
    );
    assert_eq!(
        client.call("list_projects", json!({})).await.unwrap()[0]["name"],
        "Kiln"
    );
}

#[tokio::test]
async fn tools_reach_another_state_and_another_crate() {
    let client = Client::new().await;
    client.post("/api/v1/billing/seats", &json!({})).await;
    assert_eq!(client.call("list_labels", json!({})).await, Ok(json!([])));
    assert_eq!(
        client.call("get_invoice", json!({ "number": 0 })).await,
        Ok(json!({ "number": 0, "cents": 900 }))
    );
}

#[tokio::test]
async fn each_handler_sees_the_callers_own_user() {
    let other = Client::with_an_issue().await.another_guest().await;
    assert_eq!(other.call("get_issue", json!({ "id": 2 })).await, Err(404));
}

#[tokio::test]
async fn the_endpoint_answers_with_a_slash_at_its_end_and_not_below_it() {
    let client = Client::new().await;
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    assert_eq!(
        client.post("/mcp/", &list).await,
        client.post("/mcp", &list).await
    );
    assert_eq!(client.post("/mcp/", &list).await.0, StatusCode::OK);
    assert_eq!(
        client.post("/mcp/read-only", &list).await.0,
        StatusCode::NOT_FOUND
    );
}

#[tokio::test]
async fn a_forged_token_gets_no_list() {
    let mut client = Client::new().await;
    client.token.push('x');
    assert_eq!(
        client.rpc("tools/list", json!({})).await.0,
        StatusCode::UNAUTHORIZED
    );
}

#[tokio::test]
async fn the_apis_layers_see_each_call() {
    let client = Client::with_an_issue().await;
    let comment = json!({ "id": 2, "text": "a".repeat(65 << 10) });
    assert_eq!(client.call("add_comment", comment).await, Err(413));
}

#[tokio::test]
async fn a_router_under_another_prefix_is_reported_at_start_up() {
    let state = AppState::new("secret");
    let moved = Router::new().nest("/v2", tracker::api(&state));
    let error = with_mcp(moved, state).await.unwrap_err().to_string();
    assert!(
        error.contains("`get_invoice` needs `GET /api/v1/billing/invoices/{number}`"),
        "{error}"
    );
}

#[test]
fn each_operation_is_checked_against_its_handler() {
    let checked = tracker::catalog::check_handlers().unwrap();

    assert_eq!(checked.passed().len(), 16);
    assert!(checked.unchecked().is_empty(), "{checked}");
}

#[tokio::test]
async fn every_tool_runs_for_a_guest_and_refuses_a_stranger() {
    let (token, state) = (Client::new().await.token, AppState::new("secret"));
    let tools = tracker::catalog::tools(tracker::api(&state), state);

    let covered = Coverage::from_builder(tools).bearer(&token).run_all();
    let covered = covered.check().await.unwrap();

    assert_eq!((covered.ran, covered.unchecked), (15, 0));
}

#[tokio::test(start_paused = true)]
async fn a_tool_by_name_a_job_a_slow_call_and_a_stream() {
    let client = Client::new().await;
    for project in ["Other", "Lifeboat"] {
        let (_, project) = client
            .post("/api/v1/projects", &json!({ "name": project }))
            .await;
        let id = project.parse::<Value>().unwrap()["id"].take();
        client
            .call("create_issue", json!({ "id": id, "title": "Leak" }))
            .await
            .unwrap();
    }
    // Each answer here takes more than two seconds, and so comes as events.
    let last_event = async |name: &str| {
        let params = json!({ "name": name, "_meta": { "progressToken": 1 } });
        let (_, events) = client.rpc("tools/call", params).await;
        assert!(events.contains("notifications/progress"), "{events}");
        let message: Value = events.rsplit("data: ").next().unwrap().parse().unwrap();
        message["result"]["content"][0]["text"]
            .as_str()
            .unwrap()
            .parse::<Value>()
            .unwrap()
    };

    let closed = client
        .call("close_issue_by_name", json!({ "name": "LIF-1" }))
        .await
        .unwrap();

    assert_eq!(
        (&closed["id"], &closed["closed"]),
        (&json!(4), &json!(true))
    );
    assert_eq!(last_event("start_export").await["issues"][1], closed);
    assert_eq!(last_event("rescan").await, json!({ "scanned": 2 }));
    let streamed = client.call("stream_issues", json!({})).await.unwrap();
    assert_eq!(
        streamed,
        json!([{ "id": 2, "title": "Leak" }, { "id": 4, "title": "Leak" }])
    );
}
