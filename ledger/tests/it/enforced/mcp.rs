//! Asking a person through an MCP client.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Bank, Database, boss, count};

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
        assert_eq!(code(&result), "approval_required");
    }
    // This takes the whole wait.
    let undecided = bank.mcp(MODERN, retry(&asked, "accept")).await;

    assert_eq!(undecided["resultType"], "input_required");
    assert_eq!(undecided["requestState"], asked["requestState"]);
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
        note.contains("if it had one") && note.contains("duplicate"),
        "{note}"
    );
    let refusal: Value = again["content"][0]["text"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        [&refusal["code"], &refusal["state"]],
        ["duplicate_operation", "uncertain"]
    );
    assert_eq!(bank.runs(), 1);
}
