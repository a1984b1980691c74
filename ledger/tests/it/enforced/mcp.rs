//! Asking a person through an MCP client.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use serde_json::{Value, json};
use tower::ServiceExt;

use super::{ANN, Bank, Database, boss, count};

const MODERN: &str = "2026-07-28";

fn call(capabilities: Value) -> Value {
    json!({
        "name": "pay",
        "arguments": { "to": "cy", "amount": 5, "operation_key": "k" },
        "_meta": { "io.modelcontextprotocol/clientCapabilities": capabilities },
    })
}

fn with_urls() -> Value {
    call(json!({ "elicitation": { "url": {} } }))
}

fn retry(asked: &Value, action: &str) -> Value {
    let mut params = with_urls();
    params["requestState"] = asked["requestState"].clone();
    params["inputResponses"] = json!({ "approve": { "action": action } });
    params
}

fn action_of(asked: &Value) -> &str {
    assert_eq!(asked["resultType"], "input_required", "{asked}");
    let request = &asked["inputRequests"]["approve"];
    assert_eq!(
        [&request["method"], &request["params"]["mode"]],
        ["elicitation/create", "url"]
    );
    let url = request["params"]["url"].as_str().unwrap();
    url.strip_prefix("https://bank.test/approve/").unwrap()
}

fn code(result: &Value) -> &Value {
    &result["_meta"]["toolroute/result"]["code"]
}

#[tokio::test]
async fn any_replica_holds_the_retry_until_the_person_decides() {
    for grants in [true, false] {
        let database = Database::sqlite().await;
        let bank = Bank::new(&database).await;
        let replica = bank.replica(&database).await;
        let asked = bank.mcp(MODERN, with_urls()).await;
        let decide = async {
            tokio::time::sleep(Duration::from_millis(600)).await;
            assert_eq!(
                (bank.runs(), count(&database, "toolroute_journal").await),
                (0, 0)
            );
            // No call is in flight, so this does not wait for the retry.
            replica.tools.drain().await;
            match grants {
                true => bank.grant(action_of(&asked)).await,
                false => drop(
                    bank.actions
                        .refuse(action_of(&asked), &boss())
                        .await
                        .unwrap(),
                ),
            }
        };

        let (result, ()) = tokio::join!(replica.mcp(MODERN, retry(&asked, "accept")), decide);

        assert_eq!(result["resultType"], "complete");
        assert_eq!(
            code(&result).as_str(),
            (!grants).then_some("approval_refused")
        );
        assert_eq!(bank.runs(), usize::from(grants));
    }
}

#[tokio::test]
async fn a_held_retry_is_kept_alive_and_then_answered_on_its_stream() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let asked = bank.mcp(MODERN, with_urls()).await;
    let mut params = retry(&asked, "accept");
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let request = Request::post("/mcp")
        .header("authorization", ANN)
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", MODERN)
        .header("mcp-method", "tools/call")
        .header("mcp-name", "pay")
        .body(Body::from(message.to_string()));

    let response = bank.app.clone().oneshot(request.unwrap()).await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    bank.grant(action_of(&asked)).await;

    let events = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    assert!(String::from_utf8_lossy(&events).contains(r#""outcome":"completed""#));
    assert_eq!(bank.runs(), 1);
}

#[tokio::test]
async fn a_user_who_declines_runs_nothing_though_the_call_was_granted() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let asked = bank.mcp(MODERN, with_urls()).await;
    bank.grant(action_of(&asked)).await;

    for answer in ["decline", "cancel"] {
        let result = bank.mcp(MODERN, retry(&asked, answer)).await;

        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains("The user declined")
        );
    }
    assert_eq!(bank.runs(), 0);
}

#[tokio::test]
async fn the_model_gets_the_address_before_a_client_gives_up() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let (mut result, mut rounds) = (bank.mcp(MODERN, with_urls()).await, 1);

    while result["resultType"] == "input_required" {
        // Under another action's id the retry is not held, and still counts as a round.
        result["requestState"] = result["requestState"]
            .as_str()
            .unwrap()
            .replace("act_", "other_")
            .into();
        (result, rounds) = (bank.mcp(MODERN, retry(&result, "accept")).await, rounds + 1);
        assert!(rounds < 10);
    }

    assert_eq!(result["isError"], true);
    assert!(
        result["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains("https://bank.test/approve/act_")
    );
}

#[tokio::test]
async fn a_held_retry_gets_the_answer_of_the_run_that_another_caller_started() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let mut vault = with_urls();
    (vault["name"], vault["arguments"]) = ("vault".into(), json!({}));
    vault["requestState"] = bank.mcp(MODERN, vault.clone()).await["requestState"].clone();
    bank.grant(
        vault["requestState"]
            .as_str()
            .unwrap()
            .split('/')
            .next()
            .unwrap(),
    )
    .await;
    bank.send("GET /vault", &[], String::new()).await;

    let result = bank.mcp(MODERN, vault).await;

    assert_eq!(
        (
            &result["isError"],
            &result["_meta"]["toolroute/result"]["replayed"],
            bank.runs()
        ),
        (&json!(false), &json!(true), 1)
    );
}

#[tokio::test]
async fn nothing_that_a_client_sends_grants() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let asked = bank.mcp(MODERN, with_urls()).await;
    let mut forged = retry(&asked, "accept");
    forged["requestState"] = "granted".into();

    assert_eq!(
        action_of(&bank.mcp(MODERN, forged).await),
        action_of(&asked)
    );
    for answer in ["decline", "cancel"] {
        let result = bank.mcp(MODERN, retry(&asked, answer)).await;
        assert_eq!(code(&result), "approval_declined");
    }
    // This takes the whole wait.
    let undecided = bank.mcp(MODERN, retry(&asked, "accept")).await;

    assert_eq!(undecided["resultType"], "input_required");
    assert_ne!(undecided["requestState"], asked["requestState"]);
    assert_eq!(undecided["inputRequests"], Value::Null);
    assert_eq!(
        (bank.runs(), count(&database, "toolroute_journal").await),
        (0, 0)
    );
}

#[tokio::test]
async fn any_other_client_reads_the_address_and_what_to_do() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let rest = bank.pay("k").await;
    for (revision, params) in [
        (MODERN, call(json!({}))),
        (MODERN, call(json!({ "elicitation": {} }))),
        (MODERN, call(json!({ "elicitation": { "form": {} } }))),
        ("2025-11-25", with_urls()),
    ] {
        let result = bank.mcp(revision, params).await;

        assert_eq!(
            (&result["isError"], &result["content"][0]["text"]),
            (&json!(true), &json!(rest.text))
        );
        let note = result["content"][1]["text"].as_str().unwrap();
        assert!(
            note.contains(rest.json["approval_url"].as_str().unwrap()),
            "{note}"
        );
        assert!(note.contains("repeat the call unchanged"), "{note}");
    }
}

#[tokio::test]
async fn the_advice_on_an_uncertain_call_without_a_key_leads_to_its_state() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    bank.counter.status.store(502, SeqCst);
    let tip = json!({ "name": "tip", "arguments": { "card": "4242" } });

    let (first, again) = (
        bank.mcp(MODERN, tip.clone()).await,
        bank.mcp(MODERN, tip).await,
    );

    let note = first["content"][1]["text"].as_str().unwrap();
    assert!(
        note.contains("if it had one") && note.contains(r#""operationId":"op_"#),
        "{note}"
    );
    assert_eq!(again["_meta"]["toolroute/result"]["outcome"], "uncertain");
    assert_eq!(bank.runs(), 1);
}
